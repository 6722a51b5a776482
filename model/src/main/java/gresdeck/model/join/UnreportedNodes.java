package gresdeck.model.join;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.NaturalOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds nodes that have no record and appear only in jobs. GPUs that no job names are unknown. */
final class UnreportedNodes {
    private final Map<String, SortedMap<Integer, List<Gpu.Holder>>> holders = new TreeMap<>(NaturalOrder.NAMES);
    private final Map<String, Map<Integer, String>> types = new HashMap<>();

    void add(Job job, Allocation allocation) {
        SortedMap<Integer, List<Gpu.Holder>> onNode =
                holders.computeIfAbsent(allocation.node(), name -> new TreeMap<>());
        allocation
                .claims()
                .forEach((index, shares) ->
                        onNode.computeIfAbsent(index, i -> new ArrayList<>()).add(new Gpu.Holder(job, shares)));
        for (GresItem item : allocation.gres()) {
            String type = item.type();
            if (item.isGpu() && type != null) {
                Map<Integer, String> known = types.computeIfAbsent(allocation.node(), name -> new HashMap<>());
                item.listedIndices().forEach(index -> known.put(index, type));
            }
        }
    }

    List<Node> nodes() {
        List<Node> nodes = new ArrayList<>();
        holders.forEach((name, onNode) -> {
            int size = onNode.isEmpty() ? 0 : onNode.lastKey() + 1;
            Map<Integer, String> known = types.getOrDefault(name, Map.of());
            List<Gpu> gpus = IntStream.range(0, size)
                    .mapToObj(index -> gpu(index, known.get(index), onNode.getOrDefault(index, List.of())))
                    .toList();
            nodes.add(Node.unreported(name).withGpus(gpus));
        });
        return nodes;
    }

    private static Gpu gpu(int index, @Nullable String type, List<Gpu.Holder> claims) {
        long shares = claims.stream().mapToLong(Gpu.Holder::shares).sum();
        boolean whole = claims.stream().anyMatch(holder -> holder.shares() == 0);
        if (claims.isEmpty() || (whole && claims.size() > 1)) {
            String doubt =
                    claims.isEmpty() ? "The input has no record of this node." : "Several job records claim this GPU.";
            return new Gpu(index, type, Gpu.Use.UNKNOWN, List.of(), 0, 0, doubt, null);
        }
        boolean suspect = claims.stream().anyMatch(holder -> holder.job().evidence() == Job.Evidence.SUSPECT);
        String doubt = suspect ? "The job's record is unusual, and there is no node record to check it against." : null;
        return new Gpu(
                index, type, whole ? Gpu.Use.WHOLE : Gpu.Use.SHARED, List.copyOf(claims), 0, shares, doubt, null);
    }
}
