package gresdeck.model.usage;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Makes the account of a period from its windows, which come in order. */
public final class UsageBuilder {
    /** What to add up. The filter is in the words of the filter line. */
    public record Wanted(Set<Ledger.By> hours, Set<Waits.By> waits, String filter) {
        public static Wanted all(String filter) {
            return new Wanted(EnumSet.allOf(Ledger.By.class), EnumSet.allOf(Waits.By.class), filter);
        }
    }

    private final Cluster cluster;
    private final Period period;
    private final Wanted wanted;
    private final Filter filter;
    private final Map<Ledger.By, LedgerBuilder> ledgers = new EnumMap<>(Ledger.By.class);
    private final WaitsBuilder waits;
    private final Map<List<Object>, NodeEvent> events = new LinkedHashMap<>();
    private final Map<Run.Key, Run> failed = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private boolean knowsEvents = true;
    private double countedTwice;
    private double lostWhileHeld;

    public UsageBuilder(Cluster cluster, Period period, Wanted wanted) {
        this.cluster = cluster;
        this.period = period;
        this.wanted = wanted;
        filter = Filter.parse(wanted.filter());
        wanted.hours().forEach(by -> ledgers.put(by, new LedgerBuilder(cluster, by, period)));
        waits = new WaitsBuilder(cluster, wanted.waits(), period);
    }

    public void note(String text) {
        notes.add(text);
    }

    /** The events are empty if they are not known. */
    public void add(
            Period window,
            JobRecords all,
            Optional<List<NodeEvent>> windowEvents,
            Map<Run.Key, Map<String, Load>> loads) {
        JobRecords records = all.matching(filter, cluster);
        notes.addAll(all.notes());
        for (Run run : records.runs()) {
            if (run.start().getEpochSecond() > run.key().startSecond()) {
                countedTwice += run.count("gpu")
                        * run.during(
                                        Collections.max(List.of(
                                                Instant.ofEpochSecond(run.key().startSecond()),
                                                run.start().truncatedTo(ChronoUnit.HOURS))),
                                        run.start())
                                .secondsWithin(window.from(), window.until())
                        / 3600.0;
            }
        }
        ledgers.values().forEach(ledger -> ledger.add(records.runs(), window, loads));
        Map<NodeEvent, NodeEvent> later = EmptyNodes.laterStarts(windowEvents.orElse(List.of()), all.runs(), window);
        later.forEach(
                (recorded, real) -> lostWhileHeld += recorded.gpuHoursWithin(window) - real.gpuHoursWithin(window));
        if (!wanted.waits().isEmpty()) {
            waits.add(
                    records.waits(),
                    all.runs(),
                    windowEvents.map(known -> known.stream()
                            .map(event -> later.getOrDefault(event, event))
                            .toList()),
                    window);
        }
        knowsEvents &= windowEvents.isPresent();
        windowEvents
                .orElse(List.of())
                .forEach(event -> events.merge(
                        List.of(event.node(), event.start(), event.kind()),
                        later.getOrDefault(event, event),
                        (known, fresh) ->
                                fresh.during(EmptyNodes.laterOf(known, fresh).start(), fresh.end())));
        all.runs().stream()
                .filter(run -> run.endedByNodeFailure()
                        && run.end() != null
                        && !run.end().isBefore(period.from())
                        && !run.end().isAfter(period.until()))
                .forEach(run -> failed.put(run.key(), run));
    }

    public PeriodUsage build(Map<GpuState, Double> states, Duration recorded) {
        if (countedTwice >= 0.005 && !ledgers.isEmpty()) {
            note(
                    "sreport counts " + Ledger.hours(countedTwice)
                            + " GPU-hours more for resized jobs: within the hour of a resize, it counts the new size for the time before it too.");
        }
        if (lostWhileHeld >= 0.005 && !ledgers.isEmpty()) {
            note("sreport counts " + Ledger.hours(lostWhileHeld)
                    + " GPU-hours more as down: slurmdbd has nodes as drained while jobs still ran on them.");
        }
        Map<Ledger.By, Ledger> built = new EnumMap<>(Ledger.By.class);
        ledgers.forEach((by, ledger) -> built.put(by, ledger.build()));
        return new PeriodUsage(
                period,
                filter == Filter.NONE ? "" : wanted.filter().strip(),
                built,
                waits.build(),
                Optional.of(Downtime.of(
                                period,
                                events.values().stream()
                                        .filter(event -> event.kind() != NodeEvent.Kind.DRAINED
                                                || event.within(period).isPresent())
                                        .toList(),
                                failed.values()))
                        .filter(unused -> knowsEvents),
                states,
                recorded,
                List.copyOf(notes));
    }
}
