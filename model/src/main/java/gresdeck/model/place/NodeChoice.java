package gresdeck.model.place;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Picks the nodes for a job from their offers. */
final class NodeChoice {
    /** Neighbours in the node table that have the same rank. */
    private static final class Run {
        final List<Offer> offers = new ArrayList<>();
        final long rank;
        long cpus;

        Run(long rank) {
            this.rank = rank;
        }
    }

    private final Needs needs;
    private final List<Offer> chosen = new ArrayList<>();
    private final long[] missingGpus;
    private long missingTasks;

    private NodeChoice(Needs needs) {
        this.needs = needs;
        missingTasks = needs.tasks;
        missingGpus = needs.demands.stream()
                .mapToLong(demand -> demand.per() == Request.Per.JOB ? demand.count() : 0)
                .toArray();
    }

    /** In table order; empty if the job does not fit. */
    static List<Offer> choose(Pool pool, Needs needs) {
        needs.keepsNear = true;
        List<Offer> near = attempt(pool, needs);
        needs.keepsNear = !near.isEmpty()
                || needs.request.bindsGpus
                || needs.demands.stream().noneMatch(Request.Demand::isGpu);
        return needs.keepsNear ? near : attempt(pool, needs);
    }

    private static List<Offer> attempt(Pool pool, Needs needs) {
        NodeChoice choice = new NodeChoice(needs);
        boolean listIsBinding = needs.request.required.size() <= needs.maxNodes;
        List<Run> runs = new ArrayList<>();
        Run run = null;
        int previous = -2;
        for (int position : pool.members(needs.partition.name())) {
            Offer offer = Offer.of(pool.rooms[position], needs, null);
            if (offer != null
                    && listIsBinding
                    && !needs.request.required.isEmpty()
                    && needs.request.required.contains(offer.room().node.name())) {
                choice.take(offer);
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
        if ((listIsBinding && choice.chosen.size() < needs.request.required.size()) || !choice.fillsQuotas(runs)) {
            return List.of();
        }
        if (needs.leastLoaded) {
            choice.leastLoadedFirst(runs);
        } else {
            choice.bestFit(runs);
        }
        choice.chosen.sort(Comparator.comparing(
                offer -> pool.positions.get(offer.room().node.name())));
        return choice.isMet() ? choice.chosen : List.of();
    }

    private boolean fillsQuotas(List<Run> runs) {
        List<Offer> uncounted = new ArrayList<>(chosen);
        for (Constraint.Quota quota : needs.request.constraint.quotas) {
            List<Offer> best = Stream.concat(
                            uncounted.stream(),
                            runs.stream()
                                    .flatMap(run -> run.offers.stream())
                                    .sorted(Comparator.comparingLong(Offer::rank)
                                            .thenComparingInt(Offer::cpus)))
                    .filter(offer -> quota.test().test(offer.room().node.activeFeatures()))
                    .limit(quota.nodes())
                    .toList();
            if (best.size() < quota.nodes()) {
                return false;
            }
            best.stream().filter(offer -> !uncounted.remove(offer)).forEach(this::take);
            Set<Offer> taken = Set.copyOf(best);
            runs.forEach(run -> run.offers.removeIf(taken::contains));
        }
        return chosen.size() <= needs.maxNodes;
    }

    private boolean isMet() {
        return isMetWith(List.of());
    }

    private boolean isMetWith(List<Offer> more) {
        long tasks = missingTasks;
        for (Offer offer : more) {
            tasks -= offer.tasks();
        }
        for (int i = 0; i < missingGpus.length; i++) {
            long gpus = missingGpus[i];
            for (Offer offer : more) {
                gpus -= offer.gpus()[i];
            }
            if (gpus > 0) {
                return false;
            }
        }
        return tasks <= 0 && chosen.size() + more.size() >= needs.minNodes;
    }

    private boolean wantsMore() {
        return chosen.size() < needs.maxNodes && (!isMet() || needs.takesMostNodes);
    }

    private void take(Offer offer) {
        chosen.add(offer);
        missingTasks -= offer.tasks();
        for (int i = 0; i < missingGpus.length; i++) {
            missingGpus[i] -= offer.gpus()[i];
        }
    }

    private void leastLoadedFirst(List<Run> runs) {
        runs.stream()
                .flatMap(run -> run.offers.stream())
                .sorted(Comparator.comparingLong((Offer offer) -> offer.rank() >> 8)
                        .thenComparingDouble(offer ->
                                -offer.room().freeCpus() / (double) offer.room().allCpus()))
                .takeWhile(offer -> wantsMore())
                .forEachOrdered(this::take);
    }

    private void bestFit(List<Run> runs) {
        while (wantsMore() && !runs.isEmpty()) {
            Run best = runs.get(0);
            boolean bestSuffices = isMetWith(best.offers);
            for (Run run : runs) {
                boolean suffices = run.rank <= best.rank && isMetWith(run.offers);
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
    private void takeFrom(List<Offer> offers) {
        Offer tightest = null;
        for (Offer offer : needs.takesMostNodes ? List.<Offer>of() : offers) {
            if ((tightest == null || offer.cpus() < tightest.cpus()) && isMetWith(List.of(offer))) {
                tightest = offer;
            }
        }
        for (Offer offer : tightest == null ? offers : List.of(tightest)) {
            boolean isLast = chosen.size() + 1 == needs.maxNodes;
            if (wantsMore() && (!isLast || isMetWith(List.of(offer)))) {
                take(offer);
            }
        }
    }
}
