package gresdeck.model.place;

import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Decides whether a request starts, waits or is refused, as if it were first in the queue. */
public final class Allocator {
    private Allocator() {}

    public static Placement place(Pool pool, Request request) {
        Optional<String> refusal = SubmitCheck.of(pool, request);
        if (refusal.isPresent()) {
            return new Placement(Placement.Outcome.REFUSED, "", List.of(), refusal.get());
        }
        return needs(pool, request).stream()
                .map(needs -> place(pool, needs))
                .min(Comparator.comparing(Placement::outcome))
                .orElseThrow();
    }

    /** One for each partition that the request names, and each feature that all its nodes may share. A cluster whose partitions are not known counts as one. */
    static List<JobNeeds> needs(Pool pool, Request request) {
        List<Partition> known = pool.cluster.context().partitions();
        List<Partition> partitions = new ArrayList<>();
        for (String name : Words.items(request.get("partition"))) {
            partitions.add(find(known, partition -> partition.name().equals(name), name));
        }
        if (partitions.isEmpty()) {
            partitions.add(find(known, Partition::isDefault, ""));
        }
        return partitions.stream()
                .flatMap(partition -> request.alternatives().stream().map(one -> new JobNeeds(one, partition, pool)))
                .toList();
    }

    private static Partition find(List<Partition> known, Predicate<Partition> test, String nameIfUnknown) {
        return known.stream().filter(test).findFirst().orElse(new Partition(nameIfUnknown, Map.of()));
    }

    private static Placement place(Pool pool, JobNeeds needs) {
        Partition partition = needs.partition;
        BiFunction<Boolean, String, Placement> notStarted = (refused, reason) -> new Placement(
                refused ? Placement.Outcome.REFUSED : Placement.Outcome.WAITS, partition.name(), List.of(), reason);
        String state = partition.setting("State");
        if (state.equals("DRAIN") || state.equals("INACTIVE")) {
            return notStarted.apply(true, "The partition takes no new jobs: it is " + Words.lower(state) + ".");
        }
        Optional<String> nodeOutsidePartition = needs.request.required.stream()
                .filter(node -> !partition.name().isEmpty()
                        && needs.request.required.size() <= needs.maxNodes
                        && !pool.cluster.node(node).orElseThrow().partitions().contains(partition.name()))
                .findFirst();
        if (nodeOutsidePartition.isPresent()) {
            return notStarted.apply(
                    true,
                    Words.printable(nodeOutsidePartition.get()) + " is not in the partition "
                            + Words.printable(partition.name()) + ".");
        }
        String tooLarge = exceedsPartitionSize(pool, needs);
        String limit = tooLarge.isEmpty() ? exceededLimit(needs) : tooLarge;
        if (!limit.isEmpty()) {
            boolean refused = pool.cluster.config().get("EnforcePartLimits").matches("ALL|ANY|YES")
                    || (tooLarge.isEmpty()
                            ? needs.version.atLeast(23, 2) && neverFits(pool, needs)
                            : refusesOversizedJob(needs));
            return notStarted.apply(refused, limit + (refused ? "" : " Slurm takes the job, but never starts it."));
        }
        List<NodeOffer> offers = NodeChoice.choose(pool, needs);
        if (offers.isEmpty()) {
            boolean sharesDoNotFit = needs.demands.stream().anyMatch(Request.Demand::isShared)
                    && needs.reserved.isEmpty()
                    && NodeChoice.choose(pool.idle(), needs).isEmpty();
            if (neverFits(pool, needs)) {
                return notStarted.apply(true, "Even on an empty cluster, no nodes of the partition could run it.");
            }
            String cause = needs.exclusive
                    ? "An exclusive job asks for all of a node's shares, and they must fit on one GPU."
                    : "Its shares must fit on one GPU, and none has that many.";
            return notStarted.apply(false, sharesDoNotFit ? cause + " Slurm takes the job, but never starts it." : "");
        }
        return state.equals("DOWN")
                ? notStarted.apply(false, "The partition is down.")
                : new Placement(Placement.Outcome.STARTS, partition.name(), NodeAllocator.allocate(offers, needs), "");
    }

    private static boolean neverFits(Pool pool, JobNeeds needs) {
        needs.relaxToSubmitCheck();
        return NodeChoice.choose(pool.idle(), needs).isEmpty();
    }

    /** In the lab, 24.11 always refused such a job, 22.05 only if it named several partitions, and 26.05 never. */
    private static boolean refusesOversizedJob(JobNeeds needs) {
        return !needs.version.atLeast(25, 5)
                && (needs.version.atLeast(24, 11)
                        || needs.request.get("partition").contains(","));
    }

    private static String exceedsPartitionSize(Pool pool, JobNeeds needs) {
        long cpus = JobNeeds.number(needs.partition.setting("TotalCPUs"));
        int nodes = pool.members(needs.partition.name()).length;
        if (needs.minNodes > nodes) {
            return "It needs " + Words.count(needs.minNodes, "node") + ", and the partition has " + nodes + ".";
        }
        return cpus > 0 && needs.totalCpus() > cpus
                ? "It needs " + needs.totalCpus() + " CPUs, and the partition has " + cpus + "."
                : "";
    }

    private static String exceededLimit(JobNeeds needs) {
        Partition partition = needs.partition;
        long maxNodes = JobNeeds.number(partition.setting("MaxNodes"));
        Optional<Duration> maxTime = Request.duration(partition.setting("MaxTime"));
        if (maxNodes > 0 && needs.minNodes > maxNodes) {
            return "It needs " + Words.count(needs.minNodes, "node") + ", and the partition gives a job at most "
                    + maxNodes + ".";
        }
        Optional<Duration> time = needs.request.time;
        if (maxTime.isPresent() && time.isPresent() && time.get().compareTo(maxTime.get()) > 0) {
            return "Its time limit is above the partition's " + partition.setting("MaxTime") + ".";
        }
        return "";
    }
}
