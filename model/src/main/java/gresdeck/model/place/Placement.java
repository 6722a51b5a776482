package gresdeck.model.place;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.text.GpusByText;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * What Slurm would do with a request.
 *
 * @param reason why it waits or is refused, where that lies in the request as a whole and not in the nodes; else empty
 */
public record Placement(Outcome outcome, String partition, List<Allocation> allocations, String reason) {
    public enum Outcome {
        STARTS,
        WAITS,
        REFUSED
    }

    public boolean starts() {
        return outcome == Outcome.STARTS;
    }

    /** Such as "gpu[01-02] IDX 0-1". */
    public String where() {
        return GpusByText.places(allocations.stream()
                .collect(toMap(
                        Allocation::node, on -> List.copyOf(on.claims().keySet()), (a, b) -> a, LinkedHashMap::new)));
    }
}
