package gresdeck.model.join;

import static java.util.Objects.requireNonNullElse;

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

/** Makes what it can of nodes that only jobs mention: the GPUs that they name, and the rest unknown. */
final class UnreportedNodes {
    private final Map<String, SortedMap<Integer, List<Gpu.Holder>>> holders = new TreeMap<>(NaturalOrder.NAMES);
    private final Map<String, Map<Integer, String>> types = new HashMap<>();

    void enter(Job job, Allocation allocation) {
        SortedMap<Integer, List<Gpu.Holder>> onNode =
                holders.computeIfAbsent(allocation.node(), name -> new TreeMap<>());
        allocation
                .claims()
                .forEach((index, shares) ->
                        onNode.computeIfAbsent(index, i -> new ArrayList<>()).add(new Gpu.Holder(job, shares)));
        for (GresItem item : allocation.gres()) {
            String type = item.type();
            if (item.isGpu() && type != null) {
                requireNonNullElse(item.indices(), List.<Integer>of())
                        .forEach(index -> types.computeIfAbsent(allocation.node(), name -> new HashMap<>())
                                .put(index, type));
            }
        }
    }

    List<Node> nodes() {
        List<Node> nodes = new ArrayList<>();
        holders.forEach((name, onNode) -> {
            int size = onNode.isEmpty() ? 0 : onNode.lastKey() + 1;
            nodes.add(Node.unreported(name)
                    .withGpus(IntStream.range(0, size)
                            .mapToObj(index -> gpu(
                                    index,
                                    types.getOrDefault(name, Map.of()).get(index),
                                    onNode.getOrDefault(index, List.of())))
                            .toList()));
        });
        return nodes;
    }

    private static Gpu gpu(int index, @Nullable String type, List<Gpu.Holder> claims) {
        long shares = claims.stream().mapToLong(Gpu.Holder::shares).sum();
        boolean whole = claims.stream().anyMatch(holder -> holder.shares() == 0);
        if (claims.isEmpty() || (whole && claims.size() > 1)) {
            String doubt =
                    claims.isEmpty() ? "The input has no record of this node." : "Several job records claim this GPU.";
            return new Gpu(index, type, Gpu.Use.UNKNOWN, List.of(), 0, 0, doubt);
        }
        boolean suspect = claims.stream().anyMatch(holder -> holder.job().evidence() == Job.Evidence.SUSPECT);
        return new Gpu(
                index,
                type,
                whole ? Gpu.Use.WHOLE : Gpu.Use.SHARED,
                List.copyOf(claims),
                0,
                shares,
                suspect ? "The job's record is unusual, and there is no node record to check it against." : null);
    }
}
