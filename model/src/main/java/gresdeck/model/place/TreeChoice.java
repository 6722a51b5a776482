package gresdeck.model.place;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/** Picks nodes under topology/tree, one leaf switch after another. */
final class TreeChoice {
    private final ChosenNodes chosen;
    private final SwitchTree tree;
    /** For each switch, the nodes and CPUs below it that the job could still take. */
    private final int[] nodes;

    private final long[] cpus;
    /** For each leaf, the sum of its distances to the leaves in use. */
    private final int[] distances;

    private final Map<Integer, List<NodeOffer>> byLeaf = new TreeMap<>();

    private TreeChoice(ChosenNodes chosen, SwitchTree tree) {
        this.chosen = chosen;
        this.tree = tree;
        nodes = new int[tree.parents.length];
        cpus = new long[nodes.length];
        distances = new int[nodes.length];
    }

    static void complete(ChosenNodes chosen, List<NodeOffer> offers, SwitchTree tree) {
        if (chosen.wantsMore() && !offers.isEmpty()) {
            chosen.complete(offers, (attempt, left) -> {
                new TreeChoice(attempt, tree).choose(left);
                return true;
            });
        }
    }

    private void choose(List<NodeOffer> offers) {
        List<NodeOffer> best = List.of();
        // Nodes of a lower weight are used wherever they lie, until those of one weight complete the job.
        for (List<NodeOffer> equal : underOneRoot(offers).stream()
                .collect(groupingBy(NodeOffer::rank, TreeMap::new, toList()))
                .values()) {
            if (chosen.isMetWith(equal) && equal.size() >= chosen.missingNodes()) {
                best = equal;
                break;
            }
            take(equal);
        }
        best.forEach(this::count);
        for (int leaf : chosen.offers.stream()
                .mapToInt(tree::leafOf)
                .distinct()
                .sorted()
                .toArray()) {
            use(leaf);
        }
        while (chosen.wantsMore() && !byLeaf.isEmpty()) {
            int missingNodes = chosen.missingNodes();
            long missingCpus = chosen.missingCpus();
            IntPredicate suffices = one -> nodes[one] >= missingNodes && cpus[one] >= missingCpus;
            int leaf = byLeaf.keySet().stream()
                    .reduce((first, next) -> isBetter(next, first, suffices) ? next : first)
                    .orElseThrow();
            use(leaf);
        }
    }

    private void use(int leaf) {
        take(byLeaf.getOrDefault(leaf, List.of()));
        byLeaf.remove(leaf);
        byLeaf.keySet().forEach(other -> distances[other] += tree.distance(leaf, other));
    }

    /** A job never spans switches that have none in common. */
    private List<NodeOffer> underOneRoot(List<NodeOffer> offers) {
        Map<Integer, List<NodeOffer>> byRoot =
                offers.stream().collect(groupingBy(offer -> tree.rootOf(tree.leafOf(offer)), TreeMap::new, toList()));
        byRoot.remove(SwitchTree.NONE);
        if (!chosen.offers.isEmpty()) {
            return byRoot.getOrDefault(tree.rootOf(tree.leafOf(chosen.offers.get(0))), List.of());
        }
        return byRoot.values().stream()
                .filter(chosen::isMetWith)
                .reduce((first, next) -> lowestRank(next) <= lowestRank(first) ? next : first)
                .orElse(List.of());
    }

    private static long lowestRank(List<NodeOffer> offers) {
        return offers.stream().mapToLong(NodeOffer::rank).min().orElseThrow();
    }

    private void count(NodeOffer offer) {
        int leaf = tree.leafOf(offer);
        byLeaf.computeIfAbsent(leaf, key -> new ArrayList<>()).add(offer);
        for (int above = leaf; above != SwitchTree.NONE; above = tree.parents[above]) {
            nodes[above]++;
            cpus[above] += offer.free().freeCpus();
        }
    }

    private void take(List<NodeOffer> offers) {
        offers.stream().takeWhile(offer -> chosen.wantsMore()).forEachOrdered(chosen::take);
    }

    /** The nearer leaf wins. At equal distance, the tighter fit wins. */
    private boolean isBetter(int leaf, int other, IntPredicate suffices) {
        return distances[leaf] == distances[other]
                ? compareFit(leaf, other, suffices) > 0
                : distances[leaf] < distances[other];
    }

    /** Positive if the first fits better. If neither suffices, the switches above them are compared. */
    private int compareFit(int first, int second, IntPredicate suffices) {
        if (suffices.test(first) != suffices.test(second)) {
            return suffices.test(first) ? 1 : -1;
        }
        if (suffices.test(first)) {
            return nodes[second] - nodes[first];
        }
        int aboveFirst = tree.parents[first];
        int aboveSecond = tree.parents[second];
        return aboveFirst != aboveSecond && aboveFirst != SwitchTree.NONE && aboveSecond != SwitchTree.NONE
                ? compareFit(aboveFirst, aboveSecond, suffices)
                : nodes[first] - nodes[second];
    }
}
