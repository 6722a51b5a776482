package gresdeck.model.place;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.text.Words;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The most that one node can give a job.
 *
 * @param cpus those that count for best fit: in whole tasks, and on the sockets of the GPUs that it would give
 * @param gpus for each of the job's demands, how many it can give
 * @param nearGpus how many of the GPUs asked for lie on sockets that have free cores
 */
@SuppressWarnings("ArrayRecordComponent") // Made for every node at every keystroke, and never compared.
record NodeOffer(FreeResources free, int cpus, int tasks, long[] gpus, int nearGpus) {
    /** Null if it cannot take part. If {@code why} is given, it is then told the deciding constraint. */
    static @Nullable NodeOffer of(FreeResources whole, JobNeeds needs, @Nullable Consumer<String> onRejection) {
        FreeResources free = whole.seenBy(needs);
        if (!isEligible(free, needs, onRejection)) {
            return null;
        }
        Request request = needs.request;
        int threads = free.threads;
        int minTasks = Math.max(
                1,
                needs.maxNodes == 1
                        ? Math.max(needs.tasks, needs.minTasksPerNode())
                        : needs.tasks > 0 ? 1 : needs.minTasksPerNode());
        long[] gpus = new long[needs.demands.size()];
        long minGpus = 0;
        long maxTasks = needs.tasksPerNode > 0 ? needs.tasksPerNode : Integer.MAX_VALUE;
        int near = 0;
        for (int i = 0; i < gpus.length; i++) {
            Request.Demand demand = needs.demands.get(i);
            long min = switch (demand.per()) {
                case NODE ->
                    needs.exclusive && demand.isShared()
                            ? Math.max(demand.count(), FreeGres.configured(free, demand))
                            : demand.count();
                case TASK -> demand.count() * minTasks;
                case SOCKET -> demand.count() * (needs.version.atLeast(26, 5) ? request.socketsPerNode : 1);
                case JOB -> needs.maxNodes == 1 ? demand.count() : 1;
            };
            gpus[i] = FreeGres.available(free, demand, needs);
            if (gpus[i] < min) {
                if (onRejection != null) {
                    onRejection.accept(FreeGres.shortage(free, demand, needs, min, gpus[i]));
                }
                return null;
            }
            if (demand.isGpu()) {
                minGpus += min;
                long asked = switch (demand.per()) {
                    case TASK -> demand.count() * (needs.tasks > 0 ? needs.tasks : 255);
                    case JOB -> demand.count();
                    case NODE, SOCKET -> min;
                };
                near += (int) Math.min(gpus[i], needs.exclusive ? gpus[i] : asked);
                maxTasks = demand.per() == Request.Per.TASK ? Math.min(maxTasks, gpus[i] / demand.count()) : maxTasks;
            }
            gpus[i] = demand.per() == Request.Per.JOB || demand.per() == Request.Per.TASK ? gpus[i] : min;
        }
        if (gpus.length > 1
                && minGpus > LongStream.of(free.used).filter(use -> use == 0).count()) {
            if (onRejection != null) {
                onRejection.accept("has too few free GPUs for all of its types together; needs " + minGpus);
            }
            return null;
        }
        // An exclusive job gets every GPU, and is charged for each.
        minGpus = needs.exclusive && minGpus > 0 ? free.used.length : minGpus;
        if (needs.cpusPerGpu > 0
                && needs.version.atLeast(23, 2)
                && needs.maxNodes > 1
                && needs.tasksPerNode == 0
                && request.gpus(Request.Per.JOB) == 0) {
            maxTasks = Math.min(maxTasks, minGpus * needs.cpusPerGpu);
        }
        boolean staysNear = minGpus > 0 && (request.bindsGpus || (needs.requiresNearCores && !needs.exclusive));
        int cpus = Math.min(
                free.cpusAllowed(needs), staysNear ? FreeGres.cpusNearGpus(free, needs, gpus) : free.freeCpus());
        long minCpus = Math.max(
                Math.max(
                        (needs.exclusive && needs.maxCpusPerNode + needs.maxCpusPerSocket > 0)
                                ? free.allCpus()
                                : needs.minCpus,
                        (long) minTasks * needs.cpusPerTask),
                minGpus * needs.cpusPerGpu);

        // With GPUs for the job or for each task, newer Slurm offers a node's CPUs only for the tasks that it can run.
        if (needs.version.atLeast(23, 2)
                && needs.cpusPerGpu == 0
                && request.minCpus > 0
                && request.gpus(Request.Per.JOB) + request.gpus(Request.Per.TASK) > 0
                && needs.tasks + needs.tasksPerNode > 0) {
            cpus = (int) Math.min(
                    cpus, (long) (needs.tasksPerNode > 0 ? needs.tasksPerNode : needs.tasks) * needs.cpusPerTask);
        }
        if (cpus < minCpus) {
            if (onRejection != null) {
                onRejection.accept(cpus + " of " + free.allCpus() + " CPUs free"
                        + (needs.maxCpusPerNode + needs.maxCpusPerSocket > 0
                                ? " within the partition's MaxCPUsPerNode and MaxCPUsPerSocket"
                                : cpus < free.freeCpus() ? " beside its GPUs" : "")
                        + "; needs " + minCpus
                        + (needs.minCpus > request.minCpus ? " to keep within MaxMemPerCPU" : ""));
            }
            return null;
        }
        long minMiB = needs.exclusive
                ? memory(free, needs, free.allCpus(), minGpus)
                : memory(
                        free,
                        needs,
                        (minCpus + threads - 1) / threads * threads,
                        Math.max(minGpus, request.gpus(Request.Per.SOCKET) * request.socketsPerNode));
        if (minMiB > free.freeMiB()) {
            if (onRejection != null) {
                onRejection.accept(Words.memory(free.freeMiB()) + " of "
                        + Words.memory(free.node.capacity().usableMiB()) + " memory free; needs "
                        + (needs.memory == JobNeeds.Memory.WHOLE_NODE
                                ? "all of it, as "
                                        + (request.memoryPerNode.isPresent()
                                                ? "--mem=0 asks"
                                                : "it names none and there is no default")
                                : Words.memory(minMiB)));
            }
            return null;
        }
        if (needs.memory == JobNeeds.Memory.PER_CPU) {
            cpus = (int) Math.min(cpus, free.freeMiB() / needs.memoryMiB / threads * threads);
        }
        long maxGpus = Math.min(
                needs.cpusPerGpu > 0 ? cpus / needs.cpusPerGpu : Long.MAX_VALUE,
                needs.memory == JobNeeds.Memory.PER_GPU ? free.freeMiB() / needs.memoryMiB : Long.MAX_VALUE);
        for (int i = 0; i < gpus.length; i++) {
            Request.Demand demand = needs.demands.get(i);
            if (demand.isGpu() && (demand.per() == Request.Per.JOB || demand.per() == Request.Per.TASK)) {
                gpus[i] = Math.min(
                        Math.min(gpus[i], maxGpus - (gpus.length - 1 - i)),
                        gpus.length > 1 && demand.per() == Request.Per.JOB ? demand.count() : Long.MAX_VALUE);
                maxGpus -= gpus[i];
            }
            maxTasks = demand.per() == Request.Per.TASK ? Math.min(maxTasks, gpus[i] / demand.count()) : maxTasks;
        }
        long wanted = FreeGres.wantedSockets(free, needs, gpus);
        long usable = wanted == 0 ? cpus : Math.min(cpus, Math.max(minCpus, FreeGres.cpusOn(free, wanted)));
        usable = needs.bindsTasks || needs.tasksPerNode > 0 || (needs.tasks > 0 && request.gpus(Request.Per.NODE) == 0)
                ? Math.min(usable, Math.min(maxTasks, needs.tasks > 0 ? needs.tasks : maxTasks) * needs.cpusPerTask)
                : usable;
        // With --cpus-per-gpu, newer Slurm counts only the CPUs that go with the GPUs, so most nodes tie.
        usable = needs.cpusPerGpu > 0 && needs.version.atLeast(23, 2)
                ? Math.min(usable, Math.max(minCpus, (long) near * needs.cpusPerGpu))
                : usable;
        boolean inWholeTasks = needs.version.atLeast(23, 2) || needs.memory == JobNeeds.Memory.PER_CPU;
        return new NodeOffer(
                free,
                (int) (inWholeTasks ? usable / needs.cpusPerTask * needs.cpusPerTask : usable),
                (int) Math.min(maxTasks, cpus / needs.cpusPerTask),
                gpus,
                near);
    }

    private static boolean isEligible(FreeResources free, JobNeeds needs, @Nullable Consumer<String> onRejection) {
        Request request = needs.request;
        Node node = free.node;
        boolean onlyListed = request.required.size() >= needs.maxNodes;
        Supplier<String> reason;
        if (!request.excluded.isEmpty() && request.excluded.contains(node.name())) {
            reason = () -> "excluded by --exclude";
        } else if (onlyListed && !request.required.contains(node.name())) {
            reason = () -> "not in --nodelist";
        } else if (!request.constraint.admits(node.activeFeatures())) {
            reason = () -> "its features do not meet " + Words.printable(request.get("constraint"));
        } else if (request.tmpMiB > node.capacity().tmpDiskMiB()) {
            reason = () -> "has " + Words.memory(node.capacity().tmpDiskMiB()) + " of TmpDisk; needs "
                    + Words.memory(request.tmpMiB);
        } else if (request.socketsPerNode > free.topology.sockets
                || request.coresPerSocket > free.topology.coresPerSocket
                || request.threadsPerCore > free.topology.threads) {
            reason = () -> "has " + Words.count(free.topology.sockets, "socket") + " of "
                    + Words.count(free.topology.coresPerSocket, "core") + " with "
                    + Words.count(free.topology.threads, "thread") + " each, fewer than asked for";
        } else if (needs.memory == JobNeeds.Memory.NONE
                && needs.askedMiBPerNode() > node.capacity().usableMiB()) {
            reason = () -> "has " + Words.memory(node.capacity().usableMiB()) + " of memory; needs "
                    + Words.memory(needs.askedMiBPerNode());
        } else if (!free.inService) {
            reason = () -> node.state().takesJobs() && !node.state().has(NodeFlag.COMPLETING)
                    ? "drained in this scenario"
                    : node.state().isAsleep() && node.state().has(NodeFlag.NOT_RESPONDING) && !node.isOutOfService()
                            ? "not responding, so Slurm does not power it up"
                            : node.state().label();
        } else if (!needs.reserved.isEmpty() && needs.reserved.containsKey(node.name())) {
            reason = () -> needs.reserved.getOrDefault(node.name(), "");
        } else if (!free.tenants.keptFor().isEmpty() && !free.tenants.keptFor().equals(request.user())) {
            reason = () -> "kept for " + Words.printable(free.tenants.keptFor()) + " by a job with --exclusive=user";
        } else if (needs.excludesOtherUsers && !free.usedCores.isEmpty() && !free.tenants.areAllOf(request.user())) {
            reason = () -> "has jobs of other users, and --exclusive=user allows none";
        } else if (needs.exclusive && !free.usedCores.isEmpty()) {
            reason = () -> "other jobs use " + (free.allCpus() - free.freeCpus()) + " of its " + free.allCpus()
                    + " CPUs; needs the node to itself";
        } else {
            return true;
        }
        if (onRejection != null) {
            onRejection.accept(reason.get());
        }
        return false;
    }

    static long memory(FreeResources free, JobNeeds needs, long cpus, long gpus) {
        return switch (needs.memory) {
            case NONE -> 0;
            case WHOLE_NODE -> free.node.capacity().usableMiB();
            case PER_NODE -> needs.memoryMiB;
            case PER_CPU -> needs.memoryMiB * cpus;
            case PER_GPU -> needs.memoryMiB * gpus;
        };
    }

    /** Lower goes first: nodes that must boot last, then by weight, then those with more GPUs beside free cores. */
    long rank() {
        return (free.asleep ? 1L << 60 : 0) + (free.node.weight() << 8) + 255 - Math.min(255, nearGpus);
    }

    /** Its CPUs and free GPUs together. */
    long size() {
        return cpus + LongStream.of(gpus).sum();
    }
}
