package gresdeck.model.gpu;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What was seen on one node.
 *
 * @param cards also those that Slurm is not configured with
 * @param sockets for each card's PCI address, the sockets that it is near; filled only by a thorough scan
 * @param problem why the node could not be read; empty if it could
 */
public record NodeScan(
        String node,
        Instant at,
        List<Slot> slots,
        List<Card> cards,
        List<MpsDaemon> daemons,
        Map<String, List<Integer>> sockets,
        String problem) {
    public static NodeScan failed(String node, Instant at, String problem) {
        return new NodeScan(node, at, List.of(), List.of(), List.of(), Map.of(), problem);
    }

    public Slot slot(int index) {
        return index < slots.size()
                ? slots.get(index)
                : Slot.unresolved(index, List.of(), problem.isEmpty() ? "slurmd does not list this GPU." : problem);
    }

    public Optional<MpsDaemon> daemonOf(Slot slot) {
        return daemons.stream().filter(daemon -> daemon.serves(slot)).findFirst();
    }

    /** The IDX that a daemon serves. */
    public List<Integer> gpusOf(MpsDaemon daemon) {
        return slots.stream().filter(daemon::serves).map(Slot::index).toList();
    }
}
