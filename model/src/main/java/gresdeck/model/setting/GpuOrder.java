package gresdeck.model.setting;

import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import java.util.List;

/**
 * A goal for some of one node's GPUs.
 *
 * @param gpus their IDX; empty for all
 * @param uuids the cards that were at those IDX when the order was recorded; empty for a new order
 */
public record GpuOrder(String node, List<Integer> gpus, List<String> uuids, GpuGoal goal) {
    public static GpuOrder of(String node, List<Integer> gpus, GpuGoal goal) {
        return new GpuOrder(node, gpus, List.of(), goal);
    }

    /** A recorded order follows its cards if they have moved to other IDX, and stays with its IDX if they were replaced. */
    public List<Integer> gpusIn(NodeScan scan) {
        List<Integer> moved = uuids.stream()
                .flatMap(uuid -> scan.slots().stream()
                        .filter(slot ->
                                slot.uuid().equals(uuid) || slot.cardUuid().equals(uuid))
                        .limit(1))
                .map(ResolvedGpu::index)
                .sorted()
                .toList();
        return !uuids.isEmpty() && moved.size() == uuids.size() ? moved : gpus;
    }
}
