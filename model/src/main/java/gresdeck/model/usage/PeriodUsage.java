package gresdeck.model.usage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;

/**
 * The account of a period.
 *
 * @param filter the filter that the jobs match; empty for all jobs
 * @param downtime of the whole cluster, whatever the filter. Empty if it is not known
 * @param states GPU-hours by state, for the {@code recorded} part of the period
 */
public record PeriodUsage(
        Period period,
        String filter,
        Map<Ledger.By, Ledger> ledgers,
        Map<Waits.By, Waits> waits,
        Optional<Downtime> downtime,
        Map<GpuState, Double> states,
        Duration recorded,
        List<String> notes) {
    /** A heading and a figure, with what the figure is a share of or rests on. */
    public record Figure(String name, String value, String remark) {}

    public Ledger ledger(Ledger.By by) {
        return requireNonNull(ledgers.get(by));
    }

    public Waits waits(Waits.By by) {
        return requireNonNull(waits.get(by));
    }

    public List<String> notesFor(Ledger.By by) {
        return Stream.concat(notes.stream(), ledger(by).notes().stream()).toList();
    }

    public Optional<Double> capacityHours() {
        return downtime.map(known -> known.capacityHours(period)).filter(hours -> hours > 0);
    }

    /** Capacity, held, used and lost GPU-hours. */
    public List<Figure> figures() {
        Ledger any = ledgers.values().iterator().next();
        DoubleFunction<String> ofCapacity = hours -> capacityHours()
                .map(all -> percent(hours / all) + " of capacity")
                .orElse("");
        Optional<Double> lost = downtime.map(known -> known.lostHours(period));
        String unknown = "not known";
        return List.of(
                new Figure(
                        "Capacity",
                        capacityHours().map(Ledger::hours).orElse(unknown),
                        filter.isEmpty() ? "GPU-hours" : "GPU-hours, whole cluster"),
                new Figure("Held", Ledger.hours(any.gpuHours()), ofCapacity.apply(any.gpuHours())),
                new Figure(
                        "Used",
                        any.load().usedHours().map(Ledger::hours).orElse(unknown),
                        any.load()
                                .share()
                                .map(share -> percent(share) + " load in "
                                        + Ledger.hours(any.load().covered() / 3600) + " measured")
                                .orElse("no load was measured")),
                new Figure(
                        "Lost",
                        lost.map(Ledger::hours).orElse(unknown),
                        filter.isEmpty() ? lost.map(ofCapacity::apply).orElse("") : "GPU-hours, whole cluster"));
    }

    public static List<Figure> figures(Waits waits) {
        Waits.Row all = waits.total();
        double split = all.hoursWithFreeGpus() + all.hoursWithoutFreeGpus();
        BiFunction<String, Double, Figure> part = (name, hours) -> waits.hasSplit()
                ? new Figure(name, Ledger.hours(hours), "job-hours" + (split > 0 ? ", " + percent(hours / split) : ""))
                : new Figure(name, "not known", "");
        return List.of(
                new Figure("Median wait", Waits.text(all.median()), Words.count(all.started(), "job") + " started"),
                new Figure(
                        "95th percentile",
                        Waits.text(all.p95()),
                        all.waiting() + " still waiting, " + all.cancelled() + " cancelled"),
                part.apply("Waited with GPUs free", all.hoursWithFreeGpus()),
                part.apply("Waited for lack of GPUs", all.hoursWithoutFreeGpus()));
    }

    public static String percent(double share) {
        return Math.round(100 * share) + " %";
    }

    /** Empty where nothing was recorded. */
    public String statesSentence() {
        return recorded.isZero()
                ? ""
                : "GPU-hours in the " + Times.span(recorded) + " that were recorded: "
                        + states.entrySet().stream()
                                .filter(state -> state.getValue() > 0)
                                .map(state -> Ledger.hours(state.getValue()) + " "
                                        + Words.lower(state.getKey().name()))
                                .collect(joining(", "))
                        + ".";
    }
}
