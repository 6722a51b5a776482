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

    /** A recorded order follows its cards to whatever IDX they have now. It has no IDX for a card that Slurm does not offer. */
    public List<Integer> gpusIn(NodeScan scan) {
        return uuids.isEmpty()
                ? gpus
                : uuids.stream()
                        .flatMap(uuid -> scan.gpus().stream()
                                .filter(gpu -> gpu.uuid().equals(uuid)
                                        || gpu.cardUuid().equals(uuid))
                                .limit(1))
                        .map(ResolvedGpu::index)
                        .sorted()
                        .toList();
    }

    /** Whether the scan shows for certain that none of its cards is in the node. */
    public boolean isOrphanedIn(NodeScan scan) {
        return !uuids.isEmpty()
                && scan.problem().isEmpty()
                && scan.gpus().stream().allMatch(gpu -> gpu.card() != null)
                && gpusIn(scan).isEmpty()
                && uuids.stream().allMatch(uuid -> scan.card(uuid).isEmpty());
    }
}
