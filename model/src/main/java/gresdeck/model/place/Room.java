package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Ranges;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is free on one node. It never changes: taking and releasing make a new one. */
final class Room {
    /** In {@link #used}: the GPU is held whole, or its use is not known. */
    static final long WHOLE = -1;

    final Node node;
    final Hardware hardware;
    final BitSet usedCores;
    final int[] freeCores;
    final long usedMiB;
    /** For each IDX: 0 if it is free, else the shares in use, or WHOLE. */
    final long[] used;

    final boolean open;
    final boolean asleep;

    private Room(Node node, Hardware hardware, BitSet usedCores, long usedMiB, long[] used, boolean open) {
        this.node = node;
        this.hardware = hardware;
        this.usedCores = usedCores;
        this.usedMiB = usedMiB;
        this.used = used;
        this.open = open;
        asleep = node.state().isAsleep();
        freeCores = new int[hardware.sockets];
        for (int core = usedCores.nextClearBit(0);
                core < hardware.sockets * hardware.coresPerSocket;
                core = usedCores.nextClearBit(core + 1)) {
            freeCores[core / hardware.coresPerSocket]++;
        }
    }

    static Room of(Node node, Hardware hardware, List<Job> jobs) {
        BitSet cores = new BitSet();
        jobs.forEach(job -> job.allocations().stream()
                .filter(on -> on.node().equals(node.name()))
                .forEach(on -> cores.or(cores(on, hardware))));
        // Cores that no visible job names are taken to lie evenly on the sockets.
        int all = hardware.sockets * hardware.coresPerSocket;
        for (int i = 0, missing = node.allocatedCpus() / hardware.threads - cores.cardinality();
                i < all && missing > 0;
                i++) {
            int core = i % hardware.sockets * hardware.coresPerSocket + i / hardware.sockets;
            missing -= cores.get(core) ? 0 : 1;
            cores.set(core);
        }
        long[] used = node.gpus().stream()
                .mapToLong(gpu -> switch (gpu.use()) {
                    case FREE, UNAVAILABLE -> 0;
                    case SHARED -> Math.max(1, gpu.sharesUsed() > 0 ? gpu.sharesUsed() : gpu.sharesTotal());
                    case WHOLE, UNKNOWN -> WHOLE;
                })
                .toArray();
        return new Room(
                node,
                hardware,
                cores,
                node.allocatedMiB(),
                used,
                node.state().takesJobs() && !node.state().has("COMPLETING"));
    }

    private static BitSet cores(Allocation allocation, Hardware hardware) {
        BitSet cores = new BitSet();
        Ranges.parseLeading(allocation.cpuIds()).forEach(cpu -> cores.set(cpu / hardware.threads));
        return cores;
    }

    int freeCpus() {
        int cores = 0;
        for (int count : freeCores) {
            cores += count;
        }
        return cores * hardware.threads;
    }

    int allCpus() {
        return hardware.sockets * hardware.coresPerSocket * hardware.threads;
    }

    long freeMiB() {
        return node.capacity().usableMiB() - usedMiB;
    }

    boolean isOfType(int gpu, @Nullable String type) {
        return type == null || type.equals(node.gpus().get(gpu).type());
    }

    Room emptied(boolean opened) {
        return new Room(node, hardware, new BitSet(), 0, new long[used.length], opened);
    }

    Room closed() {
        return new Room(node, hardware, usedCores, usedMiB, used, false);
    }

    Room with(Allocation allocation) {
        BitSet cores = cores(allocation, hardware);
        cores.or(usedCores);
        long[] gpus = used.clone();
        allocation.claims().forEach((gpu, shares) -> gpus[gpu] = shares == 0 ? WHOLE : gpus[gpu] + shares);
        return new Room(node, hardware, cores, usedMiB + allocation.memoryMiB(), gpus, open);
    }

    Room without(Allocation allocation) {
        BitSet cores = (BitSet) usedCores.clone();
        cores.andNot(cores(allocation, hardware));
        long[] gpus = used.clone();
        allocation
                .claims()
                .headMap(gpus.length)
                .forEach((gpu, shares) -> gpus[gpu] = shares == 0 ? 0 : Math.max(0, gpus[gpu] - shares));
        return new Room(node, hardware, cores, Math.max(0, usedMiB - allocation.memoryMiB()), gpus, open);
    }
}
