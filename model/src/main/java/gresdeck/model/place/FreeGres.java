package gresdeck.model.place;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.text.Words;
import java.util.stream.IntStream;

/** Counts what a node has left of a GRES. */
final class FreeGres {
    private FreeGres() {}

    static boolean isCandidate(FreeResources free, int gpu, Request.Demand demand) {
        return free.used[gpu] == 0 && free.isOfType(gpu, demand.type());
    }

    static long available(FreeResources free, Request.Demand demand, JobNeeds needs) {
        long count = 0;
        if (demand.isGpu()) {
            return availableGpus(free, demand, needs);
        }
        if (demand.isShared()) {
            for (int gpu = 0; gpu < free.used.length; gpu++) {
                count = needs.sharesOverSeveralGpus
                        ? count + freeShares(free, gpu, demand)
                        : Math.max(count, freeShares(free, gpu, demand));
            }
            return count;
        }
        return configured(free, demand);
    }

    private static long availableGpus(FreeResources free, Request.Demand demand, JobNeeds needs) {
        long all = 0;
        long near = 0;
        for (int gpu = 0; gpu < free.used.length; gpu++) {
            if (isCandidate(free, gpu, demand)) {
                all++;
                near += hasFreeCoresNear(free, gpu) ? 1 : 0;
            }
        }
        if (!free.topology.hasAffinity) {
            return all;
        }
        if (demand.per() == Request.Per.SOCKET) {
            return Math.min(
                    needs.requiresNearCores ? near : all, demand.count() * socketsWithEnough(free, demand).length);
        }
        // Towards a job's total, old Slurm counts all GPUs of a node that has a near one.
        boolean countsAllGpus =
                demand.per() == Request.Per.JOB && !needs.request.bindsGpus && !needs.version.atLeast(23, 2);
        if (!needs.requiresNearCores || (countsAllGpus && near > 0)) {
            return all;
        }
        return needs.cpusPerGpu > 0 ? Math.min(near, withCpusOnTheirSocket(free, demand, needs.cpusPerGpu)) : near;
    }

    private static long withCpusOnTheirSocket(FreeResources free, Request.Demand demand, int cpusPerGpu) {
        long count = 0;
        for (int socket = 0; socket < free.freeCores.length; socket++) {
            count += Math.min(candidatesOn(free, demand, socket), free.freeCores[socket] * free.threads / cpusPerGpu);
        }
        return count;
    }

    /** GPUs that are bound to no socket count on each. */
    private static int candidatesOn(FreeResources free, Request.Demand demand, int socket) {
        int count = 0;
        for (int gpu = 0; gpu < free.used.length; gpu++) {
            count +=
                    isCandidate(free, gpu, demand) && (free.topology.isNear(gpu, socket) || !free.topology.isBound(gpu))
                            ? 1
                            : 0;
        }
        return count;
    }

    static int[] socketsWithEnough(FreeResources free, Request.Demand demand) {
        return IntStream.range(0, free.freeCores.length)
                .filter(socket -> free.freeCores[socket] > 0 && candidatesOn(free, demand, socket) >= demand.count())
                .toArray();
    }

    static long configured(FreeResources free, Request.Demand demand) {
        long count = 0;
        for (GresItem item : free.node.gres().configured()) {
            count += item.name().equals(demand.name())
                            && (demand.type() == null || demand.type().equals(item.type()))
                    ? item.count()
                    : 0;
        }
        return count;
    }

    static long freeShares(FreeResources free, int gpu, Request.Demand demand) {
        boolean usable = free.used[gpu] != FreeResources.WHOLE
                && configured(free, demand) > 0
                && free.isOfType(gpu, demand.type())
                && (free.used[gpu] > 0 || !free.topology.sharesOneGpu || sharedGpu(free) < 0);
        return usable ? free.node.gpus().get(gpu).sharesTotal() - free.used[gpu] : 0;
    }

    private static int sharedGpu(FreeResources free) {
        return IntStream.range(0, free.used.length)
                .filter(gpu -> free.used[gpu] > 0)
                .findFirst()
                .orElse(-1);
    }

    static boolean hasFreeCoresNear(FreeResources free, int gpu) {
        boolean found = free.topology.near[gpu] == 0;
        for (int socket = 0; socket < free.freeCores.length && !found; socket++) {
            found = free.freeCores[socket] > 0 && free.topology.isNear(gpu, socket);
        }
        return found;
    }

    /** A bit for each socket that the job should run on: of those with candidates, the ones with most free cores, as many as its GPUs need. */
    static long wantedSockets(FreeResources free, JobNeeds needs, long[] counts) {
        long wanted = 0;
        for (int i = 0; i < counts.length && free.topology.hasAffinity; i++) {
            Request.Demand demand = needs.demands.get(i);
            long[] on = new long[free.freeCores.length];
            long asked = switch (demand.per()) {
                case JOB -> demand.count();
                case TASK -> needs.tasks > 0 ? demand.count() * needs.tasks : Long.MAX_VALUE;
                case NODE, SOCKET -> Long.MAX_VALUE;
            };
            long missing = Math.min(counts[i], asked);
            for (int gpu = 0; gpu < free.used.length; gpu++) {
                long amount = demand.isShared()
                        ? freeShares(free, gpu, demand)
                        : demand.isGpu() && isCandidate(free, gpu, demand) ? 1 : 0;
                int socket = Long.numberOfTrailingZeros(free.topology.near[gpu]);
                if (!free.topology.isBound(gpu)) {
                    missing -= amount;
                } else if (free.freeCores[socket] > 0 && (amount >= demand.count() || demand.isGpu())) {
                    on[socket] += amount;
                }
            }
            for (int socket = 0; socket < on.length && needs.minCpusNearGpu > 0; socket++) {
                on[socket] =
                        Math.min(on[socket], Math.max(1, free.freeCores[socket] * free.threads / needs.minCpusNearGpu));
            }
            while (missing > 0) {
                int best = 0;
                for (int socket = 1; socket < on.length; socket++) {
                    best = on[socket] > 0 && (on[best] == 0 || free.freeCores[socket] > free.freeCores[best])
                            ? socket
                            : best;
                }
                if (on[best] == 0) {
                    break;
                }
                wanted |= 1L << best;
                missing -= demand.per() == Request.Per.SOCKET ? demand.count() : on[best];
                on[best] = 0;
            }
        }
        return wanted;
    }

    static int cpusOn(FreeResources free, long sockets) {
        int cores = 0;
        for (int socket = 0; socket < free.freeCores.length; socket++) {
            cores += (sockets >> socket & 1) != 0 ? free.freeCores[socket] : 0;
        }
        return cores * free.threads;
    }

    static int cpusNearGpus(FreeResources free, JobNeeds needs, long[] counts) {
        long sockets = wantedSockets(free, needs, counts);
        return sockets == 0 ? free.freeCpus() : cpusOn(free, sockets);
    }

    static String shortage(FreeResources free, Request.Demand demand, JobNeeds needs, long least, long available) {
        long all = configured(free, demand);
        if (all == 0) {
            return "has no " + demand.what() + "s";
        }
        if (demand.isShared() && free.topology.sharesOneGpu && sharedGpu(free) >= 0) {
            return available + " " + demand.what() + "s free on IDX " + sharedGpu(free) + "; needs " + least
                    + ", and only one GPU of a node is shared at a time (one_sharing)";
        }
        if (demand.isShared()) {
            return "at most " + Words.count(available, demand.what()) + " free"
                    + (needs.sharesOverSeveralGpus ? "" : " on one GPU") + "; needs " + least;
        }
        long idle = IntStream.range(0, free.used.length)
                .filter(gpu -> demand.isGpu() && isCandidate(free, gpu, demand))
                .count();
        return Math.max(idle, available) + " of " + Words.count(all, demand.what()) + " free"
                + (idle > available ? ", but only " + available + " on usable sockets with free cores" : "")
                + "; needs " + least;
    }

    /** The free GPUs of the first socket that has one and a free core, with those that are bound to no socket. */
    static int onFirstSocket(FreeResources free, Request.Demand demand) {
        return IntStream.range(0, free.freeCores.length)
                .filter(socket -> free.freeCores[socket] > 0)
                .map(socket -> candidatesOn(free, demand, socket))
                .filter(count -> count > 0)
                .findFirst()
                .orElse(0);
    }
}
