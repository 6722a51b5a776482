package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.ScanFault;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.notice.Notice;
import gresdeck.model.past.Period;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Series;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Records a cluster and sends notices, without a window. It changes nothing on the cluster. */
public final class Watcher {
    private static final Duration BETWEEN_SCANS = Duration.ofMinutes(10);
    private static final Duration BETWEEN_CONFIG_READS = Duration.ofHours(1);

    private final Session session;
    private final List<NoticeChannel> channels;
    private final Consumer<String> warn;
    private final Map<String, String> problems = new ConcurrentHashMap<>();
    /** The nodes that must be read to see that a notice is over. */
    private final Set<String> awaitedNodes = ConcurrentHashMap.newKeySet();

    private CardObstacles obstacles = CardObstacles.NONE;
    private CompletableFuture<Void> scan = CompletableFuture.completedFuture(null);
    private Instant nextScan = Instant.MIN;
    private Instant nextConfigRead = Instant.MIN;
    private volatile boolean stopped;

    /** {@code warn} is told of each problem once. */
    public Watcher(Session session, List<NoticeChannel> channels, Consumer<String> warn) {
        this.session = session;
        this.channels = channels;
        this.warn = warn;
    }

    /** Returns whether its last reading was recorded and every notice arrived. A refused login ends it, as more tries could lock the account. */
    public boolean run(Instant until, Duration interval, Duration betweenScans) {
        for (int failures = 0; !Thread.currentThread().isInterrupted(); ) {
            Instant started = session.timing().now();
            boolean isLast = !started.isBefore(until);
            try {
                look(isLast, Collections.min(List.of(BETWEEN_SCANS, betweenScans)));
                failures = 0;
                report("cluster", "");
            } catch (ClusterException e) {
                if (!e.isWorthRetrying()) {
                    throw e;
                }
                failures++;
                report("cluster", e.getMessage());
            }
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
        return Stream.of("cluster", "record")
                        .allMatch(subject -> problems.getOrDefault(subject, "").isEmpty())
                && channels.stream()
                        .allMatch(channel ->
                                problems.getOrDefault(channel.name(), "").isEmpty());
    }

    private void report(String subject, String problem) {
        if (!problem.equals(problems.put(subject, problem)) && !problem.isEmpty()) {
            warn.accept(problem);
        }
    }

    /** A scan of many nodes takes minutes, so it runs beside the readings. */
    private void look(boolean isLast, Duration betweenScans) {
        Cluster cluster = session.reader().read();
        session.recorder().add(cluster);
        report("record", session.recorder().problem());
        stopped = isLast;
        if (isLast) {
            scan.join();
        } else if (scan.isDone() && !cluster.readAt().isBefore(nextScan)) {
            scan.join();
            nextScan = cluster.readAt().plus(betweenScans);
            scan = CompletableFuture.runAsync(
                    () -> session.gpus().scanAll(cluster.withNodes(toScan(cluster)), false, () -> !stopped),
                    AppServices.backgroundThreads("scan"));
        }
        if (cluster.readAt().isAfter(nextConfigRead)) {
            nextConfigRead = cluster.readAt().plus(BETWEEN_CONFIG_READS);
            session.doctor().readConfig(cluster, false);
        }
        obstacles = obstacles.updated(cluster, session.gpus()::latest);
        List<Notice> current = Notice.in(
                obstacles.mark(cluster),
                session.changes().history(),
                session.doctor().examine(cluster).findings());
        channels.forEach(channel -> tell(channel, cluster, current));
    }

    /** With Prometheus, only the nodes for which it shows an Xid or an idle held GPU, or nothing at all, and those with a known fault. */
    private List<Node> toScan(Cluster cluster) {
        if (session.prometheus().isEmpty()) {
            return answering(cluster);
        }
        try {
            Period recent = new Period(cluster.readAt().minus(BETWEEN_SCANS), cluster.readAt());
            Map<String, Long> busy = session.prometheus().get().load(cluster, Optional.empty(), recent).stream()
                    .collect(groupingBy(
                            Series::node,
                            Collectors.summingLong(
                                    series -> series.values().stream().anyMatch(load -> load > 1) ? 1 : 0)));
            Set<String> withXid = session.prometheus().get().xids(cluster, Optional.empty(), recent).stream()
                    .filter(series -> series.values().stream().anyMatch(xid -> xid > 0))
                    .map(Series::node)
                    .collect(toSet());
            report("prometheus", "");
            return answering(cluster).stream()
                    .filter(node -> withXid.contains(node.name())
                            || awaitedNodes.contains(node.name())
                            || busy.getOrDefault(node.name(), -1L) < node.count(Gpu.Use.WHOLE))
                    .toList();
        } catch (ExplainedException e) {
            report("prometheus", e.getMessage() + " Every node is scanned instead.");
            return answering(cluster);
        }
    }

    /** Each scan of a node whose nvidia-smi hangs may leave a process behind, so it is asked again only after slurmd has restarted. */
    private List<Node> answering(Cluster cluster) {
        return cluster.nodes().stream()
                .filter(node -> session.gpus()
                        .latest(node.name())
                        .filter(last -> last.has(ScanFault.Kind.TOOL_HANGS)
                                && requireNonNullElse(node.slurmdStart(), Instant.MIN)
                                        .isBefore(last.at()))
                        .isEmpty())
                .toList();
    }

    /** What does not arrive is sent again at the next reading. */
    private void tell(NoticeChannel channel, Cluster cluster, List<Notice> current) {
        try {
            session.notices().change(channel.name(), sent -> {
                Set<String> known = sent.stream().map(Notice::key).collect(toSet());
                Set<String> lasting = current.stream().map(Notice::key).collect(toSet());
                List<Notice> raised = current.stream()
                        .filter(notice -> !known.contains(notice.key()))
                        .toList();
                Map<Boolean, List<Notice>> over = sent.stream()
                        .collect(Collectors.partitioningBy(notice -> !lasting.contains(notice.key())
                                && notice.scannedNodes().stream().allMatch(node -> isSeen(cluster, node, notice))));
                String prefix = "["
                        + (session.source().name().isEmpty()
                                ? session.profile().name()
                                : session.source().name()) + "] ";
                String text = Stream.concat(
                                raised.stream().map(Notice::text),
                                over.getOrDefault(true, List.of()).stream()
                                        .map(notice -> "Cleared: " + notice.cleared()))
                        .map(line -> Words.printable(prefix + line))
                        .collect(joining("\n"));
                if (!text.isEmpty()) {
                    channel.send().accept(text);
                }
                List<Notice> open = Stream.concat(over.getOrDefault(false, List.of()).stream(), raised.stream())
                        .toList();
                open.forEach(notice -> awaitedNodes.addAll(notice.scannedNodes()));
                over.getOrDefault(true, List.of())
                        .forEach(notice -> notice.scannedNodes().forEach(awaitedNodes::remove));
                return open;
            });
            report(channel.name(), "");
        } catch (ExplainedException e) {
            report(channel.name(), "Notices did not reach the " + channel.name() + ". " + e.getMessage());
        }
    }

    /** A card that cannot be read is not known to be well. */
    private boolean isSeen(Cluster cluster, String name, Notice notice) {
        Optional<Node> node = cluster.node(name);
        return node.isEmpty()
                || (notice.kind() == Notice.Kind.IDLE_ALLOCATION && node.get().count(Gpu.Use.WHOLE) == 0)
                || (node.get().isAwake()
                        && !node.get().state().isRebooting()
                        && session.gpus()
                                .latest(name)
                                .filter(found -> found.problem().isEmpty()
                                        && found.slots().stream().allMatch(slot -> slot.card() != null))
                                .isPresent());
    }
}
