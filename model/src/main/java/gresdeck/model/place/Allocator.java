package gresdeck.model.place;

import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Decides whether a request starts, waits or is refused, as if it were first in the queue. */
public final class Allocator {
    private Allocator() {}

    public static Placement place(Pool pool, Request request) {
        Optional<String> refusal = Refusals.of(pool, request);
        if (refusal.isPresent()) {
            return new Placement(Placement.Outcome.REFUSED, "", List.of(), refusal.get());
        }
        return needs(pool, request).stream()
                .map(needs -> place(pool, needs))
                .min(Comparator.comparing(Placement::outcome))
                .orElseThrow();
    }

    /** One for each partition that the request names, and each feature that all its nodes may share. A cluster whose partitions are not known counts as one. */
    static List<Needs> needs(Pool pool, Request request) {
        List<Partition> known = pool.cluster.context().partitions();
        List<String> names = Words.items(request.get("partition"));
        List<Partition> partitions = names.isEmpty()
                ? List.of(
                        known.stream().filter(Partition::isDefault).findFirst().orElse(new Partition("", Map.of())))
                : names.stream()
                        .map(name -> known.stream()
                                .filter(partition -> partition.name().equals(name))
                                .findFirst()
                                .orElse(new Partition(name, Map.of())))
                        .toList();
        return partitions.stream()
                .flatMap(partition -> request.alternatives().stream().map(one -> new Needs(one, partition, pool)))
                .toList();
    }

    private static Placement place(Pool pool, Needs needs) {
        Partition partition = needs.partition;
        BiFunction<Boolean, String, Placement> without = (refused, reason) -> new Placement(
                refused ? Placement.Outcome.REFUSED : Placement.Outcome.WAITS, partition.name(), List.of(), reason);
        String state = partition.setting("State");
        if (state.equals("DRAIN") || state.equals("INACTIVE")) {
            return without.apply(true, "The partition takes no new jobs: it is " + Words.lower(state) + ".");
        }
        Optional<String> outsider = needs.request.required.stream()
                .filter(node -> !partition.name().isEmpty()
                        && needs.request.required.size() <= needs.maxNodes
                        && !pool.cluster.node(node).orElseThrow().partitions().contains(partition.name()))
                .findFirst();
        if (outsider.isPresent()) {
            return without.apply(
                    true,
                    Words.printable(outsider.get()) + " is not in the partition " + Words.printable(partition.name())
                            + ".");
        }
        String beyond = beyondPartition(pool, needs);
        String limit = beyond.isEmpty() ? brokenLimit(needs) : beyond;
        if (!limit.isEmpty()) {
            boolean refused = pool.cluster.config().get("EnforcePartLimits").matches("ALL|ANY|YES")
                    || (beyond.isEmpty()
                            ? needs.version.atLeast(23, 2) && neverFits(pool, needs)
                            : refusesBeyondPartition(needs));
            return without.apply(refused, limit + (refused ? "" : " Slurm takes the job, but never starts it."));
        }
        List<Offer> offers = NodeChoice.choose(pool, needs);
        if (offers.isEmpty()) {
            boolean sharesDoNotFit = needs.demands.stream().anyMatch(Request.Demand::isShared)
                    && needs.reserved.isEmpty()
                    && NodeChoice.choose(pool.idle(), needs).isEmpty();
            boolean never = neverFits(pool, needs);
            return without.apply(
                    never,
                    never
                            ? "Even on an empty cluster, no nodes of the partition could run it."
                            : sharesDoNotFit
                                    ? (needs.exclusive
                                                    ? "An exclusive job asks for all of a node's shares, and they must fit on one GPU."
                                                    : "Its shares must fit on one GPU, and none has that many.")
                                            + " Slurm takes the job, but never starts it."
                                    : "");
        }
        return state.equals("DOWN")
                ? without.apply(false, "The partition is down.")
                : new Placement(Placement.Outcome.STARTS, partition.name(), NodeShare.allocate(offers, needs), "");
    }

    private static boolean neverFits(Pool pool, Needs needs) {
        needs.loosenForSubmission();
        return NodeChoice.choose(pool.idle(), needs).isEmpty();
    }

    /** In the lab, 24.11 always refused such a job, 22.05 only if it named several partitions, and 26.05 never. */
    private static boolean refusesBeyondPartition(Needs needs) {
        return !needs.version.atLeast(25, 5)
                && (needs.version.atLeast(24, 11)
                        || needs.request.get("partition").contains(","));
    }

    private static String beyondPartition(Pool pool, Needs needs) {
        long cpus = Needs.number(needs.partition.setting("TotalCPUs"));
        int nodes = pool.members(needs.partition.name()).length;
        if (needs.minNodes > nodes) {
            return "It needs " + Words.count(needs.minNodes, "node") + ", and the partition has " + nodes + ".";
        }
        return cpus > 0 && needs.totalCpus() > cpus
                ? "It needs " + needs.totalCpus() + " CPUs, and the partition has " + cpus + "."
                : "";
    }

    private static String brokenLimit(Needs needs) {
        Partition partition = needs.partition;
        long mostNodes = Needs.number(partition.setting("MaxNodes"));
        Optional<Duration> mostTime = Request.duration(partition.setting("MaxTime"));
        if (mostNodes > 0 && needs.minNodes > mostNodes) {
            return "It needs " + Words.count(needs.minNodes, "node") + ", and the partition gives a job at most "
                    + mostNodes + ".";
        }
        if (mostTime.isPresent()
                && needs.request
                        .time
                        .filter(time -> time.compareTo(mostTime.get()) > 0)
                        .isPresent()) {
            return "Its time limit is above the partition's " + partition.setting("MaxTime") + ".";
        }
        return "";
    }
}
