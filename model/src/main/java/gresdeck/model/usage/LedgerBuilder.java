package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Period;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;

/** Adds up the GPU-hours of a period window by window. It keeps only sums and the worst runs, so a million jobs take little memory. */
final class LedgerBuilder {
    private static final int WASTE_KEPT = 20;

    private static final class Sums {
        final double[] bars;
        Load load = Load.NONE;

        Sums(int count) {
            bars = new double[count];
        }
    }

    private final GpuCounts counts;
    private final Ledger.By by;
    private final List<Period> bars;
    private final long[] barStarts;
    private final Map<String, Sums> sums = new HashMap<>();
    private final Map<Run.Key, Ledger.Waste> waste = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();

    LedgerBuilder(Cluster cluster, Ledger.By by, Period period) {
        this.by = by;
        counts = new GpuCounts(cluster, notes::add);
        bars = period.bars();
        barStarts = bars.stream().mapToLong(bar -> bar.from().getEpochSecond()).toArray();
    }

    /** The windows do not overlap, and each run is clipped to its window, so nothing counts twice. */
    void add(List<Run> runs, Period window, Map<Run.Key, Map<String, Load>> loads) {
        Run.Key previous = null;
        for (Run run : runs) {
            long seconds = run.secondsWithin(window.from(), window.until());
            double gpus = seconds == 0 ? 0 : counts.total(run);
            if (gpus > 0) {
                // The sizes of a resized job follow each other, and share one load.
                Map<String, Load> byNode =
                        run.key().equals(previous) ? Map.of() : loads.getOrDefault(run.key(), Map.of());
                previous = run.key();
                Load load = Load.sum(byNode.values());
                split(run, gpus)
                        .forEach((key, count) -> add(
                                key,
                                run,
                                window,
                                count,
                                by == Ledger.By.NODE ? byNode.getOrDefault(key, Load.NONE) : load.times(count / gpus)));
                waste.merge(run.key(), new Ledger.Waste(run, load, gpus * seconds), Ledger.Waste::plus);
            }
        }
        Set<Ledger.Waste> worst = Set.copyOf(worst());
        waste.values()
                .removeIf(
                        one -> !requireNonNullElse(one.run().end(), Instant.MAX).isAfter(window.until())
                                && !(one.isWasteful() && worst.contains(one)));
    }

    private void add(String key, Run run, Period window, double gpus, Load load) {
        Sums sum = sums.computeIfAbsent(key, unused -> new Sums(barStarts.length));
        sum.load = sum.load.plus(load);
        long from = Math.max(run.start().getEpochSecond(), window.from().getEpochSecond());
        long until = from + run.secondsWithin(window.from(), window.until());
        int found = Arrays.binarySearch(barStarts, from);
        for (int bar = Math.max(0, found >= 0 ? found : -found - 2);
                bar < barStarts.length && barStarts[bar] < until;
                bar++) {
            sum.bars[bar] += gpus
                    * (Math.min(until, bar + 1 < barStarts.length ? barStarts[bar + 1] : until)
                            - Math.max(from, barStarts[bar]));
        }
    }

    private Map<String, Double> split(Run run, double gpus) {
        return switch (by) {
            case USER -> Map.of(run.user().isEmpty() ? "unknown" : run.user(), gpus);
            case ACCOUNT -> Map.of(run.account().isEmpty() ? "no account" : run.account(), gpus);
            case TYPE -> counts.byType(run);
            case NODE -> byNode(run.nodes(), gpus);
        };
    }

    private Map<String, Double> byNode(List<String> nodes, double gpus) {
        if (nodes.size() > 1) {
            notes.add("sacct does not say how a job's GPUs were spread, so they are split evenly among its nodes.");
        }
        return nodes.isEmpty()
                ? Map.of("unknown", gpus)
                : nodes.stream().collect(toMap(node -> node, node -> gpus / nodes.size(), Double::sum));
    }

    private List<Ledger.Waste> worst() {
        return waste.values().stream()
                .filter(Ledger.Waste::isWasteful)
                .sorted(Comparator.comparingDouble(one -> -one.idleHours()))
                .limit(WASTE_KEPT)
                .toList();
    }

    Ledger build() {
        return new Ledger(
                by,
                bars,
                sums.entrySet().stream()
                        .map(sum -> new Ledger.Row(
                                sum.getKey(),
                                DoubleStream.of(sum.getValue().bars).sum() / 3600,
                                sum.getValue().load,
                                DoubleStream.of(sum.getValue().bars)
                                        .map(seconds -> seconds / 3600)
                                        .boxed()
                                        .toList()))
                        .sorted(Comparator.comparingDouble((Ledger.Row row) -> -row.gpuHours())
                                .thenComparing(Ledger.Row::key))
                        .toList(),
                worst(),
                List.copyOf(notes));
    }
}
