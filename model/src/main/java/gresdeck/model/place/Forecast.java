package gresdeck.model.place;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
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
    public record PassedOver(List<String> nodes, String reason) {
        public String sentence() {
            return Words.shortened(Hostlist.fold(nodes), 200) + ": " + reason;
        }
    }

    public record Unusable(String node, int index, Obstacle obstacle) {}

    public static Forecast of(Pool pool, Request request) {
        Placement placement = Allocator.place(pool, request);
        boolean lookedAtNodes = Refusals.of(pool, request).isEmpty();
        List<String> leftOut = lookedAtNodes ? request.unmodelled() : List.of();
        boolean waitsForRoom = placement.outcome() == Placement.Outcome.WAITS
                && placement.reason().isEmpty();
        return new Forecast(
                placement,
                unusable(pool, placement),
                lookedAtNodes ? passedOver(pool, request, placement) : List.of(),
                placement.starts() || !lookedAtNodes ? "" : SmallestChange.find(pool, request),
                waitsForRoom ? StartEstimate.of(pool, request) : Optional.empty(),
                leftOut,
                notes(pool, request, placement, leftOut));
    }

    private static List<Unusable> unusable(Pool pool, Placement placement) {
        List<Unusable> unusable = new ArrayList<>();
        for (Allocation on : placement.allocations()) {
            List<Gpu> gpus = pool.cluster.node(on.node()).orElseThrow().gpus();
            for (int index : on.claims().keySet()) {
                gpus.get(index)
                        .cardObstacle()
                        .ifPresent(obstacle -> unusable.add(new Unusable(on.node(), index, obstacle)));
            }
        }
        return unusable;
    }

    private static List<PassedOver> passedOver(Pool pool, Request request, Placement placement) {
        List<Needs> tried = Allocator.needs(pool, request);
        if (placement.starts()) {
            return passedOver(
                    pool,
                    tried.stream()
                            .filter(one -> one.partition.name().equals(placement.partition())
                                    && !NodeChoice.choose(pool, one).isEmpty())
                            .findFirst()
                            .orElseThrow(),
                    placement);
        }
        boolean severalPartitions = Words.items(request.get("partition")).size() > 1;
        return tried.stream()
                .flatMap(needs -> passedOver(pool, needs, placement).stream()
                        .map(passed -> severalPartitions
                                ? new PassedOver(
                                        passed.nodes(), "in " + needs.partition.name() + ", " + passed.reason())
                                : passed))
                .distinct()
                .toList();
    }

    private static List<PassedOver> passedOver(Pool pool, Needs needs, Placement placement) {
        Request request = needs.request;
        NodeChoice.choose(pool, needs); // Settles whether GPUs had to be beside free cores.
        Set<String> taken =
                placement.allocations().stream().map(Allocation::node).collect(toSet());
        long worstWeight = taken.stream()
                .mapToLong(name -> pool.cluster.node(name).orElseThrow().weight())
                .max()
                .orElse(0);
        Map<String, List<String>> nodes = new LinkedHashMap<>();
        // While a node that the job must have is not to be had, the others do not matter.
        boolean lacksRequired = !placement.starts()
                && request.required.stream()
                        .map(pool.positions::get)
                        .anyMatch(position -> Offer.of(pool.rooms[position], needs, null) == null);
        for (int position : IntStream.of(pool.members(needs.partition.name()))
                .filter(one -> !lacksRequired || request.required.contains(pool.rooms[one].node.name()))
                .toArray()) {
            Room room = pool.rooms[position];
            Consumer<String> why = reason ->
                    nodes.computeIfAbsent(reason, key -> new ArrayList<>()).add(room.node.name());
            Offer offer = taken.contains(room.node.name()) ? null : Offer.of(room, needs, why);
            if (offer != null) {
                why.accept(
                        placement.starts()
                                ? "would do, but " + lessFit(room, needs, worstWeight)
                                : tooLittle(offer, needs));
            }
        }
        return nodes.entrySet().stream()
                .map(entry -> new PassedOver(entry.getValue(), entry.getKey()))
                .toList();
    }

    private static String lessFit(Room room, Needs needs, long worstWeight) {
        if (!needs.request.required.isEmpty() && !needs.request.required.contains(room.node.name())) {
            return "is not in --nodelist";
        }
        if (room.asleep) {
            return "would have to boot";
        }
        if (room.node.weight() > worstWeight) {
            return "its weight is " + room.node.weight() + " against " + worstWeight;
        }
        return needs.leastLoaded
                ? "is not the least loaded"
                : "is not the best fit, with " + Words.count(room.freeCpus(), "CPU") + " free";
    }

    private static String tooLittle(Offer offer, Needs needs) {
        long total = needs.request.gpus(Request.Per.JOB);
        List<Constraint.Quota> quotas = needs.request.constraint.quotas;
        if (!quotas.isEmpty()) {
            return quotas.stream()
                    .filter(quota -> quota.test().test(offer.room().node.activeFeatures()))
                    .findFirst()
                    .map(quota -> "would do for the " + Words.count(quota.nodes(), "node") + " with "
                            + Words.printable(quota.text()))
                    .orElse("has room, but none of the features that --constraint counts");
        }
        return total > 0
                ? "could give " + LongStream.of(offer.gpus()).sum() + " of the " + Words.count(total, "GPU")
                : needs.tasks > offer.tasks()
                        ? "could run " + offer.tasks() + " of the " + Words.count(needs.tasks, "task")
                        : needs.minNodes > 1
                                ? "would do as one of the " + needs.minNodes + " nodes"
                                : "has room, so it is not the cause";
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
                        && Words.items(job.partition()).contains(placement.partition()))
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
        pool.cluster.context().partitions().stream()
                .filter(partition -> partition.name().equals(placement.partition()))
                .forEach(partition -> {
                    List<String> limits = Stream.of("MaxMemPerCPU", "MaxMemPerNode", "MaxCPUsPerNode", "MinNodes")
                            .filter(key -> Needs.number(partition.setting(key)) > (key.equals("MinNodes") ? 1 : 0))
                            .collect(toCollection(ArrayList::new));
                    if (partition.setting("OverSubscribe").matches("(FORCE|YES).*")) {
                        limits.add("OverSubscribe");
                    }
                    if (!limits.isEmpty()) {
                        notes.add("The partition's " + String.join(", ", limits) + " is not modelled.");
                    }
                });
        if (pool.cluster.context().partitions().isEmpty() || !config.isKnown()) {
            notes.add("The partitions' and the cluster's settings are not known, so no defaults were applied.");
        }
        return notes;
    }

    /** One line, such as "Starts on gpu01 IDX 2-3." */
    public String headline(Instant now) {
        return verdict(now) + (leftOut.isEmpty() ? "" : " That leaves out " + String.join(", ", leftOut) + ".");
    }

    private String faults() {
        GpusByText faults = new GpusByText();
        unusable.forEach(gpu -> faults.add(
                gpu.node(), List.of(gpu.index()), gpu.obstacle().kind().label() + "."));
        return String.join(" ", faults.sentences());
    }

    private String verdict(Instant now) {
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
