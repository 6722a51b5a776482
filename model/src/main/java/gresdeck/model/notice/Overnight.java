package gresdeck.model.notice;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.health.CardEvent;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Downtime;
import gresdeck.model.usage.FinishedJob;
import gresdeck.model.usage.NodeEvent;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Sacct;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * What slurmdbd has on record for the hours before now.
 *
 * @param failures the runs that ended badly
 */
public record Overnight(Period period, Answer<List<Run>> failures, Answer<List<NodeEvent>> events) {
    private static final Duration SHORTEST = Duration.ofHours(16);
    private static final Duration LONGEST = Duration.ofDays(4);

    /** Outages that agree in these make one item. */
    private record Likeness(NodeEvent.Kind kind, boolean isRecordedLate, String reason) {}

    /** It reaches back to the admin's last look, within bounds. */
    public static Overnight read(Query.Source source, Instant now, Optional<Instant> lastLook) {
        Instant from = Collections.max(List.of(
                        now.minus(LONGEST), Collections.min(List.of(now.minus(SHORTEST), lastLook.orElse(now)))))
                .truncatedTo(ChronoUnit.HOURS);
        Period period = new Period(from, now);
        Answer<List<Run>> failures = source.get(Sacct.query(from, now, "-s", String.join(",", FinishedJob.FAILURES)))
                .map(runs -> runs.stream()
                        .filter(run -> FinishedJob.FAILURES.contains(run.state())
                                && run.end() != null
                                && run.end().isAfter(from))
                        .toList());
        return new Overnight(
                period,
                failures,
                failures.flatMap(unused -> source.get(NodeEvent.text(period).map(NodeEvent::parse))));
    }

    /** {@code moved} are the nodes that left or entered service by Gresdeck's own record, which stands in where slurmdbd has none. */
    public Briefing.Section section(JournalView history, List<CardEvent> cardEvents, Supplier<List<String>> moved) {
        List<Briefing.Item> items = new ArrayList<>();
        List<Run> runs = failures.value().orElse(List.of());
        Downtime.of(
                        period,
                        events.value().orElse(List.of()),
                        runs.stream().filter(Run::endedByNodeFailure).toList())
                .outages()
                .stream()
                .filter(outage -> outage.event().start().isAfter(period.from())
                        && outage.event().kind() != NodeEvent.Kind.PLANNED)
                .collect(groupingBy(
                        outage -> new Likeness(
                                outage.event().kind(),
                                outage.event().isRecordedLate(),
                                outage.event().reason()),
                        LinkedHashMap::new,
                        toList()))
                .values()
                .stream()
                .map(this::ofOutages)
                .forEach(items::add);
        if (events.value().isEmpty()) {
            moved.get()
                    .forEach(text -> items.add(Briefing.Item.at(
                            Briefing.Place.JOURNAL, "", Briefing.Tone.WARNING, text, "By Gresdeck's own record")));
        }
        List<CardEvent> faults = cardEvents.stream().filter(CardEvent::isFault).toList();
        if (!faults.isEmpty()) {
            items.add(Briefing.Item.on(
                    faults.stream().map(CardEvent::node).distinct().toList(),
                    Briefing.Tone.WARNING,
                    "GPU errors",
                    faults.get(0).summary(),
                    Briefing.Act.NONE));
        }
        if (!runs.isEmpty()) {
            String counts = runs.stream().collect(groupingBy(Run::state, TreeMap::new, counting())).entrySet().stream()
                    .map(state ->
                            state.getValue() + " " + Words.lower(state.getKey()).replace('_', ' '))
                    .collect(joining(", "));
            String user = Collections.max(
                            runs.stream()
                                    .collect(groupingBy(Run::user, TreeMap::new, counting()))
                                    .entrySet(),
                            Map.Entry.comparingByValue())
                    .getKey();
            items.add(Briefing.Item.at(
                    Briefing.Place.FAILED_JOBS,
                    "",
                    Briefing.Tone.PLAIN,
                    Words.count(runs.size(), "job") + " failed",
                    counts + " · " + user + " had most"));
        }
        List<JournalEntry> changes = history.changes().stream()
                .filter(entry -> entry.started().isAfter(period.from()))
                .toList();
        if (!changes.isEmpty()) {
            items.add(Briefing.Item.at(
                    Briefing.Place.JOURNAL,
                    "",
                    Briefing.Tone.PLAIN,
                    Words.count(changes.size(), "change") + " in the journal",
                    changes.get(0).title() + ", by " + changes.get(0).admin()));
        }
        if (events.value().isEmpty()) {
            items.add(Briefing.Item.at(
                    Briefing.Place.OUTAGES, "", Briefing.Tone.PLAIN, "Failures are not known", events.whyUnknown()));
        }
        items.sort(Comparator.comparing(Briefing.Item::tone));
        return new Briefing.Section(
                Briefing.Topic.OVERNIGHT,
                (items.isEmpty() ? "no failure " : "") + "since " + Times.clock(period.from(), period.until()),
                items);
    }

    private static String beginning(NodeEvent event) {
        if (event.kind() == NodeEvent.Kind.DOWN) {
            return "went down at";
        }
        return event.isRecordedLate() ? "set to drain before" : "drained at";
    }

    private Briefing.Item ofOutages(List<Downtime.Outage> alike) {
        NodeEvent first = alike.get(0).event();
        List<Run> ended = alike.stream()
                .flatMap(outage -> outage.failures().stream())
                .distinct()
                .toList();
        String nodes = Words.shortened(
                Hostlist.fold(alike.stream()
                        .map(outage -> outage.event().node())
                        .distinct()
                        .toList()),
                24);
        return Briefing.Item.at(
                Briefing.Place.OUTAGES,
                "",
                first.kind() == NodeEvent.Kind.DOWN ? Briefing.Tone.BAD : Briefing.Tone.NOTE,
                nodes
                        + " " + beginning(first) + " "
                        + Times.clock(first.start(), period.until()).replaceFirst(" \\d+ \\w+ ", " "),
                String.join(
                        " · ",
                        Words.nonEmpty(
                                ended.isEmpty()
                                        ? ""
                                        : "Ended job "
                                                + Words.some(
                                                        ended.stream()
                                                                .map(run -> run.label() + " (" + run.user() + ")")
                                                                .toList(),
                                                        2),
                                first.reason(),
                                alike.stream().allMatch(outage -> outage.event().end() != null)
                                        ? "in service again"
                                        : "")));
    }
}
