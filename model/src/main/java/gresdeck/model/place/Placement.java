package gresdeck.model.place;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.GpusByText;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * What Slurm would do with a request.
 *
 * @param reason why it waits, is refused or is unknown, where that lies in the request as a whole and not in the nodes; else empty
 * @param code the Reason that squeue would show while it waits
 * @param preempts the jobs that it would preempt in order to start
 */
public record Placement(
        Outcome outcome,
        String partition,
        List<Allocation> allocations,
        String reason,
        String code,
        List<Job> preempts) {
    /** Of several partitions, the one with the first outcome in this order decides. */
    public enum Outcome {
        STARTS,
        UNKNOWN,
        WAITS,
        REFUSED
    }

    /** Ends the reason of a job that Slurm queues although it can never run. */
    static final String NEVER_STARTS = " Slurm takes the job, but never starts it.";

    static Placement starts(String partition, List<Allocation> allocations) {
        return new Placement(Outcome.STARTS, partition, allocations, "", "", List.of());
    }

    static Placement waits(String partition, String code, String reason) {
        return new Placement(Outcome.WAITS, partition, List.of(), reason, code, List.of());
    }

    static Placement refused(String partition, String reason) {
        return new Placement(Outcome.REFUSED, partition, List.of(), reason, "", List.of());
    }

    static Placement unknown(String partition, String reason) {
        return new Placement(Outcome.UNKNOWN, partition, List.of(), reason, "", List.of());
    }

    Placement preempting(List<Job> jobs) {
        return new Placement(outcome, partition, allocations, reason, code, jobs);
    }

    public boolean starts() {
        return outcome == Outcome.STARTS;
    }

    /** Whether it waits only because the nodes are in use, reserved or out of service. */
    boolean lacksRoom() {
        return outcome == Outcome.WAITS && reason.isEmpty();
    }

    /** Such as "gpu[01-02] IDX 0-1". */
    public String where() {
        return GpusByText.places(allocations.stream()
                .collect(toMap(
                        Allocation::node, on -> List.copyOf(on.claims().keySet()), (a, b) -> a, LinkedHashMap::new)));
    }
}
