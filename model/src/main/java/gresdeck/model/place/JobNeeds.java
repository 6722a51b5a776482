package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A request in one partition, with the defaults of the partition and the cluster filled in. */
final class JobNeeds {
    enum Memory {
        NONE,
        WHOLE_NODE,
        PER_NODE,
        PER_CPU,
        PER_GPU
    }

    final Request request;
    final Partition partition;
    /** One for each type. Where GPUs are counted in several ways, the others only fix how many nodes and tasks there are. */
    final List<Request.Demand> demands;

    final int minNodes;
    final int maxNodes;
    /** A range of nodes gets as many as there are, unless a total of GPUs says when it has enough. */
    final boolean takesMaxNodes;
    /** 0 for one on each node. */
    final int tasks;

    /** 0 where it is open. */
    final int tasksPerNode;

    final int cpusPerTask;
    final int cpusPerGpu;
    /** The CPUs that must be free on a GPU's socket for it to count as near. */
    final int minCpusNearGpu;

    final Memory memory;
    final long memoryMiB;
    final boolean exclusive;
    final boolean leastLoaded;
    final boolean bindsTasks;
    final boolean leastLoadedGpu;
    boolean sharesOverSeveralGpus;
    /** Slurm first looks for GPUs beside free cores, and takes others only if that fails. */
    boolean requiresNearCores = true;

    final SlurmVersion version;
    final Optional<Duration> time;
    /** The reservation that keeps the job off each node. */
    final Map<String, String> reserved = new HashMap<>();

    JobNeeds(Request request, Partition partition, Pool pool) {
        this.request = request;
        this.partition = partition;
        RunningConfig config = pool.cluster.config();
        version = config.versionOrNewest();
        String parameters = Words.lower(config.get("SelectTypeParameters"));
        exclusive = request.exclusive
                || partition.isExclusive()
                || config.get("SelectType").contains("linear");
        leastLoaded = partition.setting("LLN").equals("YES") || parameters.contains("cr_lln");
        leastLoadedGpu = parameters.contains("ll_shared_gres");
        sharesOverSeveralGpus = parameters.contains("multiple_sharing_gres_pj");
        time = request.time
                .or(() -> Request.duration(partition.setting("DefaultTime")))
                .or(() -> Request.duration(partition.setting("MaxTime")));

        long total = request.gpus(Request.Per.JOB);
        long perNode = request.gpus(Request.Per.NODE);
        long perTask = request.gpus(Request.Per.TASK);
        demands = request.demands.stream()
                .filter(demand -> switch (demand.per()) {
                    case JOB -> perNode + perTask + request.gpus(Request.Per.SOCKET) == 0;
                    case TASK -> perNode == 0;
                    case NODE, SOCKET -> true;
                })
                .toList();
        bindsTasks = perTask > 0 && perNode == 0;
        tasks = Math.max(request.tasks, perTask > 0 ? (int) (total / perTask) : 0);
        tasksPerNode = perTask > 0 && perNode > 0 ? (int) (perNode / perTask) : request.tasksPerNode;
        int nodesByGpus = perNode > 0 ? (int) (total / perNode) : 0;
        int nodesByTasks = tasksPerNode > 0 && request.minNodes == 0 ? (tasks + tasksPerNode - 1) / tasksPerNode : 0;
        int asked = Math.max(request.minNodes, Math.max(nodesByGpus, nodesByTasks));
        int listed = asked > 0 && version.atLeast(23, 2) ? 0 : request.required.size();
        int min = Math.max(1, Math.max(asked, Math.max(listed, request.constraint.quotaNodes())));
        int max = nodesByGpus > 0 ? nodesByGpus : total > 0 && version.atLeast(23, 2) ? (int) total : Integer.MAX_VALUE;
        // There are never more nodes than tasks.
        minNodes = Math.min(tasks > 0 ? tasks : Integer.MAX_VALUE, min);
        maxNodes = Math.min(
                tasks > 0 ? tasks : Integer.MAX_VALUE,
                Math.max(minNodes, request.maxNodes > 0 ? request.maxNodes : max));
        takesMaxNodes = request.maxNodes > minNodes && total == 0 && !bindsTasks;

        boolean wantsGpus = demands.stream().anyMatch(Request.Demand::isGpu);
        cpusPerTask = Math.max(1, request.cpusPerTask);
        cpusPerGpu = !wantsGpus
                ? 0
                : request.cpusPerGpu > 0 || request.cpusPerTask > 0
                        ? request.cpusPerGpu
                        : (int) jobDefault("DefCpuPerGPU", config);
        minCpusNearGpu =
                cpusPerGpu > 0 || !bindsTasks || !version.atLeast(23, 2) ? cpusPerGpu : (int) (cpusPerTask / perTask);
        long perGpu = !wantsGpus
                ? 0
                : request.memoryPerGpu.orElse(
                        request.memoryPerCpu.isPresent() || request.memoryPerNode.isPresent()
                                ? 0
                                : jobDefault("DefMemPerGPU", config));
        boolean partitionHasDefault =
                number(partition.setting("DefMemPerCPU")) + number(partition.setting("DefMemPerNode")) > 0;
        ToLongFunction<String> byDefault =
                key -> number(partitionHasDefault ? partition.setting(key) : config.get(key));
        long perCpu = request.memoryPerCpu.orElse(
                request.memoryPerNode.isPresent() ? 0 : byDefault.applyAsLong("DefMemPerCPU"));
        memoryMiB = perGpu > 0
                ? perGpu
                : perCpu > 0 ? perCpu : request.memoryPerNode.orElse(byDefault.applyAsLong("DefMemPerNode"));
        memory = !parameters.isEmpty() && !parameters.contains("memory")
                ? Memory.NONE
                : perGpu > 0
                        ? Memory.PER_GPU
                        : perCpu > 0 ? Memory.PER_CPU : memoryMiB > 0 ? Memory.PER_NODE : Memory.WHOLE_NODE;
        findReservations(pool.cluster, pool.now);
    }

    /** Turns these into the needs that Slurm tests when the job is submitted, where reservations and single GPUs' shares play no part. */
    void relaxToSubmitCheck() {
        reserved.clear();
        sharesOverSeveralGpus = true;
    }

    /** Without a word on tasks, there is one for each socket that the job asks for. */
    int minTasksPerNode() {
        return Math.max(1, tasksPerNode > 0 || tasks > 0 ? tasksPerNode : request.socketsPerNode);
    }

    private long jobDefault(String key, RunningConfig config) {
        return Stream.of(partition.setting("JobDefaults"), config.get("JobDefaults"))
                .flatMap(list -> Words.items(list).stream())
                .filter(item -> Words.lower(item).startsWith(Words.lower(key) + "="))
                .mapToLong(item -> number(item.substring(key.length() + 1)))
                .findFirst()
                .orElse(0);
    }

    static long number(String text) {
        return GresText.count(text).orElse(0);
    }

    private void findReservations(Cluster cluster, Instant now) {
        for (Reservation reservation : cluster.context().reservations()) {
            Instant start = requireNonNullElse(reservation.start(), now);
            boolean overlaps = (reservation.end() == null || reservation.end().isAfter(now))
                    && time.map(limit -> now.plus(limit).isAfter(start)).orElse(true);
            if (reservation.name().equals(request.get("reservation"))) {
                Set<String> inside = start.isAfter(now) ? Set.of() : Set.copyOf(reservation.nodes());
                cluster.nodes().stream()
                        .filter(node -> !inside.contains(node.name()))
                        .forEach(node -> reserved.put(
                                node.name(),
                                start.isAfter(now) ? "its reservation has not begun" : "outside the reservation"));
            } else if (overlaps && !reservation.settings().containsKey("CoreIDs")) {
                reservation
                        .nodes()
                        .forEach(node -> reserved.putIfAbsent(
                                node,
                                "reserved by " + Words.printable(reservation.name())
                                        + (start.isAfter(now)
                                                ? " from " + Times.clock(start, now) + ", within the job's time limit"
                                                : "")));
            }
        }
    }

    /** The CPUs that the whole job needs at the least, apart from what its GPUs bring with them. */
    long totalCpus() {
        return (long) (tasks > 0 ? tasks : minNodes * Math.max(1, tasksPerNode)) * cpusPerTask;
    }
}
