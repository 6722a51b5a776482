package gresdeck.model.place;

import gresdeck.model.cluster.Node;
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
record Offer(Room room, int cpus, int tasks, long[] gpus, int nearGpus) {
    /** Null if it cannot take part. If {@code why} is given, it is then told the deciding constraint. */
    static @Nullable Offer of(Room room, Needs needs, @Nullable Consumer<String> why) {
        if (!admits(room, needs, why)) {
            return null;
        }
        Request request = needs.request;
        int threads = room.hardware.threads;
        int leastTasks = Math.max(
                1,
                needs.maxNodes == 1
                        ? Math.max(needs.tasks, needs.leastTasksPerNode())
                        : needs.tasks > 0 ? 1 : needs.leastTasksPerNode());
        long[] gpus = new long[needs.demands.size()];
        long leastGpus = 0;
        long mostTasks = needs.tasksPerNode > 0 ? needs.tasksPerNode : Integer.MAX_VALUE;
        int near = 0;
        for (int i = 0; i < gpus.length; i++) {
            Request.Demand demand = needs.demands.get(i);
            long least = switch (demand.per()) {
                case NODE ->
                    needs.exclusive && demand.isShared()
                            ? Math.max(demand.count(), Devices.configured(room, demand))
                            : demand.count();
                case TASK -> demand.count() * leastTasks;
                case SOCKET -> demand.count() * (needs.version.atLeast(26, 5) ? request.socketsPerNode : 1);
                case JOB -> needs.maxNodes == 1 ? demand.count() : 1;
            };
            gpus[i] = Devices.available(room, demand, needs);
            if (gpus[i] < least) {
                if (why != null) {
                    why.accept(Devices.shortage(room, demand, needs, least, gpus[i]));
                }
                return null;
            }
            if (demand.isGpu()) {
                leastGpus += least;
                near += (int) Math.min(
                        gpus[i],
                        demand.per() == Request.Per.TASK
                                ? demand.count() * (needs.tasks > 0 ? needs.tasks : 255)
                                : demand.per() == Request.Per.JOB ? demand.count() : least);
                mostTasks =
                        demand.per() == Request.Per.TASK ? Math.min(mostTasks, gpus[i] / demand.count()) : mostTasks;
            }
            gpus[i] = demand.per() == Request.Per.JOB || demand.per() == Request.Per.TASK ? gpus[i] : least;
        }
        if (gpus.length > 1
                && leastGpus > LongStream.of(room.used).filter(use -> use == 0).count()) {
            if (why != null) {
                why.accept("has too few free GPUs for all of its types together; needs " + leastGpus);
            }
            return null;
        }
        // An exclusive job gets every GPU, and is charged for each.
        leastGpus = needs.exclusive && leastGpus > 0 ? room.used.length : leastGpus;
        if (needs.cpusPerGpu > 0
                && needs.version.atLeast(23, 2)
                && needs.maxNodes > 1
                && needs.tasksPerNode == 0
                && request.gpus(Request.Per.JOB) == 0) {
            mostTasks = Math.min(mostTasks, leastGpus * needs.cpusPerGpu);
        }
        boolean staysNear = leastGpus > 0 && (request.bindsGpus || (needs.keepsNear && !needs.exclusive));
        int cpus = staysNear ? Devices.cpusNearGpus(room, needs, gpus) : room.freeCpus();
        long leastCpus = Math.max(
                Math.max(request.minCpus, (long) leastTasks * needs.cpusPerTask), leastGpus * needs.cpusPerGpu);
        if (cpus < leastCpus) {
            if (why != null) {
                why.accept(cpus + " of " + room.allCpus() + " CPUs free"
                        + (cpus < room.freeCpus() ? " beside its GPUs" : "") + "; needs " + leastCpus);
            }
            return null;
        }
        long leastMiB = needs.exclusive
                ? memory(room, needs, room.allCpus(), leastGpus)
                : memory(room, needs, (leastCpus + threads - 1) / threads * threads, leastGpus);
        if (leastMiB > room.freeMiB()) {
            if (why != null) {
                why.accept(Words.memory(room.freeMiB()) + " of "
                        + Words.memory(room.node.capacity().usableMiB()) + " memory free; needs "
                        + (needs.memory == Needs.Memory.WHOLE_NODE
                                ? "all of it, as "
                                        + (request.memoryPerNode.isPresent()
                                                ? "--mem=0 asks"
                                                : "it names none and there is no default")
                                : Words.memory(leastMiB)));
            }
            return null;
        }
        if (needs.memory == Needs.Memory.PER_CPU) {
            cpus = (int) Math.min(cpus, room.freeMiB() / needs.memoryMiB / threads * threads);
        }
        long mostGpus = Math.min(
                needs.cpusPerGpu > 0 ? cpus / needs.cpusPerGpu : Long.MAX_VALUE,
                needs.memory == Needs.Memory.PER_GPU ? room.freeMiB() / needs.memoryMiB : Long.MAX_VALUE);
        for (int i = 0; i < gpus.length; i++) {
            Request.Demand demand = needs.demands.get(i);
            if (demand.isGpu() && (demand.per() == Request.Per.JOB || demand.per() == Request.Per.TASK)) {
                gpus[i] = Math.min(
                        Math.min(gpus[i], mostGpus - (gpus.length - 1 - i)),
                        gpus.length > 1 && demand.per() == Request.Per.JOB ? demand.count() : Long.MAX_VALUE);
                mostGpus -= gpus[i];
            }
            mostTasks = demand.per() == Request.Per.TASK ? Math.min(mostTasks, gpus[i] / demand.count()) : mostTasks;
        }
        long wanted = Devices.wantedSockets(room, needs, gpus);
        long usable = wanted == 0 ? cpus : Math.min(cpus, Math.max(leastCpus, Devices.cpusOn(room, wanted)));
        usable = needs.bindsTasks || needs.tasksPerNode > 0 || needs.tasks > 0
                ? Math.min(usable, Math.min(mostTasks, needs.tasks > 0 ? needs.tasks : mostTasks) * needs.cpusPerTask)
                : usable;
        boolean inWholeTasks = needs.version.atLeast(23, 2) || needs.memory == Needs.Memory.PER_CPU;
        return new Offer(
                room,
                (int) (inWholeTasks ? usable / needs.cpusPerTask * needs.cpusPerTask : usable),
                (int) Math.min(mostTasks, cpus / needs.cpusPerTask),
                gpus,
                near);
    }

    private static boolean admits(Room room, Needs needs, @Nullable Consumer<String> why) {
        Request request = needs.request;
        Node node = room.node;
        boolean choosesAmongListed = request.required.size() > needs.maxNodes;
        Supplier<String> obstacle = !request.excluded.isEmpty() && request.excluded.contains(node.name())
                ? () -> "excluded by --exclude"
                : (choosesAmongListed || request.required.size() == needs.maxNodes)
                                && !request.required.contains(node.name())
                        ? () -> "not in --nodelist"
                        : !request.constraint.admits(node.activeFeatures())
                                ? () -> "its features do not meet " + Words.printable(request.get("constraint"))
                                : !room.open
                                        ? () -> node.state().takesJobs()
                                                        && !node.state().has("COMPLETING")
                                                ? "drained in this scenario"
                                                : node.state().label()
                                        : !needs.reserved.isEmpty() && needs.reserved.containsKey(node.name())
                                                ? () -> needs.reserved.getOrDefault(node.name(), "")
                                                : needs.exclusive && !room.usedCores.isEmpty()
                                                        ? () -> "other jobs use " + (room.allCpus() - room.freeCpus())
                                                                + " of its " + room.allCpus()
                                                                + " CPUs; needs the node to itself"
                                                        : null;
        if (obstacle != null && why != null) {
            why.accept(obstacle.get());
        }
        return obstacle == null;
    }

    static long memory(Room room, Needs needs, long cpus, long gpus) {
        return switch (needs.memory) {
            case NONE -> 0;
            case WHOLE_NODE -> room.node.capacity().usableMiB();
            case PER_NODE -> needs.memoryMiB;
            case PER_CPU -> needs.memoryMiB * cpus;
            case PER_GPU -> needs.memoryMiB * gpus;
        };
    }

    /** Lower goes first: nodes that must boot last, then by weight, then those with more GPUs beside free cores. */
    long rank() {
        return (room.asleep ? 1L << 60 : 0) + (room.node.weight() << 8) + 255 - Math.min(255, nearGpus);
    }
}
