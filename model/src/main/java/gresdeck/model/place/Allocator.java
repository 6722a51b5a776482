package gresdeck.model.place;

import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Finds nodes for a request, as if it were first in the queue and no limit applied. {@link Prediction} adds the rest. */
public final class Allocator {
    private Allocator() {}

    public static Placement place(Pool pool, Request request) {
        return best(pool, request, needs -> place(pool, needs));
    }

    static Placement best(Pool pool, Request request, Function<JobNeeds, Placement> inPartition) {
        return SubmitCheck.of(pool, request)
                .map(reason -> Placement.refused("", reason))
                .orElseGet(() -> needs(pool, request).stream()
                        .map(inPartition)
                        .min(Comparator.comparing(Placement::outcome))
                        .orElseThrow());
    }

    /**
     * One for each partition that the request names, and each feature that all its nodes may share. A cluster whose
     * partitions are not known counts as one.
     */
    static List<JobNeeds> needs(Pool pool, Request request) {
        List<Partition> known = pool.cluster.context().partitions();
        List<Partition> partitions = new ArrayList<>();
        for (String name : Words.items(request.get("partition"))) {
            partitions.add(find(known, partition -> partition.name().equals(name), name));
        }
        if (partitions.isEmpty()) {
            partitions.add(find(known, Partition::isDefault, ""));
        }
        partitions.sort(Comparator.comparingLong(partition -> -JobNeeds.number(partition.setting("PriorityTier"))));
        return partitions.stream()
                .flatMap(partition -> request.alternatives().stream().map(one -> new JobNeeds(one, partition, pool)))
                .toList();
    }

    private static Partition find(List<Partition> known, Predicate<Partition> test, String nameIfUnknown) {
        return known.stream().filter(test).findFirst().orElse(new Partition(nameIfUnknown, Map.of()));
    }

    static Placement place(Pool pool, JobNeeds needs) {
        return PartitionRules.objection(pool, needs, List.of()).orElseGet(() -> onNodes(pool, needs));
    }

    static Placement onNodes(Pool pool, JobNeeds needs) {
        String partition = needs.partition.name();
        List<NodeOffer> offers = NodeChoice.choose(pool, needs);
        if (offers.isEmpty()) {
            return withoutRoom(pool, needs);
        }
        if (needs.partition.setting("State").equals("DOWN")) {
            return Placement.waits(partition, "PartitionDown", "The partition is down.");
        }
        long leaves = needs.maxSwitches == 0
                ? 0
                : pool.tree(needs.partition)
                        .map(tree -> tree.leavesOf(
                                offers.stream().map(offer -> offer.free().node.name())))
                        .orElse(0L);
        if (leaves > needs.maxSwitches) {
            return Placement.waits(
                    partition,
                    "Resources",
                    "The nodes that Slurm would pick lie under " + leaves + " leaf switches, and --switches allows "
                            + needs.maxSwitches + ". It waits up to " + Times.span(needs.switchWait)
                            + " from submission for a better set.");
        }
        return on(pool, needs, offers);
    }

    static Placement on(Pool pool, JobNeeds needs, List<NodeOffer> offers) {
        return Placement.starts(
                needs.partition.name(),
                NodeAllocator.allocate(
                        offers,
                        needs,
                        Comparator.comparing(
                                offer -> pool.positions.get(offer.free().node.name()))));
    }

    private static Placement withoutRoom(Pool pool, JobNeeds needs) {
        String partition = needs.partition.name();
        if (neverFits(pool, needs)) {
            return Placement.refused(
                    partition,
                    "Even on an empty cluster, no nodes of the partition could run it." + commonObstacle(pool, needs));
        }
        if (needs.demands.stream().anyMatch(Request.Demand::isShared)
                && needs.reserved.isEmpty()
                && NodeChoice.choose(pool.idle(), needs).isEmpty()) {
            String cause = needs.exclusive
                    ? "An exclusive job asks for all of a node's shares, and they must fit on one GPU."
                    : "Its shares must fit on one GPU, and none has that many.";
            return Placement.waits(partition, "Resources", cause + Placement.NEVER_STARTS);
        }
        return Placement.waits(partition, "Resources", "");
    }

    /** What keeps it off an empty node, if that is the same on all of the partition's first nodes. */
    private static String commonObstacle(Pool pool, JobNeeds needs) {
        Set<String> reasons = new HashSet<>();
        IntStream.of(pool.members(needs.partition.name()))
                .limit(64)
                .forEach(position -> NodeOffer.of(pool.idle().resources[position], needs, reasons::add));
        return reasons.size() == 1 ? " An empty node: " + reasons.iterator().next() + "." : "";
    }

    static boolean neverFits(Pool pool, JobNeeds needs) {
        return NodeChoice.choose(pool.idle(), needs.atSubmission(pool)).isEmpty();
    }
}
