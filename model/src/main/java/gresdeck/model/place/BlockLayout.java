package gresdeck.model.place;

import gresdeck.model.queue.Topology;
import gresdeck.model.text.Words;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** The base blocks of topology/block, numbered in Slurm's order, and the levels above them. */
final class BlockLayout {
    static final int NONE = -1;

    private final Topology topology;
    private final Map<String, Integer> blockByNode = new HashMap<>();

    BlockLayout(Topology topology) {
        this.topology = topology;
        for (int block = 0; block < count(); block++) {
            for (String node : topology.switches().get(block).nodes()) {
                blockByNode.putIfAbsent(node, block);
            }
        }
    }

    int count() {
        return topology.switches().size();
    }

    boolean knowsSizes() {
        return !topology.blockSizes().isEmpty();
    }

    int base() {
        return knowsSizes()
                ? topology.blockSizes().get(0)
                : Math.max(1, topology.switches().get(0).nodes().size());
    }

    int blockOf(FreeResources free) {
        Integer block = blockByNode.get(free.node.name());
        return block != null ? block : blockByNode.getOrDefault(Scenario.modelOf(free.node.name()), NONE);
    }

    /** How many base blocks make a block of the lowest level that holds so many nodes. Above the last level, all do. */
    int spanFor(int nodes) {
        return nodes <= base()
                ? 1
                : topology.blockSizes().stream()
                        .filter(size -> size >= nodes)
                        .findFirst()
                        .map(size -> size / base())
                        .orElse(count());
    }

    int spanBelow(int nodes) {
        return topology.blockSizes().stream()
                .filter(size -> size < nodes)
                .reduce((lower, higher) -> higher)
                .map(size -> size / base())
                .orElse(1);
    }

    /** Those that a job keeps to itself, and for a job that wants the same, those with any job. */
    BitSet closedTo(JobNeeds needs, Pool pool) {
        BitSet closed = new BitSet();
        for (FreeResources free : pool.resources) {
            if ((free.tenants.keepsBlock() || (needs.keepsBlocks && !free.usedCores.isEmpty()))
                    && blockOf(free) != NONE) {
                closed.set(blockOf(free));
            }
        }
        return closed;
    }

    /** Why a node with room is still not to be had, or not enough. */
    String obstacle(FreeResources free, JobNeeds needs, BitSet closed) {
        int block = blockOf(free);
        if (block == NONE) {
            return "is in no block";
        }
        String name =
                "its block " + Words.printable(topology.switches().get(block).name());
        return closed.get(block)
                ? name
                        + (needs.keepsBlocks
                                ? " has other jobs, and --exclusive=topo allows none"
                                : " is kept by a job with --exclusive=topo")
                : "has room, but too few nodes do in "
                        + (needs.request.segment > 0
                                ? "blocks that can hold a segment"
                                : spanFor(needs.minNodes) == 1 ? name : "neighbouring blocks");
    }
}
