package gresdeck.app.ui.jobs;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.change.campaign.CampaignTimeline;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.fact.Answer;
import gresdeck.model.place.Schedule;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the schedule view draws: for each node, its bars against time.
 *
 * @param lanes headings and nodes, from the top
 */
record ScheduleLanes(Instant now, List<Lane> lanes) {
    enum Kind {
        RESERVATION,
        CAMPAIGN,
        RUNNING,
        PLANNED
    }

    /** A section's heading has no node. */
    record Lane(String title, Optional<Node> node, List<Bar> bars) {}

    /**
     * A job, a reservation or a campaign's turn on one node.
     *
     * @param gpus the IDX that it holds; empty for a reservation, and for a job without GPUs
     * @param until {@link Instant#MAX} where there is no end
     */
    record Bar(Kind kind, Optional<Job> job, String text, List<Integer> gpus, Instant from, Instant until) {}

    static ScheduleLanes of(
            Cluster cluster,
            Schedule schedule,
            List<CampaignTimeline> campaigns,
            Filter filter,
            Grouping grouping,
            Answer<Topology> topology) {
        Instant now = schedule.at();
        Map<String, List<Bar>> bars = new HashMap<>();
        for (Reservation reservation : cluster.context().reservations()) {
            Bar bar = new Bar(
                    Kind.RESERVATION,
                    Optional.empty(),
                    reservation.sentence(now),
                    List.of(),
                    requireNonNullElse(reservation.start(), now),
                    requireNonNullElse(reservation.end(), Instant.MAX));
            reservation
                    .nodes()
                    .forEach(node ->
                            bars.computeIfAbsent(node, key -> new ArrayList<>()).add(bar));
        }
        for (CampaignTimeline campaign : campaigns) {
            campaign.rows()
                    .forEach(row -> row.coming()
                            .ifPresent(turn -> bars.computeIfAbsent(row.node(), key -> new ArrayList<>())
                                    .add(new Bar(
                                            Kind.CAMPAIGN,
                                            Optional.empty(),
                                            "The campaign "
                                                    + Words.quoted(
                                                            campaign.campaign().reason()) + " would drain it from "
                                                    + Times.clock(turn.from(), now) + " until "
                                                    + Times.clock(turn.until(), now) + ".",
                                            List.of(),
                                            turn.from(),
                                            turn.until()))));
        }
        cluster.jobs().stream().filter(Job::isOnNodes).forEach(job -> add(bars, job, Kind.RUNNING, now));
        schedule.runs().forEach(job -> add(bars, job, Kind.PLANNED, now));
        List<Lane> lanes = new ArrayList<>();
        Set<String> drawn = new HashSet<>();
        for (Grouping.Group group : grouping.groups(cluster, filter.nodesOf(cluster), filter::admitsType, topology)) {
            // A node that is in several sections is drawn in the first.
            List<Node> nodes = group.nodes().stream()
                    .filter(node -> drawn.add(node.name()))
                    .toList();
            if (!nodes.isEmpty()) {
                lanes.add(new Lane(Words.printable(group.name()), Optional.empty(), List.of()));
                nodes.forEach(node -> lanes.add(new Lane(
                        Words.printable(node.name()), Optional.of(node), bars.getOrDefault(node.name(), List.of()))));
            }
        }
        return new ScheduleLanes(now, lanes);
    }

    private static void add(Map<String, List<Bar>> bars, Job job, Kind kind, Instant now) {
        Instant from =
                kind == Kind.RUNNING ? now : requireNonNullElse(job.timing().start(), now);
        String text = "Job " + job.label() + " (" + Words.printable(job.user()) + ") "
                + (kind == Kind.RUNNING ? "runs" : "would run from " + Times.clock(from, now))
                + job.expectedEnd(now)
                        .map(end -> " until " + Times.clock(end, now))
                        .orElse(" with no end in sight") + ".";
        for (Allocation on : job.allocations()) {
            bars.computeIfAbsent(on.node(), key -> new ArrayList<>())
                    .add(new Bar(
                            kind,
                            Optional.of(job),
                            text,
                            List.copyOf(on.claims().keySet()),
                            from,
                            job.expectedEnd(now).orElse(Instant.MAX)));
        }
    }
}
