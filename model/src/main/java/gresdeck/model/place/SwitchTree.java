package gresdeck.model.place;

import gresdeck.model.queue.Topology;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The switches of topology/tree, indexed for choosing nodes. Switches are numbered in Slurm's order. */
final class SwitchTree {
    static final int NONE = -1;

    /** For each switch, the one above it. */
    final int[] parents;
    /** Whether a node lies under several leaves, or a switch under several others. */
    final boolean hasSharedBranches;

    private final Map<String, Integer> leafByNode = new HashMap<>();

    SwitchTree(Topology topology) {
        List<Topology.Switch> switches = topology.switches();
        Map<String, Integer> parentByName = new HashMap<>();
        boolean shared = false;
        for (int i = 0; i < switches.size(); i++) {
            Topology.Switch one = switches.get(i);
            for (String below : one.children().isEmpty() ? one.nodes() : one.children()) {
                shared |= (one.children().isEmpty() ? leafByNode : parentByName).putIfAbsent(below, i) != null;
            }
        }
        hasSharedBranches = shared;
        parents = switches.stream()
                .mapToInt(one -> parentByName.getOrDefault(one.name(), NONE))
                .toArray();
    }

    int leafOf(NodeOffer offer) {
        return leafOf(offer.free().node.name());
    }

    private int leafOf(String node) {
        Integer leaf = leafByNode.get(node);
        return leaf != null ? leaf : leafByNode.getOrDefault(Scenario.modelOf(node), NONE);
    }

    long leavesOf(Stream<String> nodes) {
        return nodes.mapToInt(node -> leafOf(node)).distinct().count();
    }

    int rootOf(int leaf) {
        int root = leaf;
        while (root != NONE && parents[root] != NONE) {
            root = parents[root];
        }
        return root;
    }

    /** The links between two switches. */
    int distance(int from, int to) {
        int up = 0;
        for (int above = from; above != NONE; above = parents[above], up++) {
            int down = 0;
            for (int other = to; other != NONE; other = parents[other], down++) {
                if (other == above) {
                    return up + down;
                }
            }
        }
        return up;
    }
}
