package gresdeck.model.change.campaign;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.fact.Query;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Each node of a campaign against time: from the journal for what has happened, and estimated for what is to come.
 *
 * @param rows in the order of their turns
 * @param end empty while it is paused, or a node has a job without an end
 */
public record CampaignTimeline(JournalEntry entry, Campaign campaign, List<Row> rows, Optional<Instant> end) {
    /**
     * One node.
     *
     * @param past from its drain until its return, or until now
     * @param coming what is left of its turn
     * @param waitsFor the jobs on it, or why it has failed or was left out
     */
    public record Row(
            String node, CampaignPlace place, Optional<Period> past, Optional<Period> coming, String waitsFor) {
        public Optional<Instant> from() {
            return past.or(() -> coming).map(Period::from);
        }

        public Optional<Instant> until() {
            return coming.or(() -> past.filter(unused -> place.isSettled())).map(Period::until);
        }
    }

    /** {@code planned} are the runs of the schedule. */
    public static CampaignTimeline of(
            JournalView history, JournalEntry entry, Cluster cluster, Query.Source facts, List<Job> planned) {
        Campaign campaign = Campaign.in(entry).orElseThrow();
        Instant now = cluster.readAt();
        Map<String, Period> past = past(history.partsUpTo(entry), history.isOpen(entry) ? now : entry.started());
        Map<String, CampaignPlace> places = campaign.places();
        boolean goesOn = entry.goesOn() && campaign.failed().isEmpty();
        Function<Predicate<CampaignPlace>, List<CampaignEstimate.Outlook>> outlooks =
                which -> CampaignEstimate.withKnownEnd(CampaignEstimate.inTurn(
                        cluster,
                        places.entrySet().stream()
                                .filter(place -> goesOn && which.test(place.getValue()))
                                .flatMap(place -> cluster.node(place.getKey()).stream())
                                .toList(),
                        planned));
        Duration work =
                history.firstPart(entry).request() instanceof CampaignRequest request ? request.work() : Duration.ZERO;
        CampaignEstimate estimate = CampaignEstimate.of(
                Stream.concat(
                                outlooks.apply(place -> !place.isSettled() && place != CampaignPlace.QUEUED).stream(),
                                outlooks.apply(place -> place == CampaignPlace.QUEUED && !campaign.stopping()).stream())
                        .toList(),
                Racks.of(facts),
                campaign.atMost(),
                work,
                campaign.startsAfter(cluster).orElse(now));
        Map<String, String> causes = new HashMap<>();
        campaign.leftOut().forEach((why, nodes) -> Hostlist.expand(nodes).forEach(node -> causes.put(node, why)));
        campaign.failed().forEach(member -> causes.put(member.node(), member.cause()));
        List<Row> rows = places.entrySet().stream()
                .map(place -> new Row(
                        place.getKey(),
                        place.getValue(),
                        Optional.ofNullable(past.get(place.getKey())),
                        Optional.ofNullable(estimate.turns().get(place.getKey())),
                        causes.getOrDefault(
                                place.getKey(),
                                place.getValue().isSettled()
                                        ? ""
                                        : Occupancy.of(
                                                        cluster,
                                                        cluster.node(place.getKey()).stream()
                                                                .toList())
                                                .names())))
                .sorted(Comparator.comparing(row -> row.from().orElse(Instant.MAX)))
                .toList();
        return new CampaignTimeline(
                entry,
                campaign,
                rows,
                Optional.of(estimate.end())
                        .filter(unused -> goesOn
                                && rows.stream()
                                        .allMatch(row -> row.place().isSettled()
                                                || row.coming().isPresent())));
    }

    private static Map<String, Period> past(List<JournalEntry> parts, Instant last) {
        Map<String, Period> past = new HashMap<>();
        Set<String> out = Set.of();
        for (JournalEntry part : parts) {
            Set<String> outNow = Campaign.in(part).stream()
                    .flatMap(state -> state.out().stream())
                    .map(Member::node)
                    .collect(toSet());
            outNow.forEach(node -> past.merge(
                    node, new Period(part.started(), last), (first, again) -> new Period(first.from(), last)));
            out.stream()
                    .filter(node -> !outNow.contains(node))
                    .forEach(node ->
                            past.computeIfPresent(node, (name, turn) -> new Period(turn.from(), part.started())));
            out = outNow;
        }
        return past;
    }

    /** From the first drain to the last return that is known. */
    public Period span() {
        List<Instant> times = rows.stream()
                .flatMap(row -> Stream.concat(row.past().stream(), row.coming().stream()))
                .flatMap(turn -> Stream.of(turn.from(), turn.until()))
                .toList();
        Instant from = times.isEmpty() ? entry.started() : Collections.min(times);
        return new Period(from, times.stream().reduce(from.plusSeconds(60), BinaryOperator.maxBy(Instant::compareTo)));
    }
}
