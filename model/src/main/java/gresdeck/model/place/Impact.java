package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What a change to the nodes does to capacity and to the jobs that wait. */
public final class Impact {
    private static final int JOBS_LISTED = 8;

    private Impact() {}

    public record Schedules(Schedule before, Schedule after) {}

    /** The scheduler's facts are read only if a job waits, or nodes are chosen by block. Empty if no job waits. */
    public static Optional<Schedules> describe(
            PlanBuilder plan,
            Pool before,
            Pool after,
            String fate,
            List<Schedule.Outage> outages,
            Supplier<SchedulerFacts> source,
            Scenario scenario) {
        Map<String, Long> had = capacity(before);
        Map<String, Long> has = capacity(after);
        String lost = had.entrySet().stream()
                .filter(kind -> has.getOrDefault(kind.getKey(), 0L) < kind.getValue())
                .map(kind -> (kind.getValue() - has.getOrDefault(kind.getKey(), 0L)) + " of " + kind.getValue() + " "
                        + kind.getKey())
                .collect(joining(", "));
        if (!lost.isEmpty()) {
            plan.effect(Words.printable(lost) + " in service " + fate + ".");
        }
        Optional<Schedules> schedules = Optional.of(source)
                .filter(unused -> before.cluster.jobs().stream().anyMatch(Job::isPending))
                .map(Supplier::get)
                .map(facts -> new Schedules(
                        Schedule.of(before.with(facts)),
                        Schedule.of(after.with(scenario.facts(facts, after.cluster.config())), outages)));
        schedules.ifPresent(queue -> onQueue(plan, queue.before(), queue.after()));
        if (before.cluster.config().get("TopologyPlugin").contains("block")
                || before.cluster.config().versionOrNewest().atLeast(25, 5)) {
            source.get()
                    .topology()
                    .value()
                    .flatMap(topology -> lostSegments(topology, before.afterAllJobs(), after.afterAllJobs()))
                    .ifPresent(plan::effect);
        }
        return schedules;
    }

    /** For a change that waits until the nodes are empty, and then takes a few minutes. */
    public static List<Schedule.Outage> briefOutage(Cluster cluster, List<Node> nodes) {
        Instant empty = nodes.stream()
                .flatMap(node -> cluster.jobsOn(node.name()).stream())
                .flatMap(job -> job.latestEnd().stream())
                .reduce(cluster.readAt(), BinaryOperator.maxBy(Instant::compareTo));
        return List.of(new Schedule.Outage(Node.names(nodes), cluster.readAt(), empty.plus(ChangeRequest.USUAL_WORK)));
    }

    /** Who loses and who gains, in sentences. */
    public static List<String> onQueue(Schedule before, Schedule after) {
        List<ScheduleChange> changes = ScheduleChange.between(before, after);
        return Stream.concat(
                        Stream.of(tally(changes, after)),
                        JobEffect.sentences(
                                changes.stream()
                                        .map(change -> change.effect(after.at()))
                                        .toList(),
                                JOBS_LISTED)
                                .stream())
                .toList();
    }

    public static void onQueue(PlanBuilder plan, Schedule before, Schedule after) {
        List<ScheduleChange> changes = ScheduleChange.between(before, after);
        if (!after.rows().isEmpty()) {
            plan.effect(tally(changes, after));
        }
        changes.forEach(change -> plan.job(change.effect(after.at())));
    }

    /** For a change that lets jobs start. It is blocked if one of them would at once preempt a job that would otherwise run on. */
    public static void guardPreemption(PlanBuilder plan, Schedule before, Schedule after, boolean override) {
        Set<Long> anyway = before.rows().stream()
                .filter(row -> row.startsAtOnce(before.at()))
                .flatMap(row -> row.preempts().stream())
                .map(Job::id)
                .collect(toSet());
        for (Schedule.Row row : after.rows()) {
            List<Job> victims = row.preempts().stream()
                    .filter(job -> !anyway.contains(job.id()))
                    .toList();
            if (row.startsAtOnce(after.at()) && !victims.isEmpty()) {
                String harm = "Waiting " + row.job().mention() + " would start by preempting "
                        + new Occupancy(victims, false).names() + ".";
                victims.forEach(job -> plan.job(new JobEffect(
                        job,
                        JobEffect.Kind.ENDS,
                        "would be preempted by " + row.job().mention() + ".")));
                if (override) {
                    plan.warn(ConcernKind.JOBS, harm);
                } else {
                    plan.block(ConcernKind.JOBS, harm, Remedy.OVERRIDE);
                }
            }
        }
    }

    private static String tally(List<ScheduleChange> changes, Schedule after) {
        long losses = changes.stream().filter(ScheduleChange::isLoss).count();
        long gains = changes.stream()
                .filter(change -> !change.isLoss() && change.after().start().isPresent())
                .count();
        long untold = after.rows().stream()
                .filter(row -> !row.job().isHeld()
                        && (row.outcome() == Schedule.Outcome.UNKNOWN
                                || row.outcome() == Schedule.Outcome.NOT_ESTIMATED))
                .count();
        return (losses + gains == 0
                        ? "No waiting job's start would move"
                        : losses == 0
                                ? Words.count(gains, "waiting job") + " would start earlier, and none later"
                                : Words.count(losses, "waiting job") + " would start later or never, and "
                                        + (gains == 0 ? "none" : gains) + " earlier")
                + ", if all jobs run to their time limits."
                + (untold == 0 ? "" : " For " + Words.count(untold, "job") + " that cannot be told.");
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
