package gresdeck.model.change.campaign;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.stream.LongStream;

/**
 * When a campaign ends and what it costs, if every running job uses its time limit and no longer job starts meanwhile.
 *
 * @param gpuHours during which GPUs are drained and hold no job
 */
public record CampaignEstimate(int atMost, Instant end, double gpuHours) {
    /** When a node is empty, and when each of its GPUs is free. {@link Instant#MAX} stands for no known end. */
    record Outlook(Node node, Instant empty, List<Instant> gpusFree) {
        static Outlook of(Cluster cluster, Node node) {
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
                            .toList());
        }
    }

    /** Idle nodes first, then those that empty soonest. */
    static List<Outlook> inTurn(Cluster cluster, List<Node> nodes) {
        return nodes.stream()
                .map(node -> Outlook.of(cluster, node))
                .sorted(Comparator.comparing(Outlook::empty))
                .toList();
    }

    /** Each rack begins when the one before is done. */
    static CampaignEstimate of(List<Outlook> nodes, Racks racks, int atMost, Duration work, Instant start) {
        CampaignEstimate sum = new CampaignEstimate(atMost, start, 0);
        for (List<Outlook> rack : racks.split(nodes)) {
            CampaignEstimate part = of(rack, atMost, work, sum.end);
            sum = new CampaignEstimate(atMost, part.end, sum.gpuHours + part.gpuHours);
        }
        return sum;
    }

    private static CampaignEstimate of(List<Outlook> nodes, int atMost, Duration work, Instant now) {
        PriorityQueue<Instant> turns = new PriorityQueue<>(Collections.nCopies(Math.min(atMost, nodes.size()), now));
        long seconds = 0;
        for (Outlook node : nodes) {
            Instant drained = turns.remove();
            Instant back = later(drained, node.empty()).plus(work);
            seconds += node.gpusFree().stream()
                    .mapToLong(
                            free -> Duration.between(later(drained, free), back).toSeconds())
                    .sum();
            turns.add(back);
        }
        return new CampaignEstimate(atMost, turns.stream().reduce(now, CampaignEstimate::later), seconds / 3600.0);
    }

    static List<Outlook> withKnownEnd(List<Outlook> nodes) {
        return nodes.stream().filter(node -> !node.empty().equals(Instant.MAX)).toList();
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    /** For the chosen limit and its neighbours. */
    static List<String> sentences(
            List<Outlook> nodes, Racks racks, int atMost, Duration work, Instant start, Instant now) {
        List<Outlook> bounded = withKnownEnd(nodes);
        List<String> open = nodes.subList(bounded.size(), nodes.size()).stream()
                .map(node -> node.node().name())
                .toList();
        List<String> sentences = new ArrayList<>();
        if (!open.isEmpty()) {
            sentences.add("No end can be given for " + Hostlist.fold(open)
                    + ": a job there has no time limit, or cannot be seen. Those nodes go last.");
        }
        if (!bounded.isEmpty()) {
            sentences.add("Estimate" + (open.isEmpty() ? "" : " for the other nodes")
                    + ", from the running jobs' time limits and " + Times.span(work)
                    + " of work on each node. Jobs that start later can make it longer.");
            LongStream.of(atMost / 2, atMost - 1L, atMost, atMost + 1L, atMost * 2L)
                    .filter(limit -> limit == atMost || (limit > 0 && limit <= bounded.size()))
                    .distinct()
                    .mapToObj(limit -> of(bounded, racks, (int) limit, work, start))
                    .forEach(estimate -> sentences.add(String.format(
                            Locale.ROOT,
                            "At most %d%s: finished in %s, at %s; %,.1f GPU-hours idle.",
                            estimate.atMost,
                            estimate.atMost == atMost ? " (chosen)" : "",
                            Times.span(Duration.between(now, estimate.end)),
                            Times.clock(estimate.end, now),
                            estimate.gpuHours)));
        }
        return sentences;
    }
}
