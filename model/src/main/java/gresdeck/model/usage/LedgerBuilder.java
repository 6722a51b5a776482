package gresdeck.model.usage;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;

/** Adds up a period window by window. It keeps only sums and the worst runs, so a million jobs take little memory. */
public final class LedgerBuilder {
    private static final int WASTE_KEPT = 20;
    private static final String UNKNOWN_TYPE = "untyped";

    private final Cluster cluster;
    private final Ledger.By by;
    private final Instant from;
    private final Instant until;
    private final Duration bar;
    private final Map<String, Ledger.Row> rows = new HashMap<>();
    private final Map<Instant, Map<String, Double>> bars = new TreeMap<>();
    private final Map<Run.Key, Ledger.Waste> waste = new HashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, String> typeByNode = new HashMap<>();

    /** The cluster as it is now gives the types and the shares of a GPU, where sacct does not. */
    public LedgerBuilder(Cluster cluster, Ledger.By by, Instant from, Instant until) {
        this.cluster = cluster;
        this.by = by;
        this.from = from;
        this.until = until;
        long hours = Duration.between(from, until).toHours();
        bar = hours <= 48
                ? Duration.ofHours(1)
                : hours <= 240 ? Duration.ofHours(6) : Duration.ofDays(1 + hours / 24 / 62);
        cluster.nodes().stream()
                .filter(node -> node.types().size() == 1)
                .forEach(node -> typeByNode.put(node.name(), node.types().get(0)));
    }

    public void note(String text) {
        notes.add(text);
    }

    /** The windows do not overlap, and each run is clipped to its window, so nothing counts twice. */
    public void add(List<Run> runs, Instant begin, Instant end, Map<Run.Key, Map<String, Load>> loads) {
        for (Run run : runs.stream()
                .filter(one -> !one.gres().isEmpty() && one.secondsWithin(begin, end) > 0)
                .toList()) {
            List<String> nodes = run.nodes();
            Map<String, Double> byType = gpusByType(run, nodes);
            double gpus = byType.values().stream().mapToDouble(count -> count).sum();
            Map<String, Load> byNode = loads.getOrDefault(run.key(), Map.of());
            Load load = byNode.values().stream().reduce(Load.NONE, Load::plus);
            (gpus > 0 ? split(run, nodes, byType, gpus) : Map.<String, Double>of()).forEach((key, count) -> {
                rows.merge(
                        key,
                        new Ledger.Row(
                                key,
                                count * run.secondsWithin(begin, end) / 3600,
                                by == Ledger.By.NODE ? byNode.getOrDefault(key, Load.NONE) : load.times(count / gpus)),
                        (sum, more) -> new Ledger.Row(
                                key,
                                sum.gpuHours() + more.gpuHours(),
                                sum.load().plus(more.load())));
                addToBars(run, begin, end, key, count);
            });
            if (load.covered() > 0) {
                waste.merge(
                        run.key(),
                        new Ledger.Waste(run, load),
                        (sum, more) -> new Ledger.Waste(run, sum.load().plus(load)));
            }
            if (run.end() == null
                    && cluster.context().jobsRead()
                    && cluster.job(run.id()).isEmpty()
                    && run.start().isBefore(cluster.readAt())) {
                note("sacct has running jobs that slurmctld does not show, and they count until now."
                        + " 'sacctmgr show runawayjobs' lists those that have in fact ended.");
            }
        }
        Set<Ledger.Waste> worst = Set.copyOf(worst());
        waste.values()
                .removeIf(
                        one -> !requireNonNullElse(one.run().end(), Instant.MAX).isAfter(end) && !worst.contains(one));
    }

    private void addToBars(Run run, Instant begin, Instant end, String key, double gpus) {
        Instant start = run.start().isAfter(begin) ? run.start() : begin;
        for (Instant at =
                        from.plus(bar.multipliedBy(Duration.between(from, start).toSeconds() / bar.toSeconds()));
                at.isBefore(end) && at.isBefore(requireNonNullElse(run.end(), end));
                at = at.plus(bar)) {
            long seconds = run.secondsWithin(
                    at.isAfter(begin) ? at : begin, at.plus(bar).isBefore(end) ? at.plus(bar) : end);
            bars.computeIfAbsent(at, time -> new HashMap<>()).merge(key, gpus * seconds / 3600, Double::sum);
        }
    }

    private Map<String, Double> split(Run run, List<String> nodes, Map<String, Double> byType, double gpus) {
        if (by == Ledger.By.NODE && nodes.size() > 1) {
            note("sacct does not say how a job's GPUs were spread, so they are split evenly among its nodes.");
        }
        return switch (by) {
            case USER -> Map.of(run.user().isEmpty() ? "unknown" : run.user(), gpus);
            case ACCOUNT -> Map.of(run.account().isEmpty() ? "no account" : run.account(), gpus);
            case TYPE -> byType;
            case NODE ->
                nodes.isEmpty()
                        ? Map.of("unknown", gpus)
                        : nodes.stream().collect(toMap(node -> node, node -> gpus / nodes.size(), Double::sum));
        };
    }

    /** A MIG instance counts as one GPU of its type, as in Slurm. A shard or an MPS share counts as its part of a GPU. */
    private Map<String, Double> gpusByType(Run run, List<String> nodes) {
        Map<String, Double> byType = new HashMap<>();
        run.gres().stream()
                .filter(item -> item.isGpu() && item.type() != null && item.count() > 0)
                .forEach(item -> byType.merge(requireNonNull(item.type()), (double) item.count(), Double::sum));
        double rest = run.count("gpu") > 0
                ? run.count("gpu")
                        - byType.values().stream().mapToDouble(count -> count).sum()
                : shares(run, nodes, "shard") + shares(run, nodes, "mps");
        if (rest > 0) {
            Set<String> types = nodes.stream()
                    .map(node -> typeByNode.getOrDefault(node, UNKNOWN_TYPE))
                    .filter(type -> !byType.containsKey(type))
                    .collect(toSet());
            byType.merge(types.size() == 1 ? types.iterator().next() : UNKNOWN_TYPE, rest, Double::sum);
        }
        return byType;
    }

    private double shares(Run run, List<String> nodes, String kind) {
        if (run.count(kind) == 0) {
            return 0;
        }
        OptionalDouble perGpu = nodes.stream()
                .flatMap(name -> cluster.node(name).stream())
                .filter(node -> node.gres().gpuCount() > 0)
                .mapToDouble(node -> (double) GresItem.total(
                                node.gres().configured(), item -> item.name().equals(kind))
                        / node.gres().gpuCount())
                .filter(count -> count > 0)
                .average();
        if (perGpu.isEmpty()) {
            note("Some jobs held gres/" + kind
                    + " on nodes whose shares for each GPU are not known. They are not counted.");
        }
        return perGpu.isEmpty() ? 0 : run.count(kind) / perGpu.getAsDouble();
    }

    private List<Ledger.Waste> worst() {
        return waste.values().stream()
                .filter(one -> one.load().used() < 0.5 * one.load().covered())
                .sorted(Comparator.comparingDouble(one -> -one.load().idleHours()))
                .limit(WASTE_KEPT)
                .toList();
    }

    public Ledger build(Map<GpuState, Double> states, Duration recorded) {
        for (Instant at = from; at.isBefore(until); at = at.plus(bar)) {
            bars.putIfAbsent(at, Map.of());
        }
        return new Ledger(
                from,
                until,
                by,
                rows.values().stream()
                        .sorted(Comparator.comparingDouble((Ledger.Row row) -> -row.gpuHours())
                                .thenComparing(Ledger.Row::key))
                        .toList(),
                bars,
                worst(),
                states,
                recorded,
                List.copyOf(notes));
    }
}
