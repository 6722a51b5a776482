package gresdeck.app.console;

import gresdeck.connectors.store.StoredJson;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Downtime;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.NodeEvent;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.Run;
import gresdeck.model.usage.Waits;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The account of a period as JSON, for the command line and the window's export. */
public final class UsageJson {
    private record Hours(
            String since,
            String until,
            String by,
            String filter,
            List<HoursRow> rows,
            @Nullable Double capacityGpuHours,
            @Nullable Double lostGpuHours,
            @Nullable Double plannedDownGpuHours,
            List<Outage> outages,
            Map<String, Double> recordedGpuHours,
            double recordedHours,
            List<Waste> waste,
            List<String> notes) {}

    private record HoursRow(
            String key, double gpuHours, @Nullable Double usedGpuHours, double measuredGpuHours) {}

    private record Waste(
            String job,
            String user,
            String nodes,
            boolean running,
            double measuredGpuHours,
            double idleGpuHours,
            double estimatedIdleGpuHours) {}

    private record Outage(
            String node,
            String kind,
            String start,
            @Nullable String end,
            String reason,
            String user,
            double gpuHours,
            List<String> endedJobs) {}

    private record WaitsJson(
            String since,
            String until,
            String by,
            String filter,
            List<WaitsRow> rows,
            WaitsRow total,
            List<String> notes) {}

    private record WaitsRow(
            String key,
            long jobs,
            @Nullable Long medianSeconds,
            @Nullable Long p95Seconds,
            long stillWaiting,
            long cancelled,
            @Nullable Long longestUnstartedSeconds,
            double waitedHours,
            @Nullable Double hoursWithFreeGpus,
            @Nullable Double hoursWithoutFreeGpus) {}

    private UsageJson() {}

    public static String of(PeriodUsage usage, Ledger.By by) {
        Ledger ledger = usage.ledger(by);
        Map<String, Double> states = new LinkedHashMap<>();
        usage.states().forEach((state, hours) -> states.put(Words.lower(state.name()), hours));
        return StoredJson.MAPPER.writeValueAsString(new Hours(
                usage.period().from().toString(),
                usage.period().until().toString(),
                Words.lower(by.name()),
                usage.filter(),
                ledger.rows().stream()
                        .map(row -> new HoursRow(
                                row.key(),
                                row.gpuHours(),
                                row.load().usedHours().orElse(null),
                                row.load().covered() / 3600))
                        .toList(),
                usage.capacityHours().orElse(null),
                usage.downtime().map(known -> known.lostHours(usage.period())).orElse(null),
                usage.downtime()
                        .map(known -> known.hours(NodeEvent.Kind.PLANNED))
                        .orElse(null),
                usage.downtime().map(Downtime::outages).orElse(List.of()).stream()
                        .map(UsageJson::outage)
                        .toList(),
                states,
                usage.recorded().toSeconds() / 3600.0,
                ledger.waste().stream()
                        .map(one -> new Waste(
                                one.run().label(),
                                one.run().user(),
                                one.run().nodeList(),
                                one.run().end() == null,
                                one.load().covered() / 3600,
                                one.load().idleHours(),
                                one.idleHours()))
                        .toList(),
                usage.notesFor(by)));
    }

    private static Outage outage(Downtime.Outage outage) {
        NodeEvent event = outage.event();
        return new Outage(
                event.node(),
                Words.lower(event.kind().name()),
                event.start().toString(),
                event.end() == null ? null : event.end().toString(),
                event.reason(),
                event.user(),
                outage.gpuHours(),
                outage.failures().stream().map(Run::label).toList());
    }

    public static String of(PeriodUsage usage, Waits.By by) {
        Waits waits = usage.waits(by);
        Function<Waits.Row, WaitsRow> json = row -> new WaitsRow(
                row.key(),
                row.started(),
                seconds(row.median()),
                seconds(row.p95()),
                row.waiting(),
                row.cancelled(),
                seconds(row.longestUnstarted()),
                row.hours(),
                waits.hasSplit() ? row.hoursWithFreeGpus() : null,
                waits.hasSplit() ? row.hoursWithoutFreeGpus() : null);
        return StoredJson.MAPPER.writeValueAsString(new WaitsJson(
                usage.period().from().toString(),
                usage.period().until().toString(),
                Words.lower(by.name()),
                usage.filter(),
                waits.rows().stream().map(json).toList(),
                json.apply(waits.total()),
                Stream.concat(
                                usage.notes().stream(),
                                Stream.of(Waits.SPLIT_ADVICE).filter(unused -> waits.hasSplit()))
                        .toList()));
    }

    private static @Nullable Long seconds(Optional<Duration> wait) {
        return wait.map(Duration::toSeconds).orElse(null);
    }
}
