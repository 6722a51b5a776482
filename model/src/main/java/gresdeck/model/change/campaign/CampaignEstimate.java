package gresdeck.model.change.campaign;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.LongStream;

/**
 * When a campaign ends and what it costs, if every job runs to its time limit, and the waiting jobs start as the schedule has them.
 *
 * @param gpuHours during which GPUs are drained and hold no job
 * @param turns by node, from its drain to its return
 */
public record CampaignEstimate(int atMost, Instant end, double gpuHours, Map<String, Period> turns) {
    /**
     * When a node is empty, and when each of its GPUs is free. {@link Instant#MAX} stands for no known end.
     *
     * @param planned the runs that the schedule starts on it, unless it is drained first
     */
    record Outlook(Node node, Instant empty, List<Instant> gpusFree, List<Job> planned) {
        static Outlook of(Cluster cluster, Node node, List<Job> planned) {
            Occupancy jobs = Occupancy.of(cluster, List.of(node));
            Instant now = cluster.readAt();
            return new Outlook(
                    node,
                    jobs.isEmpty() ? Instant.MIN : jobs.emptyBy().orElse(Instant.MAX),
                    node.gpus().stream()
                            .map(gpu -> gpu.holders().stream()
                                    .flatMap(holder -> holder.job().latestEnd().stream())
                                    .max(Comparator.naturalOrder())
                                    .orElse(now))
                            .toList(),
                    planned);
        }

        /** With the planned runs that have started by then. */
        Outlook drainedAt(Instant time) {
            List<Instant> free = new ArrayList<>(gpusFree);
            Instant last = empty;
            for (Job run : planned) {
                if (requireNonNull(run.timing().start()).isBefore(time)
                        && run.latestEnd().isPresent()) {
                    last = later(last, run.latestEnd().get());
                    run.allocationOn(node.name())
                            .ifPresent(on -> on.claims()
                                    .headMap(free.size())
                                    .keySet()
                                    .forEach(index -> free.set(
                                            index,
                                            later(
                                                    free.get(index),
                                                    run.latestEnd().get()))));
                }
            }
            return new Outlook(node, last, free, List.of());
        }
    }

    /** Idle nodes first, then those that empty soonest. */
    static List<Outlook> inTurn(Cluster cluster, List<Node> nodes, List<Job> planned) {
        Map<String, List<Job>> byNode = new HashMap<>();
        planned.forEach(run -> run.nodes()
                .forEach(node ->
                        byNode.computeIfAbsent(node, name -> new ArrayList<>()).add(run)));
        return nodes.stream()
                .map(node -> Outlook.of(cluster, node, byNode.getOrDefault(node.name(), List.of())))
                .sorted(Comparator.comparing(Outlook::empty))
                .toList();
    }

    /** Each rack begins when the one before is done. */
    static CampaignEstimate of(List<Outlook> nodes, Racks racks, int atMost, Duration work, Instant start) {
        Map<String, Period> turns = new LinkedHashMap<>();
        CampaignEstimate sum = new CampaignEstimate(atMost, start, 0, turns);
        for (List<Outlook> rack : racks.split(nodes)) {
            CampaignEstimate part = of(rack, atMost, work, sum.end);
            turns.putAll(part.turns);
            sum = new CampaignEstimate(atMost, part.end, sum.gpuHours + part.gpuHours, turns);
        }
        return sum;
    }

    private static CampaignEstimate of(List<Outlook> nodes, int atMost, Duration work, Instant now) {
        PriorityQueue<Instant> turns = new PriorityQueue<>(Collections.nCopies(Math.min(atMost, nodes.size()), now));
        long seconds = 0;
        Map<String, Period> byNode = new LinkedHashMap<>();
        for (Outlook next : nodes) {
            Instant drained = turns.remove();
            Outlook node = next.drainedAt(drained);
            Instant back = later(drained, node.empty()).plus(work);
            seconds += node.gpusFree().stream()
                    .mapToLong(
                            free -> Duration.between(later(drained, free), back).toSeconds())
                    .sum();
            turns.add(back);
            byNode.put(node.node().name(), new Period(drained, back));
        }
        return new CampaignEstimate(
                atMost, turns.stream().reduce(now, CampaignEstimate::later), seconds / 3600.0, byNode);
    }

    List<Schedule.Outage> outages() {
        return turns.keySet().stream().collect(groupingBy(node -> requireNonNull(turns.get(node)))).entrySet().stream()
                .map(turn -> new Schedule.Outage(
                        turn.getValue(), turn.getKey().from(), turn.getKey().until()))
                .toList();
    }

    static List<Outlook> withKnownEnd(List<Outlook> nodes) {
        return nodes.stream().filter(node -> !node.empty().equals(Instant.MAX)).toList();
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    /** A row for the chosen limit, and one for each of its neighbours. */
    static void describe(
            PlanBuilder plan, List<Outlook> nodes, Racks racks, int atMost, Duration work, Instant start, Instant now) {
        List<Outlook> bounded = withKnownEnd(nodes);
        List<String> open = nodes.subList(bounded.size(), nodes.size()).stream()
                .map(node -> node.node().name())
                .toList();

        if (!open.isEmpty()) {
            plan.effect("No end can be given for " + Hostlist.fold(open)
                    + ": a job there has no time limit, or cannot be seen. Those nodes go last.");
        }
        if (!bounded.isEmpty()) {
            plan.effect("Estimate" + (open.isEmpty() ? "" : " for the other nodes")
                    + ", from the schedule and " + Times.span(work)
                    + " of work on each node. Jobs that are submitted later can make it longer.");
            LongStream.of(atMost / 2, atMost - 1L, atMost, atMost + 1L, atMost * 2L)
                    .filter(limit -> limit == atMost || (limit > 0 && limit <= bounded.size()))
                    .distinct()
                    .mapToObj(limit -> of(bounded, racks, (int) limit, work, start))
                    .forEach(estimate -> plan.row(new Plan.Row(
                            List.of("Nodes out at once", "Finished", "GPU-hours idle"),
                            List.of(
                                    "At most " + estimate.atMost + (estimate.atMost == atMost ? " (chosen)" : ""),
                                    "in " + Times.span(Duration.between(now, estimate.end)) + ", at "
                                            + Times.clock(estimate.end, now),
                                    String.format(Locale.ROOT, "%,.1f", estimate.gpuHours)))));
        }
    }
}
