package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.text.Ranges;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is free on one node. It never changes: taking and releasing make a new one. */
final class FreeResources {
    /** In {@link #used}: the GPU is held whole, or its use is not known. */
    static final long WHOLE = -1;

    final Node node;
    final NodeTopology topology;
    final BitSet usedCores;
    final int[] freeCores;
    final long usedMiB;
    /** For each IDX: 0 if it is free, else the shares in use, or WHOLE. */
    final long[] used;

    final boolean inService;
    final boolean asleep;
    final Tenants tenants;

    /** The threads of each core that count as CPUs. */
    final int threads;

    private FreeResources(
            Node node,
            NodeTopology topology,
            BitSet usedCores,
            long usedMiB,
            long[] used,
            boolean inService,
            Tenants tenants) {
        this(node, topology, usedCores, usedMiB, used, inService, tenants, topology.threads);
    }

    private FreeResources(
            Node node,
            NodeTopology topology,
            BitSet usedCores,
            long usedMiB,
            long[] used,
            boolean inService,
            Tenants tenants,
            int threads) {
        this.tenants = tenants;
        this.threads = threads;
        this.node = node;
        this.topology = topology;
        this.usedCores = usedCores;
        this.usedMiB = usedMiB;
        this.used = used;
        this.inService = inService;
        asleep = node.state().isAsleep();
        freeCores = new int[topology.sockets];
        for (int core = usedCores.nextClearBit(0);
                core < topology.sockets * topology.coresPerSocket;
                core = usedCores.nextClearBit(core + 1)) {
            freeCores[core / topology.coresPerSocket] += topology.reservedCores.get(core) ? 0 : 1;
        }
    }

    static FreeResources of(Node node, NodeTopology topology, List<Job> jobs) {
        BitSet cores = new BitSet();
        jobs.forEach(job -> job.allocationOn(node.name()).ifPresent(on -> cores.or(cores(on, topology))));
        // Cores that no visible job names are taken to lie evenly on the sockets.
        int all = topology.sockets * topology.coresPerSocket;
        for (int i = 0, missing = node.allocatedCpus() / topology.threads - cores.cardinality();
                i < all && missing > 0;
                i++) {
            int core = i % topology.sockets * topology.coresPerSocket + i / topology.sockets;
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
        boolean inService = node.state().takesJobs() && !node.state().has(NodeFlag.COMPLETING);
        return new FreeResources(node, topology, cores, node.allocatedMiB(), used, inService, Tenants.of(jobs));
    }

    private static BitSet cores(Allocation allocation, NodeTopology topology) {
        BitSet cores = new BitSet();
        Ranges.parseLeading(allocation.cpuIds()).forEach(cpu -> cores.set(cpu / topology.threads));
        return cores;
    }

    int freeCpus() {
        int cores = 0;
        for (int count : freeCores) {
            cores += count;
        }
        return cores * threads;
    }

    int allCpus() {
        return (topology.sockets * topology.coresPerSocket - topology.reservedCores.cardinality()) * threads;
    }

    long freeMiB() {
        return node.capacity().usableMiB() - usedMiB;
    }

    boolean isOfType(int gpu, @Nullable String type) {
        return type == null || type.equals(node.gpus().get(gpu).type());
    }

    FreeResources emptied(boolean putInService) {
        return new FreeResources(node, topology, new BitSet(), 0, new long[used.length], putInService, Tenants.NONE);
    }

    /** A node that is out of service only for the moment gets the flag, so that it does not return by itself. */
    FreeResources drained() {
        return new FreeResources(
                inService ? node : Scenario.drain(node), topology, usedCores, usedMiB, used, false, tenants);
    }

    FreeResources returned() {
        return new FreeResources(node, topology, usedCores, usedMiB, used, true, tenants);
    }

    /** Whether it takes jobs without an admin's help, once its jobs are cleaned up and its reservation is over. */
    boolean returnsByItself() {
        NodeState state = node.state();
        return inService
                || ((state.has(NodeFlag.COMPLETING) || state.has("MAINTENANCE"))
                        && new NodeState(
                                        state.base(),
                                        state.flags().stream()
                                                .filter(flag -> !flag.equals("MAINTENANCE"))
                                                .toList())
                                .takesJobs());
    }

    FreeResources with(Allocation allocation, Tenants after) {
        BitSet cores = cores(allocation, topology);
        cores.or(usedCores);
        long[] gpus = used.clone();
        allocation.claims().forEach((gpu, shares) -> gpus[gpu] = shares == 0 ? WHOLE : gpus[gpu] + shares);
        return new FreeResources(node, topology, cores, usedMiB + allocation.memoryMiB(), gpus, inService, after);
    }

    FreeResources without(Job job, Allocation allocation) {
        BitSet cores = (BitSet) usedCores.clone();
        cores.andNot(cores(allocation, topology));
        long[] gpus = used.clone();
        allocation
                .claims()
                .headMap(gpus.length)
                .forEach((gpu, shares) -> gpus[gpu] = shares == 0 ? 0 : Math.max(0, gpus[gpu] - shares));
        return new FreeResources(
                node,
                topology,
                cores,
                Math.max(0, usedMiB - allocation.memoryMiB()),
                gpus,
                inService,
                tenants.without(job));
    }

    /** As a job sees it that may use only some threads of a core, or only some cores of the node. */
    FreeResources seenBy(JobNeeds needs) {
        // A task of one CPU that has a core to itself leaves the other threads unused.
        int asked = needs.request.tasksPerCore == 1 && needs.cpusPerTask == 1 && needs.cpusPerGpu == 0
                ? 1
                : needs.request.threadsPerCore;
        int usable = asked > 0 ? Math.min(asked, threads) : threads;
        if (usable == threads && needs.maxCpusPerSocket + needs.request.coresPerSocket == 0) {
            return this;
        }
        FreeResources seen = new FreeResources(node, topology, usedCores, usedMiB, used, inService, tenants, usable);
        for (int socket = 0; socket < freeCores.length; socket++) {

            int allowed = needs.maxCpusPerSocket == 0
                    ? freeCores[socket]
                    : Math.min(freeCores[socket], needs.maxCpusPerSocket / threads);
            // A socket counts towards --cores-per-socket only if that many are free.
            seen.freeCores[socket] = allowed < Math.max(1, needs.request.coresPerSocket) ? 0 : allowed;
        }
        return seen;
    }

    /** In the lab, the jobs of all partitions counted towards MaxCPUsPerNode. */
    int cpusAllowed(JobNeeds needs) {
        return needs.maxCpusPerNode == 0
                ? Integer.MAX_VALUE
                : Math.max(0, needs.maxCpusPerNode - usedCores.cardinality() * topology.threads);
    }

    FreeResources withUnknownGpusFree() {
        long[] gpus = used.clone();
        node.gpus().stream().filter(gpu -> gpu.use() == Gpu.Use.UNKNOWN).forEach(gpu -> gpus[gpu.index()] = 0);
        return new FreeResources(node, topology, usedCores, usedMiB, gpus, inService, tenants);
    }
}
