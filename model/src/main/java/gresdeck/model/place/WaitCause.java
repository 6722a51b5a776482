package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * The cause of a job's wait, in few words and without placing it.
 *
 * @param group what it waits for, such as a partition or a limit's owner
 * @param text the cause for this job
 * @param limit the limit that holds it, if one does
 */
public record WaitCause(Kind kind, String group, String text, Optional<LimitUse> limit) {
    /** Those that an admin can do most about come first. */
    public enum Kind {
        NEVER("can never start"),
        LIMIT("held by a limit"),
        ROOM("waiting for room"),
        NODES_AWAY("waiting for nodes that are out or reserved"),
        OTHER("waiting for something else"),
        BY_DESIGN("held or not due yet");

        /** It follows a number of jobs. */
        public final String phrase;

        Kind(String phrase) {
            this.phrase = phrase;
        }
    }

    /** By job id, for every waiting job. {@code never} are the rows of those that cannot start. */
    public static Map<Long, WaitCause> ofQueue(Pool pool, List<Schedule.Row> never) {
        Map<Long, Schedule.Row> stuck =
                never.stream().collect(toMap(row -> row.job().id(), row -> row, (first, again) -> first));
        Map<Charge.Demand, List<LimitUse>> broken = new HashMap<>();
        Map<List<String>, Long> free = new HashMap<>();
        Map<Long, WaitCause> causes = new LinkedHashMap<>();
        for (Job job : pool.cluster.jobs().stream().filter(Job::isPending).toList()) {
            Optional<Charge> charge = pool.facts
                    .accounting()
                    .value()
                    .filter(known -> WaitReasons.isLimit(job.reason()))
                    .flatMap(known -> Charge.of(job, known, pool.cluster, pool.now));
            Optional<LimitUse> limit = charge.flatMap(one ->
                    broken
                            .computeIfAbsent(
                                    one.demand(),
                                    key -> pool.usage().orElseThrow().brokenBy(one))
                            .stream()
                            .min(Comparator.comparing((LimitUse use) -> !use.neverFits(one))
                                    .thenComparing(use -> !use.reasonCode().equals(job.reason()))));
            causes.put(
                    job.id(),
                    stuck.containsKey(job.id())
                            ? new WaitCause(
                                    Kind.NEVER,
                                    stuck.get(job.id()).topic(),
                                    stuck.get(job.id()).reason(),
                                    limit)
                            : limit.map(WaitCause::of).orElseGet(() -> byReason(pool.cluster, job, free)));
        }
        return causes;
    }

    private static WaitCause of(LimitUse use) {
        String who = use.owner().label() + (use.subject().isEmpty() ? "" : ", for " + Words.printable(use.subject()));
        return new WaitCause(
                Kind.LIMIT,
                use.owner().label() + (use.subject().isEmpty() ? "" : " for " + Words.printable(use.subject())),
                use.limit().kind().setting + " of " + who + ": " + use.usedText() + " in use",
                Optional.of(use));
    }

    private static WaitCause plain(Kind kind, String group, String text) {
        return new WaitCause(kind, group, Words.printable(text), Optional.empty());
    }

    private static WaitCause byReason(Cluster cluster, Job job, Map<List<String>, Long> free) {
        String code = job.reason().split(",", 2)[0];
        String begins = Optional.ofNullable(job.timing().start())
                .map(time -> Times.clock(time, cluster.readAt()))
                .orElse("later");
        return switch (code) {
            case "JobHeldUser", "JobHeldAdmin" ->
                plain(
                        Kind.BY_DESIGN,
                        "Held, or not due yet",
                        code.equals("JobHeldUser") ? "Held by its owner" : "Held by an administrator");
            case "BeginTime" -> plain(Kind.BY_DESIGN, "Held, or not due yet", "It may not begin before " + begins);
            case "Dependency" ->
                plain(
                        Kind.BY_DESIGN,
                        "Held, or not due yet",
                        job.field("Dependency").isEmpty()
                                ? "It depends on another job"
                                : "It depends on " + job.field("Dependency").replace("(unfulfilled)", ""));
            case "JobArrayTaskLimit" ->
                plain(Kind.BY_DESIGN, "Held, or not due yet", "Its array runs as many tasks as it may");
            case "Reservation" ->
                plain(
                        Kind.BY_DESIGN,
                        "Held, or not due yet",
                        "Its reservation " + job.field("Reservation") + " has not begun");
            case "Licenses" ->
                plain(Kind.OTHER, "Licences in use", "The licence " + job.field("Licenses") + " is in use or reserved");
            case "ReqNodeNotAvail", "NodeDown" ->
                asksForBusyNodes(cluster, job)
                        ? plain(
                                Kind.ROOM,
                                Words.printable(job.partition()),
                                "It asks for " + Words.shortened(job.field("ReqNodeList"), 40)
                                        + ", where other jobs run")
                        : plain(Kind.NODES_AWAY, "Nodes out or reserved", away(cluster, job));
            case "Resources", "Priority" -> {
                String type = job.requestedGres().stream()
                        .map(GresItem::type)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse("");
                long wanted = GresText.gpusInTres(job.tres());
                long stands = free.computeIfAbsent(List.of(job.partition(), type), key -> freeIn(cluster, job, type));
                yield plain(
                        Kind.ROOM,
                        Words.printable(job.partition()),
                        (code.equals("Priority") ? "Behind other jobs. " : "Next in line. ")
                                + (wanted == 0
                                        ? "It needs "
                                                + (job.gpuRequest().isEmpty() ? "CPUs or memory" : job.gpuRequest())
                                        : "It needs "
                                                + Tres.describe(
                                                        type.isEmpty() ? Tres.GPU : Tres.GPU + ":" + type, wanted)
                                                + "; " + stands + " free in " + job.partition()));
            }
            default ->
                plain(
                        WaitReasons.isLimit(code) ? Kind.LIMIT : Kind.OTHER,
                        code.isEmpty() ? "Not looked at yet" : Words.printable(code),
                        "Slurm says that " + WaitReasons.explain(job.reason()));
        };
    }

    /** Slurm also calls a node unavailable that it keeps for a job ahead. */
    private static boolean asksForBusyNodes(Cluster cluster, Job job) {
        List<Node> named = Hostlist.expandOrEmpty(job.field("ReqNodeList")).stream()
                .flatMap(name -> cluster.node(name).stream())
                .toList();
        return !job.reason().contains("maintenance")
                && named.stream().anyMatch(node -> node.state().isBusy())
                && named.stream().allMatch(node -> node.state().takesJobs())
                && cluster.context().currentReservations().stream()
                        .filter(one -> one.startsIn(cluster.readAt()).isEmpty())
                        .allMatch(one -> Collections.disjoint(one.nodes(), Node.names(named)));
    }

    private static String away(Cluster cluster, Job job) {
        Instant end = job.timing().limit() == null
                ? Instant.MAX
                : cluster.readAt().plus(job.timing().limit());
        return cluster.context().currentReservations().stream()
                .filter(one -> one.isMaintenance()
                        && job.reason().contains("maintenance")
                        && requireNonNullElse(one.start(), Instant.MIN).isBefore(end))
                .findFirst()
                .map(one -> "It would run into the reservation " + one.name())
                .orElseGet(() -> {
                    List<String> named = Hostlist.expandOrEmpty(job.field("ReqNodeList"));
                    return named.isEmpty()
                            ? "Nodes that it needs are drained, down or reserved"
                            : "It asks for " + Words.shortened(Hostlist.fold(named), 40);
                });
    }

    private static long freeIn(Cluster cluster, Job job, String type) {
        return cluster.nodes().stream()
                .filter(node -> node.partitions().stream().anyMatch(job::namesPartition))
                .flatMap(node -> node.gpus().stream())
                .filter(gpu -> gpu.use() == Gpu.Use.FREE && (type.isEmpty() || type.equals(gpu.type())))
                .count();
    }
}
