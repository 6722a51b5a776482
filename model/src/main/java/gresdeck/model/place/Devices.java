package gresdeck.model.place;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.text.Words;
import java.util.stream.IntStream;

/** Counts what a node has left of a GRES. */
final class Devices {
    private Devices() {}

    static boolean isCandidate(Room room, int gpu, Request.Demand demand) {
        return room.used[gpu] == 0 && room.isOfType(gpu, demand.type());
    }

    static long available(Room room, Request.Demand demand, Needs needs) {
        long count = 0;
        if (demand.isGpu()) {
            return availableGpus(room, demand, needs);
        }
        if (demand.isShared()) {
            for (int gpu = 0; gpu < room.used.length; gpu++) {
                count = needs.sharesOverSeveralGpus
                        ? count + freeShares(room, gpu, demand)
                        : Math.max(count, freeShares(room, gpu, demand));
            }
            return count;
        }
        return configured(room, demand);
    }

    private static long availableGpus(Room room, Request.Demand demand, Needs needs) {
        long all = 0;
        long near = 0;
        for (int gpu = 0; gpu < room.used.length; gpu++) {
            if (isCandidate(room, gpu, demand)) {
                all++;
                near += hasFreeCoresNear(room, gpu) ? 1 : 0;
            }
        }
        if (!room.hardware.hasAffinity) {
            return all;
        }
        if (demand.per() == Request.Per.SOCKET) {
            return Math.min(needs.keepsNear ? near : all, demand.count() * socketsWithEnough(room, demand).length);
        }
        // Towards a job's total, old Slurm counts all GPUs of a node that has a near one.
        boolean oneSuffices =
                demand.per() == Request.Per.JOB && !needs.request.bindsGpus && !needs.version.atLeast(23, 2);
        if (!needs.keepsNear || (oneSuffices && near > 0)) {
            return all;
        }
        return needs.cpusPerGpu > 0 ? Math.min(near, withCpusOnTheirSocket(room, demand, needs.cpusPerGpu)) : near;
    }

    private static long withCpusOnTheirSocket(Room room, Request.Demand demand, int cpusPerGpu) {
        long count = 0;
        for (int socket = 0; socket < room.freeCores.length; socket++) {
            count += Math.min(
                    candidatesOn(room, demand, socket), room.freeCores[socket] * room.hardware.threads / cpusPerGpu);
        }
        return count;
    }

    /** GPUs that are bound to no socket count on each. */
    private static int candidatesOn(Room room, Request.Demand demand, int socket) {
        int count = 0;
        for (int gpu = 0; gpu < room.used.length; gpu++) {
            count +=
                    isCandidate(room, gpu, demand) && (room.hardware.isNear(gpu, socket) || !room.hardware.isBound(gpu))
                            ? 1
                            : 0;
        }
        return count;
    }

    static int[] socketsWithEnough(Room room, Request.Demand demand) {
        return IntStream.range(0, room.freeCores.length)
                .filter(socket -> room.freeCores[socket] > 0 && candidatesOn(room, demand, socket) >= demand.count())
                .toArray();
    }

    static long configured(Room room, Request.Demand demand) {
        long count = 0;
        for (GresItem item : room.node.gres().configured()) {
            count += item.name().equals(demand.name())
                            && (demand.type() == null || demand.type().equals(item.type()))
                    ? item.count()
                    : 0;
        }
        return count;
    }

    static long freeShares(Room room, int gpu, Request.Demand demand) {
        boolean usable = room.used[gpu] != Room.WHOLE
                && configured(room, demand) > 0
                && room.isOfType(gpu, demand.type())
                && (room.used[gpu] > 0 || !room.hardware.sharesOneGpu || sharedGpu(room) < 0);
        return usable ? room.node.gpus().get(gpu).sharesTotal() - room.used[gpu] : 0;
    }

    private static int sharedGpu(Room room) {
        return IntStream.range(0, room.used.length)
                .filter(gpu -> room.used[gpu] > 0)
                .findFirst()
                .orElse(-1);
    }

    static boolean hasFreeCoresNear(Room room, int gpu) {
        boolean found = room.hardware.near[gpu] == 0;
        for (int socket = 0; socket < room.freeCores.length && !found; socket++) {
            found = room.freeCores[socket] > 0 && room.hardware.isNear(gpu, socket);
        }
        return found;
    }

    /** A bit for each socket that the job should run on: of those with candidates, the ones with most free cores, as many as its GPUs need. */
    static long wantedSockets(Room room, Needs needs, long[] counts) {
        long wanted = 0;
        for (int i = 0; i < counts.length && room.hardware.hasAffinity; i++) {
            Request.Demand demand = needs.demands.get(i);
            long[] on = new long[room.freeCores.length];
            long missing = Math.min(
                    counts[i],
                    demand.per() == Request.Per.JOB
                            ? demand.count()
                            : demand.per() == Request.Per.TASK && needs.tasks > 0
                                    ? demand.count() * needs.tasks
                                    : Long.MAX_VALUE);
            for (int gpu = 0; gpu < room.used.length; gpu++) {
                long amount = demand.isShared()
                        ? freeShares(room, gpu, demand)
                        : demand.isGpu() && isCandidate(room, gpu, demand) ? 1 : 0;
                int socket = Long.numberOfTrailingZeros(room.hardware.near[gpu]);
                if (!room.hardware.isBound(gpu)) {
                    missing -= amount;
                } else if (room.freeCores[socket] > 0 && (amount >= demand.count() || demand.isGpu())) {
                    on[socket] += amount;
                }
            }
            for (int socket = 0; socket < on.length && needs.cpusBesideGpu > 0; socket++) {
                on[socket] = Math.min(
                        on[socket], Math.max(1, room.freeCores[socket] * room.hardware.threads / needs.cpusBesideGpu));
            }
            while (missing > 0) {
                int best = 0;
                for (int socket = 1; socket < on.length; socket++) {
                    best = on[socket] > 0 && (on[best] == 0 || room.freeCores[socket] > room.freeCores[best])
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

    static int cpusOn(Room room, long sockets) {
        int cores = 0;
        for (int socket = 0; socket < room.freeCores.length; socket++) {
            cores += (sockets >> socket & 1) != 0 ? room.freeCores[socket] : 0;
        }
        return cores * room.hardware.threads;
    }

    static int cpusNearGpus(Room room, Needs needs, long[] counts) {
        long sockets = wantedSockets(room, needs, counts);
        return sockets == 0 ? room.freeCpus() : cpusOn(room, sockets);
    }

    static String shortage(Room room, Request.Demand demand, Needs needs, long least, long available) {
        long all = configured(room, demand);
        if (all == 0) {
            return "has no " + demand.what() + "s";
        }
        if (demand.isShared() && room.hardware.sharesOneGpu && sharedGpu(room) >= 0) {
            return available + " " + demand.what() + "s free on IDX " + sharedGpu(room) + "; needs " + least
                    + ", and only one GPU of a node is shared at a time (one_sharing)";
        }
        if (demand.isShared()) {
            return "at most " + Words.count(available, demand.what()) + " free"
                    + (needs.sharesOverSeveralGpus ? "" : " on one GPU") + "; needs " + least;
        }
        long idle = IntStream.range(0, room.used.length)
                .filter(gpu -> demand.isGpu() && isCandidate(room, gpu, demand))
                .count();
        return Math.max(idle, available) + " of " + Words.count(all, demand.what()) + " free"
                + (idle > available ? ", but only " + available + " on usable sockets with free cores" : "")
                + "; needs " + least;
    }
}
