package gresdeck.model.place;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Picks the nodes for a job from their offers. */
final class NodeChoice {
    /** Neighbours in the node table that have the same rank. */
    private static final class Block {
        final List<NodeOffer> offers = new ArrayList<>();
        final long rank;
        long cpus;

        Block(long rank) {
            this.rank = rank;
        }
    }

    private final JobNeeds needs;
    private final ChosenNodes chosen;

    private NodeChoice(JobNeeds needs) {
        this.needs = needs;
        chosen = new ChosenNodes(needs);
    }

    /** In the order in which they were chosen; empty if the job does not fit. */
    static List<NodeOffer> choose(Pool pool, JobNeeds needs) {
        needs.requiresNearCores = true;
        List<NodeOffer> near = attempt(pool, needs);
        needs.requiresNearCores = !near.isEmpty()
                || needs.request.bindsGpus
                || needs.demands.stream().noneMatch(Request.Demand::isGpu);
        return needs.requiresNearCores ? near : attempt(pool, needs);
    }

    private static List<NodeOffer> attempt(Pool pool, JobNeeds needs) {
        NodeChoice choice = new NodeChoice(needs);
        boolean listIsBinding = needs.request.required.size() <= needs.maxNodes;
        List<Block> blocks = new ArrayList<>();
        Block block = null;
        int previous = -2;
        for (int position : pool.members(needs.partition.name())) {
            NodeOffer offer = NodeOffer.of(pool.resources[position], needs, null);
            if (offer != null
                    && listIsBinding
                    && !needs.request.required.isEmpty()
                    && needs.request.required.contains(offer.free().node.name())) {
                choice.chosen.take(offer);
            } else if (offer != null) {
                if (block == null || position != previous + 1 || block.rank != offer.rank()) {
                    block = new Block(offer.rank());
                    blocks.add(block);
                }
                block.offers.add(offer);
                block.cpus += offer.cpus();
                previous = position;
            }
        }
        if ((listIsBinding && choice.chosen.offers.size() < needs.request.required.size())
                || !choice.fillsQuotas(blocks)) {
            return List.of();
        }
        if (needs.leastLoaded) {
            choice.leastLoadedFirst(blocks);
        } else if (pool.tree(needs.partition).isPresent()) {
            TreeChoice.complete(
                    choice.chosen,
                    blocks.stream().flatMap(one -> one.offers.stream()).toList(),
                    pool.tree(needs.partition).get());
        } else {
            choice.bestFit(blocks);
        }

        return choice.chosen.isMet() ? choice.chosen.offers : List.of();
    }

    private boolean fillsQuotas(List<Block> blocks) {
        List<NodeOffer> uncounted = new ArrayList<>(chosen.offers);
        for (Constraint.Quota quota : needs.request.constraint.quotas) {
            List<NodeOffer> best = Stream.concat(
                            uncounted.stream(),
                            blocks.stream()
                                    .flatMap(block -> block.offers.stream())
                                    .sorted(Comparator.comparingLong(NodeOffer::rank)
                                            .thenComparingInt(NodeOffer::cpus)))
                    .filter(offer -> quota.test().test(offer.free().node.activeFeatures())
                            && (needs.isAtSubmission || providesAll(offer, quota.nodes())))
                    .limit(quota.nodes())
                    .toList();
            if (best.size() < quota.nodes()) {
                return false;
            }
            best.stream().filter(offer -> !uncounted.remove(offer)).forEach(chosen::take);
            Set<NodeOffer> taken = Set.copyOf(best);
            blocks.forEach(block -> block.offers.removeIf(taken::contains));
        }
        return chosen.offers.size() <= needs.maxNodes;
    }

    private void leastLoadedFirst(List<Block> blocks) {
        blocks.stream()
                .flatMap(block -> block.offers.stream())
                .sorted(Comparator.comparingLong((NodeOffer offer) -> offer.rank() >> 8)
                        .thenComparingDouble(offer ->
                                -offer.free().freeCpus() / (double) offer.free().allCpus()))
                .takeWhile(offer -> chosen.wantsMore())
                .forEachOrdered(chosen::take);
    }

    private void bestFit(List<Block> blocks) {
        while (chosen.wantsMore() && !blocks.isEmpty()) {
            Block best = blocks.get(0);
            boolean bestSuffices = chosen.isMetWith(best.offers);
            for (Block block : blocks) {
                boolean suffices = block.rank <= best.rank && chosen.isMetWith(block.offers);
                if (block.rank < best.rank
                        || (block.rank == best.rank
                                && (suffices
                                        ? !bestSuffices || block.cpus < best.cpus
                                        : !bestSuffices && block.cpus > best.cpus))) {
                    best = block;
                    bestSuffices = suffices;
                }
            }
            blocks.remove(best);
            takeFrom(best.offers);
        }
    }

    /** One node that completes the job is taken by best fit. Otherwise the run fills from its start. */
    private void takeFrom(List<NodeOffer> offers) {
        NodeOffer tightest = null;
        for (NodeOffer offer : needs.takesMaxNodes ? List.<NodeOffer>of() : offers) {
            if ((tightest == null || offer.cpus() < tightest.cpus()) && chosen.isMetWith(List.of(offer))) {
                tightest = offer;
            }
        }
        for (NodeOffer offer : tightest == null ? offers : List.of(tightest)) {
            boolean isLast = chosen.offers.size() + 1 == needs.maxNodes;
            if (chosen.wantsMore() && (!isLast || chosen.isMetWith(List.of(offer)))) {
                chosen.take(offer);
            }
        }
    }

    /** Slurm picks the nodes of each count as if they alone had to provide all tasks and GPUs. */
    private boolean providesAll(NodeOffer offer, long nodes) {
        return offer.tasks() * nodes >= needs.tasks
                && LongStream.of(offer.gpus()).sum() * nodes >= needs.request.gpus(Request.Per.JOB);
    }
}
