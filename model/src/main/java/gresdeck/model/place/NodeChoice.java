package gresdeck.model.place;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Picks the nodes for a job from their offers. */
final class NodeChoice {
    /** Neighbours in the node table that have the same rank. */
    private static final class Run {
        final List<NodeOffer> offers = new ArrayList<>();
        final long rank;
        long cpus;

        Run(long rank) {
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
        List<Run> runs = new ArrayList<>();
        Run run = null;
        int previous = -2;
        for (int position : pool.members(needs.partition.name())) {
            NodeOffer offer = pool.isOpen(position) ? NodeOffer.of(pool.resources[position], needs, null) : null;
            if (offer != null
                    && listIsBinding
                    && !needs.request.required.isEmpty()
                    && needs.request.required.contains(offer.free().node.name())) {
                choice.chosen.take(offer);
            } else if (offer != null) {
                if (run == null || position != previous + 1 || run.rank != offer.rank()) {
                    run = new Run(offer.rank());
                    runs.add(run);
                }
                run.offers.add(offer);
                run.cpus += offer.cpus();
                previous = position;
            }
        }
        if ((listIsBinding && choice.chosen.offers.size() < needs.request.required.size())
                || !choice.fillsQuotas(runs)) {
            return List.of();
        }
        Optional<BlockLayout> layout = pool.blocks(needs.partition);
        if (layout.isPresent()) {
            if (!BlockChoice.complete(
                    pool,
                    needs,
                    choice.chosen,
                    runs.stream().flatMap(one -> one.offers.stream()).toList(),
                    layout.get())) {
                return List.of();
            }
        } else if (needs.leastLoaded) {
            choice.leastLoadedFirst(runs);
        } else if (pool.tree(needs.partition).isPresent()) {
            TreeChoice.complete(
                    choice.chosen,
                    runs.stream().flatMap(one -> one.offers.stream()).toList(),
                    pool.tree(needs.partition).get());
        } else {
            choice.bestFit(runs);
        }

        return choice.chosen.isMet() ? choice.chosen.offers : List.of();
    }

    private boolean fillsQuotas(List<Run> runs) {
        List<NodeOffer> uncounted = new ArrayList<>(chosen.offers);
        for (Constraint.Quota quota : needs.request.constraint.quotas) {
            List<NodeOffer> best = Stream.concat(
                            uncounted.stream(),
                            runs.stream()
                                    .flatMap(run -> run.offers.stream())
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
            runs.forEach(run -> run.offers.removeIf(taken::contains));
        }
        return chosen.offers.size() <= needs.maxNodes;
    }

    private void leastLoadedFirst(List<Run> runs) {
        runs.stream()
                .flatMap(run -> run.offers.stream())
                .sorted(Comparator.comparingLong((NodeOffer offer) -> offer.rank() >> 8)
                        .thenComparingDouble(offer ->
                                -offer.free().freeCpus() / (double) offer.free().allCpus()))
                .takeWhile(offer -> chosen.wantsMore())
                .forEachOrdered(chosen::take);
    }

    private void bestFit(List<Run> runs) {
        while (chosen.wantsMore() && !runs.isEmpty()) {
            Run best = runs.get(0);
            boolean bestSuffices = chosen.isMetWith(best.offers);
            for (Run run : runs) {
                boolean suffices = run.rank <= best.rank && chosen.isMetWith(run.offers);
                if (run.rank < best.rank
                        || (run.rank == best.rank
                                && (suffices
                                        ? !bestSuffices || run.cpus < best.cpus
                                        : !bestSuffices && run.cpus > best.cpus))) {
                    best = run;
                    bestSuffices = suffices;
                }
            }
            runs.remove(best);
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
