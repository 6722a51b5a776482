package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A placement with its reasons.
 *
 * @param unusable the GPUs that Slurm would give the job, though they are known not to work
 * @param passedOver the deciding constraint on each node that cannot take the job, folded by hostlist
 * @param change the smallest change found that would let it start now; empty if there is none
 * @param start when time limits and reservations make room for it
 * @param leftOut the parts of the request that are not modelled
 * @param notes what the prediction leaves out
 */
public record Forecast(
        Placement placement,
        List<Unusable> unusable,
        List<PassedOver> passedOver,
        String change,
        Optional<Instant> start,
        List<String> leftOut,
        List<String> notes) {

    public record Unusable(String node, int index, Obstacle obstacle) {}

    public static Forecast of(Pool pool, Request request) {
        Placement placement = Allocator.place(pool, request);
        boolean lookedAtNodes = SubmitCheck.of(pool, request).isEmpty();
        List<String> leftOut = lookedAtNodes ? request.unmodelled() : List.of();
        boolean waitsForResources = placement.outcome() == Placement.Outcome.WAITS
                && placement.reason().isEmpty();
        return new Forecast(
                placement,
                unusable(pool, placement),
                lookedAtNodes ? PassedOver.find(pool, request, placement) : List.of(),
                placement.starts() || !lookedAtNodes ? "" : SmallestChange.find(pool, request),
                waitsForResources ? StartEstimate.of(pool, request) : Optional.empty(),
                leftOut,
                notes(pool, request, placement, leftOut));
    }

    private static List<Unusable> unusable(Pool pool, Placement placement) {
        List<Unusable> unusable = new ArrayList<>();
        for (Allocation on : placement.allocations()) {
            List<Gpu> gpus = pool.gpusOf(on);
            for (int index : on.claims().keySet()) {
                gpus.get(index)
                        .cardObstacle()
                        .ifPresent(obstacle -> unusable.add(new Unusable(on.node(), index, obstacle)));
            }
        }
        return unusable;
    }

    private static List<String> notes(Pool pool, Request request, Placement placement, List<String> leftOut) {
        List<String> notes = new ArrayList<>();
        RunningConfig config = pool.cluster.config();
        if (!leftOut.isEmpty()) {
            notes.add("Not modelled, though it bears on placement: " + String.join(", ", leftOut) + ".");
        }
        if (placement.outcome() == Placement.Outcome.REFUSED) {
            return notes;
        }
        if (!request.get("reservation").isEmpty()) {
            notes.add("Whether the user may use the reservation is not checked.");
        }
        pool.cluster.context().reservations().stream()
                .filter(reservation -> reservation.settings().containsKey("CoreIDs")
                        && (reservation.end() == null || reservation.end().isAfter(pool.now)))
                .forEach(reservation -> notes.add("The reservation " + Words.printable(reservation.name())
                        + " holds single cores of " + Words.shortened(Hostlist.fold(reservation.nodes()), 60)
                        + ", which are counted as free."));
        long queued = pool.cluster.jobs().stream()
                .filter(job -> job.isPending()
                        && job.reason().matches("Resources|Priority")
                        && job.namesPartition(placement.partition()))
                .count();
        if (queued > 0) {
            notes.add("The partition has " + Words.count(queued, "waiting job")
                    + ". Priority and backfill decide who goes first, and are not predicted.");
        }
        if (config.enforcesLimits()) {
            notes.add("QOS and account limits are enforced here, and are not predicted.");
        }
        if (config.get("TopologyPlugin").matches(".*(tree|block|torus|ring).*")) {
            notes.add("The topology plugin also has a say in the nodes, and is not modelled.");
        }
        if (config.get("PreemptType").matches(".*(qos|prio).*")) {
            notes.add("Preemption may start it sooner, and is not modelled.");
        }
        if (!config.get("JobSubmitPlugins").isEmpty()) {
            notes.add("A job_submit plugin may change or refuse the request.");
        }
        for (Partition partition : pool.cluster.context().partitions()) {
            List<String> limits =
                    partition.name().equals(placement.partition()) ? unmodelledLimits(partition) : List.of();
            if (!limits.isEmpty()) {
                notes.add("The partition's " + String.join(", ", limits) + " is not modelled.");
            }
        }
        if (pool.cluster.context().partitions().isEmpty() || !config.isKnown()) {
            notes.add("The partitions' and the cluster's settings are not known, so no defaults were applied.");
        }
        return notes;
    }

    private static List<String> unmodelledLimits(Partition partition) {
        return Stream.of("MaxMemPerCPU", "MaxMemPerNode", "MaxCPUsPerNode", "MinNodes", "OverSubscribe")
                .filter(key -> key.equals("OverSubscribe")
                        ? partition.setting(key).matches("(FORCE|YES).*")
                        : JobNeeds.number(partition.setting(key)) > (key.equals("MinNodes") ? 1 : 0))
                .toList();
    }

    /** One line, such as "Starts on gpu01 IDX 2-3." */
    public String headline(Instant now) {
        return describeOutcome(now) + (leftOut.isEmpty() ? "" : " That leaves out " + String.join(", ", leftOut) + ".");
    }

    private String faults() {
        GpusByText faults = new GpusByText();
        unusable.forEach(gpu -> faults.add(
                gpu.node(), List.of(gpu.index()), gpu.obstacle().kind().label() + "."));
        return String.join(" ", faults.sentences());
    }

    private String describeOutcome(Instant now) {
        return switch (placement.outcome()) {
            case STARTS ->
                "Starts on " + placement.where() + (unusable.isEmpty() ? "." : ", but is likely to fail. " + faults());
            case REFUSED -> "Refused. " + placement.reason();
            case WAITS ->
                !placement.reason().isEmpty()
                        ? "Waits. " + placement.reason()
                        : start.map(time ->
                                        "Waits. Going by time limits, there is room by " + Times.clock(time, now) + ".")
                                .orElse("Waits, and the running jobs' time limits do not say for how long.");
        };
    }
}
