package gresdeck.model.place;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Picks nodes under topology/block. The rules are from Slurm's manual, and the tie-breaks from recorded placements. */
final class BlockChoice {
    private final JobNeeds needs;
    private final BlockLayout layout;
    private final BitSet closed;

    /** For each base block, what its nodes still offer. */
    private final List<List<NodeOffer>> left = new ArrayList<>();

    private BlockChoice(JobNeeds needs, List<NodeOffer> offers, BlockLayout layout, BitSet closed) {
        this.needs = needs;
        this.layout = layout;
        IntStream.range(0, layout.count()).forEach(block -> left.add(new ArrayList<>()));
        this.closed = closed;
        for (NodeOffer offer : offers) {
            int block = layout.blockOf(offer.free());
            if (block != BlockLayout.NONE && !closed.get(block)) {
                left.get(block).add(offer);
            }
        }
    }

    /** False if no block of the job's level can hold it. */
    static boolean complete(Pool pool, JobNeeds needs, ChosenNodes chosen, List<NodeOffer> offers, BlockLayout layout) {
        BitSet closed = layout.closedTo(needs, pool);
        int segment = needs.request.segment;
        return chosen.complete(offers, (attempt, left) -> {
            BlockChoice choice = new BlockChoice(needs, left, layout, closed);
            return (segment == 0 || segment >= needs.minNodes)
                    ? choice.whole(attempt, left.size())
                    : choice.inSegments(attempt, segment);
        });
    }

    private boolean whole(ChosenNodes chosen, int offered) {
        int most = needs.takesMaxNodes ? Math.min(needs.maxNodes, offered + chosen.offers.size()) : needs.minNodes;
        for (int nodes = most; nodes >= needs.minNodes; nodes--) {
            List<NodeOffer> found = pick(chosen, nodes, false);
            if (!found.isEmpty()) {
                found.stream().skip(chosen.offers.size()).forEach(chosen::take);
                return true;
            }
        }
        return false;
    }

    private boolean inSegments(ChosenNodes chosen, int segment) {
        while (chosen.offers.size() < needs.minNodes) {
            List<NodeOffer> found = pick(new ChosenNodes(needs), segment, true);
            if (found.isEmpty()) {
                return false;
            }
            found.forEach(chosen::take);
            left.get(layout.blockOf(found.get(0).free())).removeAll(found);
        }
        return true;
    }

    /** The blocks of one level are runs of base blocks. The one with the lowest weight and then the fewest nodes wins, and of equals the last. */
    private List<NodeOffer> pick(ChosenNodes required, int nodes, boolean isSegment) {
        int span = layout.spanFor(nodes);
        List<NodeOffer> best = List.of();
        long bestRank = Long.MAX_VALUE;
        int bestSize = Integer.MAX_VALUE;
        for (int first = 0; first < layout.count(); first += span) {
            int end = Math.min(layout.count(), first + span);
            List<NodeOffer> all =
                    left.subList(first, end).stream().flatMap(List::stream).toList();
            long rank = all.stream().mapToLong(NodeOffer::rank).min().orElse(Long.MAX_VALUE);
            if (rank < bestRank || (rank == bestRank && all.size() <= bestSize)) {
                List<NodeOffer> found = fill(first, end, required, nodes, isSegment);
                // Slurm settles on a block before it counts a total of GPUs, and then leaves the job waiting.
                if (!found.isEmpty()
                        || (needs.request.gpus(Request.Per.JOB) > 0
                                && required.offers.isEmpty()
                                && all.size() >= nodes)) {
                    best = found;
                    bestRank = rank;
                    bestSize = all.size();
                }
            }
        }
        return best;
    }

    /** Empty unless the job fits in these base blocks, on no more blocks of the level below than its size calls for. */
    private List<NodeOffer> fill(int first, int end, ChosenNodes required, int nodes, boolean isSegment) {
        ChosenNodes attempt = required.copy();
        int lowerSpan = layout.spanBelow(nodes);
        int mostParts = (nodes + lowerSpan * layout.base() - 1) / (lowerSpan * layout.base());
        Set<Integer> parts = new HashSet<>();
        Deque<Integer> begun = new ArrayDeque<>();
        for (NodeOffer offer : required.offers) {
            int block = layout.blockOf(offer.free());
            if (block < first || block >= end || closed.get(block)) {
                return List.of();
            }
            parts.add(block / lowerSpan);
            begun.add(block);
        }
        List<Integer> unused = IntStream.range(first, end).boxed().collect(toCollection(ArrayList::new));
        BooleanSupplier wantsMore =
                () -> attempt.offers.size() < nodes || (!isSegment && !needs.takesMaxNodes && attempt.wantsMore());
        while (wantsMore.getAsBoolean()) {
            unused.removeIf(block ->
                    left.get(block).isEmpty() || (parts.size() >= mostParts && !parts.contains(block / lowerSpan)));
            if (unused.isEmpty()) {
                return List.of();
            }
            begun.retainAll(unused);
            Integer block = begun.isEmpty() ? bestFit(unused, nodes - attempt.offers.size()) : begun.remove();
            unused.remove(block);
            parts.add(block / lowerSpan);
            left.get(block).stream()
                    .sorted(Comparator.comparingLong(NodeOffer::rank))
                    .takeWhile(offer -> wantsMore.getAsBoolean())
                    .forEachOrdered(attempt::take);
        }
        return (isSegment || attempt.isMet()) && parts.size() <= mostParts ? attempt.offers : List.of();
    }

    /** The smallest block that suffices, or else the largest. */
    private int bestFit(List<Integer> blocks, int missing) {
        return blocks.stream()
                .reduce((best, next) -> {
                    int has = left.get(best).size();
                    int other = left.get(next).size();
                    return (has >= missing ? other >= missing && other <= has : other >= has) ? next : best;
                })
                .orElseThrow();
    }
}
