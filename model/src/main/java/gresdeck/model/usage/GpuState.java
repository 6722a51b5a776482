package gresdeck.model.usage;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import java.util.EnumMap;
import java.util.Map;

/** Where a GPU's time goes.  */
public enum GpuState {
    HELD,
    FREE,
    /** Free, on a node with no CPU or memory left. */
    STRANDED,
    DRAINED,
    DOWN,
    /** Reserved for maintenance, in a closed partition, or not known. */
    OTHER;

    public static Map<GpuState, Long> count(Cluster cluster) {
        Map<GpuState, Long> counts = new EnumMap<>(GpuState.class);
        cluster.nodes().forEach(node -> node.gpus().forEach(gpu -> counts.merge(of(node, gpu), 1L, Long::sum)));
        return counts;
    }

    private static GpuState of(Node node, Gpu gpu) {
        if (gpu.use() == Gpu.Use.FREE) {
            boolean isFull = (node.allocatedCpus() > 0
                            && node.allocatedCpus() >= node.capacity().cpus())
                    || (node.allocatedMiB() > 0
                            && node.allocatedMiB() >= node.capacity().usableMiB());
            return isFull ? STRANDED : FREE;
        }
        return gpu.inUse() ? HELD : node.state().isDown() ? DOWN : node.state().isDrained() ? DRAINED : OTHER;
    }
}
