package gresdeck.model.place;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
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
    private final List<NodeOffer> chosen = new ArrayList<>();
    private final long[] missingGpus;
    private long missingTasks;

    private NodeChoice(JobNeeds needs) {
        this.needs = needs;
        missingTasks = needs.tasks;
        missingGpus = needs.demands.stream()
                .mapToLong(demand -> demand.per() == Request.Per.JOB ? demand.count() : 0)
                .toArray();
    }

    /** In table order; empty if the job does not fit. */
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
                choice.take(offer);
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
        if ((listIsBinding && choice.chosen.size() < needs.request.required.size()) || !choice.fillsQuotas(blocks)) {
            return List.of();
        }
        if (needs.leastLoaded) {
            choice.leastLoadedFirst(blocks);
        } else {
            choice.bestFit(blocks);
        }
        choice.chosen.sort(Comparator.comparing(
                offer -> pool.positions.get(offer.free().node.name())));
        return choice.isMet() ? choice.chosen : List.of();
    }

    private boolean fillsQuotas(List<Block> blocks) {
        List<NodeOffer> uncounted = new ArrayList<>(chosen);
        for (Constraint.Quota quota : needs.request.constraint.quotas) {
            List<NodeOffer> best = Stream.concat(
                            uncounted.stream(),
                            blocks.stream()
                                    .flatMap(block -> block.offers.stream())
                                    .sorted(Comparator.comparingLong(NodeOffer::rank)
                                            .thenComparingInt(NodeOffer::cpus)))
                    .filter(offer -> quota.test().test(offer.free().node.activeFeatures()))
                    .limit(quota.nodes())
                    .toList();
            if (best.size() < quota.nodes()) {
                return false;
            }
            best.stream().filter(offer -> !uncounted.remove(offer)).forEach(this::take);
            Set<NodeOffer> taken = Set.copyOf(best);
            blocks.forEach(block -> block.offers.removeIf(taken::contains));
        }
        return chosen.size() <= needs.maxNodes;
    }

    private boolean isMet() {
        return isMetWith(List.of());
    }

    private boolean isMetWith(List<NodeOffer> more) {
        long tasks = missingTasks;
        for (NodeOffer offer : more) {
            tasks -= offer.tasks();
        }
        for (int i = 0; i < missingGpus.length; i++) {
            long gpus = missingGpus[i];
            for (NodeOffer offer : more) {
                gpus -= offer.gpus()[i];
            }
            if (gpus > 0) {
                return false;
            }
        }
        return tasks <= 0 && chosen.size() + more.size() >= needs.minNodes;
    }

    private boolean wantsMore() {
        return chosen.size() < needs.maxNodes && (!isMet() || needs.takesMaxNodes);
    }

    private void take(NodeOffer offer) {
        chosen.add(offer);
        missingTasks -= offer.tasks();
        for (int i = 0; i < missingGpus.length; i++) {
            missingGpus[i] -= offer.gpus()[i];
        }
    }

    private void leastLoadedFirst(List<Block> blocks) {
        blocks.stream()
                .flatMap(block -> block.offers.stream())
                .sorted(Comparator.comparingLong((NodeOffer offer) -> offer.rank() >> 8)
                        .thenComparingDouble(offer ->
                                -offer.free().freeCpus() / (double) offer.free().allCpus()))
                .takeWhile(offer -> wantsMore())
                .forEachOrdered(this::take);
    }

    private void bestFit(List<Block> blocks) {
        while (wantsMore() && !blocks.isEmpty()) {
            Block best = blocks.get(0);
            boolean bestSuffices = isMetWith(best.offers);
            for (Block block : blocks) {
                boolean suffices = block.rank <= best.rank && isMetWith(block.offers);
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
            if ((tightest == null || offer.cpus() < tightest.cpus()) && isMetWith(List.of(offer))) {
                tightest = offer;
            }
        }
        for (NodeOffer offer : tightest == null ? offers : List.of(tightest)) {
            boolean isLast = chosen.size() + 1 == needs.maxNodes;
            if (wantsMore() && (!isLast || isMetWith(List.of(offer)))) {
                take(offer);
            }
        }
    }
}
