package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a change to the nodes does to capacity and to the jobs that wait. */
public final class Impact {
    private static final int LOSSES_LISTED = 8;
    private static final int GAINS_LISTED = 3;
    private static final Duration BRIEF_CHANGE = Duration.ofMinutes(5);

    private Impact() {}

    /** The scheduler's facts are read only if a job waits, or nodes are chosen by block. */
    public static List<String> describe(
            Pool before, Pool after, String fate, List<Schedule.Outage> outages, Supplier<SchedulerFacts> source) {
        List<String> sentences = new ArrayList<>();
        Map<String, Long> had = capacity(before);
        Map<String, Long> has = capacity(after);
        String lost = had.entrySet().stream()
                .filter(kind -> has.getOrDefault(kind.getKey(), 0L) < kind.getValue())
                .map(kind -> (kind.getValue() - has.getOrDefault(kind.getKey(), 0L)) + " of " + kind.getValue() + " "
                        + kind.getKey())
                .collect(joining(", "));
        if (!lost.isEmpty()) {
            sentences.add(Words.printable(lost) + " " + fate + ".");
        }
        if (before.cluster.jobs().stream().anyMatch(Job::isPending)) {
            SchedulerFacts facts = source.get();
            sentences.addAll(onQueue(Schedule.of(before.with(facts)), Schedule.of(after.with(facts), outages)));
        }
        if (before.cluster.config().get("TopologyPlugin").contains("block")
                || before.cluster.config().versionOrNewest().atLeast(25, 5)) {
            source.get()
                    .topology()
                    .value()
                    .flatMap(topology -> lostSegments(topology, before.afterAllJobs(), after.afterAllJobs()))
                    .ifPresent(sentences::add);
        }
        return sentences;
    }

    /** For a change that waits until the nodes are empty, and then takes a few minutes. */
    public static List<Schedule.Outage> briefOutage(Cluster cluster, List<Node> nodes) {
        Instant empty = nodes.stream()
                .flatMap(node -> cluster.jobsOn(node.name()).stream())
                .flatMap(job -> job.latestEnd().stream())
                .reduce(cluster.readAt(), BinaryOperator.maxBy(Instant::compareTo));
        return List.of(new Schedule.Outage(Node.names(nodes), empty.plus(BRIEF_CHANGE)));
    }

    /** Who loses and who gains, in sentences. */
    public static List<String> onQueue(Schedule before, Schedule after) {
        List<ScheduleChange> changes = ScheduleChange.between(before, after);
        List<ScheduleChange> losses =
                changes.stream().filter(ScheduleChange::isLoss).toList();
        List<ScheduleChange> gains = new ArrayList<>(changes.subList(losses.size(), changes.size()));
        Collections.reverse(gains);
        long untold = after.rows().stream()
                .filter(row -> !row.job().isHeld()
                        && (row.outcome() == Schedule.Outcome.UNKNOWN
                                || row.outcome() == Schedule.Outcome.NOT_ESTIMATED))
                .count();
        String tally = (changes.isEmpty()
                        ? "No waiting job's start would move"
                        : losses.isEmpty()
                                ? Words.count(gains.size(), "waiting job") + " would start earlier, and none later"
                                : Words.count(losses.size(), "waiting job") + " would start later or never, and "
                                        + (gains.isEmpty() ? "none" : gains.size()) + " earlier")
                + ", if all jobs run to their time limits."
                + (untold == 0 ? "" : " For " + Words.count(untold, "job") + " that cannot be told.");
        return Stream.concat(
                        Stream.of(tally),
                        Stream.concat(
                                        losses.stream().limit(LOSSES_LISTED),
                                        gains.stream().limit(GAINS_LISTED))
                                .map(change -> change.sentence(after.at())))
                .toList();
    }

    /** For the base size, its half and its quarter, since which sizes the site's jobs use is not known. */
    private static Optional<String> lostSegments(Topology topology, Pool before, Pool after) {
        List<String> losses = topology.segmentSizes().stream()
                .flatMap(size -> {
                    long had = topology.segments(size, node -> before.isInService(node));
                    long has = topology.segments(size, node -> after.isInService(node));
                    return has < had
                            ? Stream.of((had - has) + " of " + had + " segments of " + Words.count(size, "node"))
                            : Stream.empty();
                })
                .toList();
        return losses.isEmpty()
                ? Optional.empty()
                : Optional.of("In the blocks, that costs " + String.join(", or ", losses) + ".");
    }

    private static Map<String, Long> capacity(Pool pool) {
        return Stream.of(pool.afterAllJobs().resources)
                .filter(free -> free.inService)
                .flatMap(free -> free.node.gres().configured().stream())
                .filter(item -> item.isGpu() || item.isShared())
                .collect(toMap(
                        item -> item.isGpu()
                                ? requireNonNullElse(item.type(), "untyped GPUs")
                                : item.name().equals("mps") ? "MPS shares" : "shards",
                        GresItem::count,
                        Long::sum,
                        LinkedHashMap::new));
    }
}
