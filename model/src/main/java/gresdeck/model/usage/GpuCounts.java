package gresdeck.model.usage;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;

/** How many GPUs a run held. The cluster as it is now gives the types and the shares of a GPU, where sacct does not. */
final class GpuCounts {
    static final String UNKNOWN_TYPE = "untyped";

    private final Cluster cluster;
    private final Consumer<String> notes;
    private final Map<String, String> typeByNode = new HashMap<>();

    GpuCounts(Cluster cluster, Consumer<String> notes) {
        this.cluster = cluster;
        this.notes = notes;
        cluster.nodes().stream()
                .filter(node -> node.types().size() == 1)
                .forEach(node -> typeByNode.put(node.name(), node.types().get(0)));
    }

    /** A MIG instance counts as one GPU of its type, as in Slurm. A shard or an MPS share counts as its part of a GPU. */
    double total(Run run) {
        long whole = run.count("gpu");
        return whole > 0 ? whole : shares(run, "shard") + shares(run, "mps");
    }

    Map<String, Double> byType(Run run) {
        Map<String, Double> byType = new HashMap<>();
        double rest = total(run);
        for (GresItem item : run.gres()) {
            if (item.isGpu() && item.type() != null && item.count() > 0) {
                byType.merge(item.type(), (double) item.count(), Double::sum);
                rest -= item.count();
            }
        }
        if (rest > 0) {
            Set<String> types = run.nodes().stream()
                    .map(node -> typeByNode.getOrDefault(node, UNKNOWN_TYPE))
                    .filter(type -> !byType.containsKey(type))
                    .collect(toSet());
            byType.merge(types.size() == 1 ? types.iterator().next() : UNKNOWN_TYPE, rest, Double::sum);
        }
        return byType;
    }

    private double shares(Run run, String kind) {
        if (run.count(kind) == 0) {
            return 0;
        }
        OptionalDouble perGpu = run.nodes().stream()
                .flatMap(name -> cluster.node(name).stream())
                .filter(node -> node.gres().gpuCount() > 0)
                .mapToDouble(node -> (double) GresItem.total(
                                node.gres().configured(), item -> item.name().equals(kind))
                        / node.gres().gpuCount())
                .filter(count -> count > 0)
                .average();
        if (perGpu.isEmpty()) {
            notes.accept("Some jobs held gres/" + kind
                    + " on nodes whose shares for each GPU are not known. They are not counted.");
        }
        return perGpu.isEmpty() ? 0 : run.count(kind) / perGpu.getAsDouble();
    }
}
