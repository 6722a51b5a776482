package gresdeck.model.gpu;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What was seen on one node.
 *
 * @param cards also those that Slurm is not configured with
 * @param sockets for each card's PCI address, Slurm's sockets that it is near. Empty unless the scan was thorough and
 *     Slurm's sockets are the hardware's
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

    /** If so, the vendor's tool shows and numbers only some of the cards. */
    public boolean hidesCards() {
        return slots.stream().anyMatch(slot -> slot.problem().equals(Slot.HIDDEN));
    }

    public Optional<MpsDaemon> daemonOf(Slot slot) {
        return daemons.stream().filter(daemon -> daemon.serves(slot)).findFirst();
    }

    /** The IDX that a daemon serves. */
    public List<Integer> gpusOf(MpsDaemon daemon) {
        return slots.stream().filter(daemon::serves).map(Slot::index).toList();
    }
}
