package gresdeck.app.console;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.health.Faults;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.notice.Notice;
import gresdeck.model.notice.Status;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Series;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Records a cluster and sends notices, without a window. It changes nothing on the cluster. */
public final class Watcher {
    private static final Duration BETWEEN_CONFIG_READS = Duration.ofHours(1);
    private static final Duration RECENT_XIDS = Duration.ofMinutes(10);

    /** A warning such as a thermal slowdown comes and goes, so it has cleared only once it has stayed away. */
    private static final Duration MINOR_FAULT_AWAY = Duration.ofHours(1);

    private final Session session;
    private final List<NoticeSender> senders;
    private final Consumer<String> warn;
    private final Map<String, Instant> minorFaultsSeen = new HashMap<>();
    private Set<String> problems = Set.of();
    private volatile String prometheusProblem = "";
    private CardObstacles obstacles = CardObstacles.NONE;
    private Instant nextConfigRead = Instant.MIN;
    private String prefix;

    /** {@code warn} is told of each problem once. */
    public Watcher(Session session, List<NoticeChannel> channels, Consumer<String> warn) {
        this.session = session;
        this.warn = warn;
        senders = channels.stream()
                .map(channel -> new NoticeSender(channel, session::notices))
                .toList();
        prefix = "[" + session.profile().name() + "] ";
    }

    /** Returns whether its last reading was recorded and every notice arrived. A refused login ends it, as more tries could lock the account. */
    public boolean run(Instant until, Duration interval, Duration betweenScans) {
        boolean isWell = false;
        for (int failures = 0; !Thread.currentThread().isInterrupted(); ) {
            Instant started = session.timing().now();
            boolean isLast = !started.isBefore(until);
            String unread = "";
            try {
                look(isLast, betweenScans);
                failures = 0;
            } catch (ClusterException e) {
                if (!e.isWorthRetrying()) {
                    tellOnly(Notice.notWatching(
                            "ended", "'gresdeck watch' has ended. " + e.getMessage(), "'gresdeck watch' runs again."));
                    throw e;
                }
                unread = e.getMessage();
                // One reading may fail during a reconfigure.
                if (++failures > 1 || isLast) {
                    tellOnly(Notice.notWatching(
                            "cluster",
                            "The cluster cannot be read, so nothing is watched. " + unread,
                            "The cluster can be read again."));
                }
            }
            isWell = report(unread);
            if (isLast) {
                break;
            }
            Instant now = session.timing().now();
            Duration pause = failures > 0
                    ? RefreshLoop.afterFailure(failures)
                    : RefreshLoop.afterSuccess(
                            interval, Duration.between(started, now).dividedBy(until.equals(Instant.MAX) ? 1 : 5));
            session.timing()
                    .pause(
                            until.isBefore(now)
                                    ? Duration.ZERO
                                    : until.isBefore(now.plus(pause)) ? Duration.between(now, until) : pause);
        }
        return isWell;
    }

    /** Returns whether there is no problem. One with Prometheus changes only the order of the nodes. */
    private boolean report(String unread) {
        Set<String> now =
                new LinkedHashSet<>(Words.nonEmpty(unread, session.recorder().problem()));
        senders.forEach(sender -> now.addAll(sender.problems()));
        boolean isWell = now.isEmpty();
        now.addAll(Words.nonEmpty(prometheusProblem));
        now.stream().filter(problem -> !problems.contains(problem)).forEach(warn);
        problems = now;
        return isWell;
    }

    private void look(boolean isLast, Duration betweenScans) {
        Cluster cluster = session.reader().read();
        session.recorder().add(cluster);
        if (isLast) {
            session.rounds().finish();
        } else {
            session.rounds().start(cluster, betweenScans, () -> withRecentXids(cluster));
        }
        if (cluster.readAt().isAfter(nextConfigRead)) {
            nextConfigRead = cluster.readAt().plus(BETWEEN_CONFIG_READS);
            session.doctor().readConfig(cluster, false);
        }
        obstacles = obstacles.updated(cluster, session.gpus()::latest);
        JournalView history = session.changes().history();
        Set<String> rebuilt = Status.beingRebuilt(history);
        Status status = session.status(
                obstacles.mark(cluster), history, Optional.of(session.doctor().examine(cluster)), cluster.readAt());
        List<Notice> current =
                Stream.concat(unreadCards(cluster), status.notices().stream()).toList();
        current.stream()
                .filter(notice -> notice.kind() == Notice.Kind.MINOR_FAULT)
                .forEach(notice -> minorFaultsSeen.put(notice.key(), cluster.readAt()));
        prefix = session.source().name().isEmpty()
                ? prefix
                : "[" + session.source().name() + "] ";
        senders.forEach(sender -> sender.send(
                prefix,
                current,
                notice ->
                        ending(cluster, notice).filter(text -> Collections.disjoint(rebuilt, notice.scannedNodes()))));
    }

    /** Without a reading, nothing is known to have cleared. */
    private void tellOnly(Notice notice) {
        senders.forEach(sender -> sender.send(prefix, List.of(notice), other -> Optional.empty()));
    }

    /** Silence must not look like health, so nodes that Slurm reaches and Gresdeck cannot read in full are a notice too. */
    private Stream<Notice> unreadCards(Cluster cluster) {
        if (!session.gpus().refusal().isEmpty()) {
            return Stream.of(Notice.notWatching(
                    "login",
                    "The cards are no longer read, until 'gresdeck watch' is started again. "
                            + session.gpus().refusal(),
                    "The cards are read again."));
        }
        List<Node> asked = cluster.nodes().stream()
                .filter(node -> GpuWatch.isReadable(node)
                        && !node.state().has(NodeFlag.NOT_RESPONDING)
                        && !node.state().hasReboot()
                        && !node.isOutOfService())
                .filter(node -> session.gpus()
                        .latest(node.name())
                        .filter(scan ->
                                Faults.urgent(scan).isEmpty() && !session.gpus().hasRestarted(node))
                        .isPresent())
                .toList();
        List<String> gaps = CardObstacles.gaps(asked, session.gpus()::latest, cluster.readAt());
        return gaps.stream()
                .limit(1)
                .map(gap -> Notice.notWatching(
                        "unread",
                        "Not checked: " + gap
                                + (gaps.size() > 1 ? " 'gresdeck status' lists " + (gaps.size() - 1) + " more." : ""),
                        "Every node in service is read in full again."));
    }

    /** Many faults never reach Prometheus, so it only decides which nodes go first. */
    private Set<String> withRecentXids(Cluster cluster) {
        try {
            Set<String> nodes = session.prometheus().stream()
                    .flatMap(server -> server
                            .xids(
                                    cluster,
                                    Optional.empty(),
                                    new Period(cluster.readAt().minus(RECENT_XIDS), cluster.readAt()))
                            .stream())
                    .filter(series -> series.values().stream().anyMatch(xid -> xid > 0))
                    .map(Series::node)
                    .collect(toSet());
            prometheusProblem = "";
            return nodes;
        } catch (ExplainedException e) {
            prometheusProblem = e.getMessage();
            return Set.of();
        }
    }

    /** A card that cannot be read is not known to be well. */
    private Optional<String> ending(Cluster cluster, Notice notice) {
        if (minorFaultsSeen
                .getOrDefault(notice.key(), Instant.MIN)
                .isAfter(cluster.readAt().minus(MINOR_FAULT_AWAY))) {
            return Optional.empty();
        }
        if (Set.of("unread", "login").contains(notice.key())
                && !cluster.nodes().stream()
                        .filter(GpuWatch::isReadable)
                        .allMatch(node -> session.gpus().latest(node.name()).isPresent()
                                && !session.gpus().hasRestarted(node))) {
            return Optional.empty();
        }
        List<Node> nodes = notice.scannedNodes().stream()
                .flatMap(name -> cluster.node(name).stream())
                .filter(node -> notice.kind() != Notice.Kind.IDLE_ALLOCATION || node.count(Gpu.Use.WHOLE) > 0)
                .toList();
        boolean isSeen = nodes.stream()
                .allMatch(node -> node.isAwake()
                        && !node.state().isRebooting()
                        && session.gpus()
                                .latest(node.name())
                                .filter(found -> found.problem().isEmpty()
                                        && found.gpus().stream().allMatch(gpu -> gpu.card() != null))
                                .isPresent());
        return Optional.of(notice.cleared()
                        + CardObstacles.gaps(nodes, session.gpus()::latest, cluster.readAt()).stream()
                                .map(gap -> " Not checked: " + gap)
                                .collect(joining()))
                .filter(text -> isSeen);
    }
}
