package gresdeck.model.place;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Nodes that a job does not get, and the constraint that decided against them. */
public record PassedOver(List<String> nodes, String reason) {
    public String sentence() {
        return Words.shortened(Hostlist.fold(nodes), 200) + ": " + reason;
    }

    static List<PassedOver> find(Pool pool, Request request, Placement placement) {
        List<JobNeeds> tried = Allocator.needs(pool, request);
        if (placement.starts()) {
            JobNeeds chosen = tried.stream()
                    .filter(one -> one.partition.name().equals(placement.partition())
                            && !NodeChoice.choose(pool, one).isEmpty())
                    .findFirst()
                    .orElseThrow();
            return inPartition(pool, chosen, placement);
        }
        boolean severalPartitions = Words.items(request.get("partition")).size() > 1;
        return tried.stream()
                .flatMap(needs -> inPartition(pool, needs, placement).stream()
                        .map(passed -> severalPartitions
                                ? new PassedOver(
                                        passed.nodes(), "in " + needs.partition.name() + ", " + passed.reason())
                                : passed))
                .distinct()
                .toList();
    }

    private static List<PassedOver> inPartition(Pool pool, JobNeeds needs, Placement placement) {
        Request request = needs.request;
        NodeChoice.choose(pool, needs); // Settles whether GPUs had to be beside free cores.
        Set<String> taken =
                placement.allocations().stream().map(Allocation::node).collect(toSet());
        long highestWeight = taken.stream()
                .mapToLong(name -> pool.cluster.node(name).orElseThrow().weight())
                .max()
                .orElse(0);
        Map<String, List<String>> nodes = new LinkedHashMap<>();
        Optional<BlockLayout> blocks = pool.blocks(needs.partition);
        BitSet closed = blocks.map(layout -> layout.closedTo(needs, pool)).orElseGet(BitSet::new);
        // While a node that the job must have is not to be had, the others do not matter.
        boolean lacksRequired = !placement.starts()
                && request.required.stream()
                        .map(pool.positions::get)
                        .anyMatch(position -> NodeOffer.of(pool.resources[position], needs, null) == null);
        for (int position : pool.members(needs.partition.name())) {
            FreeResources free = pool.resources[position];
            if (lacksRequired && !request.required.contains(free.node.name())) {
                continue;
            }
            Consumer<String> why = reason ->
                    nodes.computeIfAbsent(reason, key -> new ArrayList<>()).add(free.node.name());
            NodeOffer offer = taken.contains(free.node.name()) ? null : NodeOffer.of(free, needs, why);
            if (offer != null && blocks.isPresent()) {
                int block = blocks.get().blockOf(free);
                why.accept(
                        placement.starts() && block != BlockLayout.NONE && !closed.get(block)
                                ? "would do, but is not the best fit among the blocks"
                                : blocks.get().obstacle(free, needs, closed));
            } else if (offer != null) {
                why.accept(
                        placement.starts()
                                ? "would do, but " + whyNotPreferred(free, needs, highestWeight)
                                : whyNotEnough(offer, needs));
            }
        }
        return nodes.entrySet().stream()
                .map(entry -> new PassedOver(entry.getValue(), entry.getKey()))
                .toList();
    }

    private static String whyNotPreferred(FreeResources free, JobNeeds needs, long highestWeight) {
        if (!needs.request.required.isEmpty() && !needs.request.required.contains(free.node.name())) {
            return "is not in --nodelist";
        }
        if (free.asleep) {
            return "would have to boot";
        }
        if (free.node.weight() > highestWeight) {
            return "its weight is " + free.node.weight() + " against " + highestWeight;
        }
        return needs.leastLoaded
                ? "is not the least loaded"
                : "is not the best fit, with " + Words.count(free.freeCpus(), "CPU") + " free";
    }

    private static String whyNotEnough(NodeOffer offer, JobNeeds needs) {
        long total = needs.request.gpus(Request.Per.JOB);
        List<Constraint.Quota> quotas = needs.request.constraint.quotas;
        if (!quotas.isEmpty()) {
            return quotas.stream()
                    .filter(quota -> quota.test().test(offer.free().node.activeFeatures()))
                    .findFirst()
                    .map(quota -> "would do for the " + Words.count(quota.nodes(), "node") + " with "
                            + Words.printable(quota.text()))
                    .orElse("has room, but none of the features that --constraint counts");
        }
        return total > 0
                ? "could give " + LongStream.of(offer.gpus()).sum() + " of the " + Words.count(total, "GPU")
                : needs.tasks > offer.tasks()
                        ? "could run " + offer.tasks() + " of the " + Words.count(needs.tasks, "task")
                        : needs.minNodes > 1
                                ? "would do as one of the " + needs.minNodes + " nodes"
                                : "has room, so it is not the cause";
    }
}
