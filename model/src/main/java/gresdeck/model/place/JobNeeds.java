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

    private static final String OUTSIDE_RESERVATION = "outside the reservation";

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
    final boolean excludesOtherUsers;
    final boolean keepsBlocks;
    final boolean leastLoaded;
    final boolean bindsTasks;
    final boolean leastLoadedGpu;
    boolean sharesOverSeveralGpus;
    boolean isAtSubmission;
    /** Slurm first looks for GPUs beside free cores, and takes others only if that fails. */
    boolean requiresNearCores = true;

    final SlurmVersion version;
    final Optional<Duration> time;
    final int minCpus;
    /** 0 for no limit, as are the next three. */
    final int maxCpusPerNode;

    final int maxCpusPerSocket;
    final long maxMiBPerNode;
    final int maxSwitches;
    final Duration switchWait;

    /** The reservation that keeps the job off each node. */
    final Map<String, String> reserved = new HashMap<>();

    private final long nodeLimit;

    JobNeeds(Request request, Partition partition, Pool pool) {
        this(request, partition, pool, Integer.MAX_VALUE);
    }

    JobNeeds(Request request, Partition partition, Pool pool, long nodeLimit) {
        this.nodeLimit = nodeLimit;
        this.request = request;
        this.partition = partition;
        RunningConfig config = pool.cluster.config();
        version = config.versionOrNewest();
        String parameters = Words.lower(config.get("SelectTypeParameters"));
        exclusive = request.exclusive
                || partition.isExclusive()
                || config.get("SelectType").contains("linear");
        leastLoaded = partition.setting("LLN").equals("YES") || parameters.contains("cr_lln");
        excludesOtherUsers = request.get("exclusive").equals("user");
        keepsBlocks = request.get("exclusive").equals("topo");
        leastLoadedGpu = parameters.contains("ll_shared_gres");
        sharesOverSeveralGpus = parameters.contains("multiple_sharing_gres_pj");
        time = request.has("time")
                ? request.time
                : request.time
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
        int min = Math.max(
                asked > 0 ? 1 : Math.max(1, (int) number(partition.setting("MinNodes"))),
                Math.max(asked, Math.max(listed, request.constraint.quotaNodes())));
        int max = nodesByGpus > 0 ? nodesByGpus : total > 0 && version.atLeast(23, 2) ? (int) total : Integer.MAX_VALUE;
        // There are never more nodes than tasks.
        minNodes = Math.min(tasks > 0 ? tasks : Integer.MAX_VALUE, min);
        long partitionMax = number(partition.setting("MaxNodes"));
        maxNodes = Math.min(tasks > 0 ? tasks : Integer.MAX_VALUE, Math.max(minNodes, (int) Math.min(
                Math.min(nodeLimit, partitionMax > 0 ? partitionMax : Integer.MAX_VALUE),
                request.maxNodes > 0 ? request.maxNodes : max)));
        takesMaxNodes = request.maxNodes > minNodes
                && total == 0
                && !bindsTasks
                && !request.has("use-min-nodes")
                && request.constraint.quotas.isEmpty();

        boolean wantsGpus = demands.stream().anyMatch(Request.Demand::isGpu);
        boolean partitionHasMax =
                number(partition.setting("MaxMemPerCPU")) + number(partition.setting("MaxMemPerNode")) > 0;
        ToLongFunction<String> maximum = key -> number(partitionHasMax ? partition.setting(key) : config.get(key));
        long maxPerCpu = maximum.applyAsLong("MaxMemPerCPU");
        maxMiBPerNode = maximum.applyAsLong("MaxMemPerNode");
        // Slurm adds CPUs until the memory is within MaxMemPerCPU.
        int factor = maxPerCpu == 0 ? 1 : (int) Math.max(1, divideUp(request.memoryPerCpu.orElse(0), maxPerCpu));
        minCpus = (int)
                Math.max(request.minCpus, maxPerCpu == 0 ? 0 : divideUp(request.memoryPerNode.orElse(0), maxPerCpu));
        cpusPerTask = Math.max(1, request.cpusPerTask) * factor;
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
        long perCpu = divideUp(
                request.memoryPerCpu.orElse(
                        request.memoryPerNode.isPresent() ? 0 : byDefault.applyAsLong("DefMemPerCPU")),
                factor);
        memoryMiB = perGpu > 0
                ? perGpu
                : perCpu > 0 ? perCpu : request.memoryPerNode.orElse(byDefault.applyAsLong("DefMemPerNode"));
        memory = !parameters.isEmpty() && !parameters.contains("memory")
                ? Memory.NONE
                : perGpu > 0
                        ? Memory.PER_GPU
                        : perCpu > 0 ? Memory.PER_CPU : memoryMiB > 0 ? Memory.PER_NODE : Memory.WHOLE_NODE;
        maxCpusPerNode = (int) number(partition.setting("MaxCPUsPerNode"));
        maxCpusPerSocket = (int) number(partition.setting("MaxCPUsPerSocket"));
        switchWait = switchWait(request, config);
        maxSwitches =
                switchWait.isZero() ? 0 : (int) number(request.get("switches").split("@", 2)[0]);
        findReservations(pool.cluster, pool.now);
    }

    private static long divideUp(long amount, long part) {
        return (amount + part - 1) / part;
    }

    /** A job waits for its switches no longer than max_switch_wait, which is five minutes unless it is set. */
    private static Duration switchWait(Request request, RunningConfig config) {
        Duration most =
                Duration.ofSeconds(config.schedulerParameter("max_switch_wait").orElse(300));
        String[] parts = request.get("switches").split("@", 2);
        return Optional.of(parts)
                .filter(both -> both.length > 1)
                .flatMap(both -> Times.limit(both[1]))
                .filter(asked -> asked.compareTo(most) < 0)
                .orElse(most);
    }

    long leastMiBPerNode() {
        long cpus = Math.max(minCpus, (long) cpusPerTask * Math.max(minTasksPerNode(), tasks / Math.max(1, maxNodes)));
        return memory == Memory.PER_CPU
                ? memoryMiB * cpus
                : memory == Memory.PER_GPU ? 0 : request.memoryPerNode.orElse(0);
    }

    /** Where Slurm does not hand out memory, it still compares the plain value of these two options with the node's. */
    long askedMiBPerNode() {
        return request.memoryPerNode.orElse(request.memoryPerCpu.orElse(0));
    }

    /** The needs that Slurm tests when the job is submitted, where others' reservations and single GPUs' shares play no part. */
    JobNeeds atSubmission(Pool pool) {
        JobNeeds relaxed = new JobNeeds(request, partition, pool, nodeLimit);
        boolean mayLeave = pool.cluster.context().reservations().stream()
                .anyMatch(one -> one.name().equals(request.get("reservation"))
                        && one.settings().getOrDefault("Flags", "").matches(".*(FLEX|ANY_NODES).*"));
        relaxed.reserved.values().removeIf(why -> mayLeave || !why.equals(OUTSIDE_RESERVATION));

        relaxed.sharesOverSeveralGpus = true;
        relaxed.isAtSubmission = true;
        return relaxed;
    }

    /** Without a word on tasks or their CPUs, there is one for each socket that the job asks for. */
    int minTasksPerNode() {
        return Math.max(
                1, tasksPerNode > 0 || tasks > 0 || request.cpusPerTask > 0 ? tasksPerNode : request.socketsPerNode);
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
            boolean overlaps = reservation.overlaps(now, time.map(now::plus).orElse(Instant.MAX));
            if (reservation.name().equals(request.get("reservation"))) {
                Set<String> inside = start.isAfter(now) ? Set.of() : Set.copyOf(reservation.nodes());
                cluster.nodes().stream()
                        .filter(node -> !inside.contains(node.name()))
                        .forEach(node -> reserved.put(
                                node.name(),
                                start.isAfter(now) ? "its reservation has not begun" : OUTSIDE_RESERVATION));
            } else if (overlaps && !reservation.settings().containsKey("CoreIDs")) {
                String why = "reserved by " + Words.printable(reservation.name())
                        + (start.isAfter(now)
                                ? " from " + Times.clock(start, now) + ", within the job's time limit"
                                : "");
                reservation.nodes().forEach(node -> reserved.putIfAbsent(node, why));
            }
        }
    }

    /** The CPUs that the whole job needs at the least, apart from what its GPUs bring with them. */
    long totalCpus() {
        return (long) (tasks > 0 ? tasks : minNodes * Math.max(1, tasksPerNode)) * cpusPerTask;
    }
}
