package gresdeck.model.place;

import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** What sbatch or slurmctld rejects before looking at any node. */
final class Refusals {
    private Refusals() {}

    static Optional<String> of(Pool pool, Request request) {
        return Stream.concat(
                        unknownWords(pool, request),
                        Stream.of(contradiction(
                                request, pool.cluster.config().version().orElse(SlurmVersion.NEWEST))))
                .filter(reason -> !reason.isEmpty())
                .findFirst();
    }

    private static Stream<String> unknownWords(Pool pool, Request request) {
        List<String> reasons = new ArrayList<>();
        unknown(reasons, "partition", Words.items(request.get("partition")), pool.partitionNames());
        for (Request.Demand demand : request.demands) {
            if (!pool.gresKinds().contains(demand.name())) {
                unknown(
                        reasons,
                        "GRES",
                        List.of(demand.name()),
                        pool.gresKinds().stream()
                                .filter(kind -> !kind.contains(":"))
                                .toList());
            }
            unknown(
                    reasons,
                    (demand.isGpu() ? "GPU" : demand.name()) + " type",
                    Stream.ofNullable(demand.type()).toList(),
                    pool.typesOf(demand.name()));
        }
        unknown(reasons, "feature", request.constraint.features, pool.features());
        unknown(reasons, "node", request.required, pool.positions.keySet());
        unknown(reasons, "node", request.excluded, pool.positions.keySet());
        unknown(
                reasons,
                "reservation",
                Words.items(request.get("reservation")),
                pool.cluster.context().reservations().stream()
                        .map(Reservation::name)
                        .toList());
        List<Partition> partitions = pool.cluster.context().partitions();
        if (request.get("partition").isEmpty()
                && !partitions.isEmpty()
                && partitions.stream().noneMatch(Partition::isDefault)) {
            reasons.add("The cluster has no default partition, so name one.");
        }
        return reasons.stream();
    }

    private static void unknown(List<String> reasons, String what, Collection<String> words, Collection<String> valid) {
        words.stream()
                .filter(word -> !valid.contains(word))
                .findFirst()
                .ifPresent(word -> reasons.add("There is no " + what + " " + Words.quoted(word) + "."
                        + Words.nearest(word, valid)
                                .map(near -> " The nearest is " + Words.printable(near) + ".")
                                .orElse("")));
    }

    private static String contradiction(Request request, SlurmVersion version) {
        ToLongFunction<Request.Per> gpus = per -> request.demands.stream()
                .filter(demand -> demand.isGpu() && demand.per() == per)
                .mapToLong(Request.Demand::count)
                .sum();
        long total = gpus.applyAsLong(Request.Per.JOB);
        long perNode = gpus.applyAsLong(Request.Per.NODE);
        long perTask = gpus.applyAsLong(Request.Per.TASK);
        boolean anyGpu = request.demands.stream().anyMatch(Request.Demand::isGpu);
        if (Stream.of(request.memoryPerNode, request.memoryPerCpu, request.memoryPerGpu)
                        .filter(OptionalLong::isPresent)
                        .count()
                > 1) {
            return "--mem, --mem-per-cpu and --mem-per-gpu exclude one another.";
        }
        if (request.cpusPerGpu > 0 && request.cpusPerTask > 0) {
            return "--cpus-per-gpu and --cpus-per-task exclude each other.";
        }
        if (request.memoryPerGpu.isPresent() && !anyGpu && version.atLeast(23, 2)) {
            return "--mem-per-gpu needs a GPU request.";
        }
        if (request.get("constraint").contains("!") && !version.atLeast(25, 5)) {
            return "This Slurm has no ! in --constraint.";
        }
        if (request.maxNodes < request.minNodes) {
            return "The range of --nodes runs backwards.";
        }
        if (anyGpu && request.demands.stream().anyMatch(Request.Demand::isShared)) {
            return "One job cannot have both whole GPUs and shares.";
        }
        if (version.atLeast(26, 5)
                && request.options.containsKey("gpus-per-node")
                && request.get("gres").contains("gpu")) {
            return "--gpus-per-node and --gres=gpu exclude each other.";
        }
        if (gpus.applyAsLong(Request.Per.SOCKET) > 0 && request.socketsPerNode == 0) {
            return "--gpus-per-socket needs --sockets-per-node.";
        }
        if (perTask > 0 && total == 0 && request.tasks == 0 && request.tasksPerNode == 0) {
            return "--gpus-per-task needs --ntasks or --gpus.";
        }
        if (total > 0 && total < request.minNodes) {
            return "--gpus must be at least the number of nodes, as each needs one.";
        }
        if (total > 0
                && ((perNode > 0
                                && (total % perNode != 0
                                        || (request.minNodes > 0 && total / perNode < request.minNodes)
                                        || (request.maxNodes > 0 && total / perNode > request.maxNodes)))
                        || (perTask > 0
                                && (total % perTask != 0
                                        || (request.tasks > 0 && request.tasks * perTask != total))))) {
            return "--gpus must be the count for each node or task, times the nodes or tasks.";
        }
        if (!Collections.disjoint(request.required, request.excluded)) {
            return "A node is in both --nodelist and --exclude.";
        }
        return request.required.size() > request.maxNodes && request.maxNodes > 0 && !version.atLeast(23, 2)
                ? "--nodelist has more nodes than --nodes allows."
                : "";
    }
}
