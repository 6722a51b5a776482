package gresdeck.model.place;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The nodes that have been taken for a job so far, and what it still lacks. */
final class ChosenNodes {
    final List<NodeOffer> offers = new ArrayList<>();
    private final JobNeeds needs;
    private final long[] missingGpus;
    private long missingTasks;

    ChosenNodes(JobNeeds needs) {
        this.needs = needs;
        missingTasks = needs.tasks;
        missingGpus = needs.demands.stream()
                .mapToLong(demand -> demand.per() == Request.Per.JOB ? demand.count() : 0)
                .toArray();
    }

    ChosenNodes copy() {
        ChosenNodes copy = new ChosenNodes(needs);
        offers.forEach(copy::take);
        return copy;
    }

    /** If the nodes that it picks do not add up to the job, Slurm tries again without those that have least to give. */
    boolean complete(List<NodeOffer> among, BiPredicate<ChosenNodes, List<NodeOffer>> pick) {
        List<NodeOffer> left = among;
        while (isMetWith(left)) {
            ChosenNodes attempt = copy();
            if (pick.test(attempt, left) && attempt.isMet()) {
                attempt.offers.stream().skip(offers.size()).forEach(this::take);
                return true;
            }
            long least = left.stream().mapToLong(NodeOffer::size).min().orElse(Long.MAX_VALUE);
            left = left.stream().filter(offer -> offer.size() > least).toList();
            if (left.isEmpty()) {
                break;
            }
        }
        return false;
    }

    boolean isMet() {
        return isMetWith(List.of());
    }

    boolean isMetWith(List<NodeOffer> more) {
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
        return tasks <= 0 && offers.size() + more.size() >= needs.minNodes;
    }

    boolean wantsMore() {
        return offers.size() < needs.maxNodes && (!isMet() || needs.takesMaxNodes);
    }

    int missingNodes() {
        return (needs.takesMaxNodes ? needs.maxNodes : needs.minNodes) - offers.size();
    }

    long missingCpus() {
        return needs.totalCpus()
                - offers.stream()
                        .mapToLong(offer -> Math.min(
                                offer.cpus(), needs.tasks > 0 ? Long.MAX_VALUE : needs.totalCpus() / needs.minNodes))
                        .sum();
    }

    void take(NodeOffer offer) {
        offers.add(offer);
        missingTasks -= offer.tasks();
        for (int i = 0; i < missingGpus.length; i++) {
            missingGpus[i] -= offer.gpus()[i];
        }
    }
}
