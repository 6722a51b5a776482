package gresdeck.model.place;

import gresdeck.model.accounting.Qos;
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
import java.util.stream.Stream;

/** What sbatch or slurmctld rejects before looking at any node. */
final class SubmitCheck {
    private SubmitCheck() {}

    static Optional<String> of(Pool pool, Request request) {
        SlurmVersion version = pool.cluster.config().versionOrNewest();
        return Stream.concat(
                        unknownWords(pool, request),
                        Stream.of(contradiction(request, version), others(pool, request), gpuCounts(request, version)))
                .filter(reason -> !reason.isEmpty())
                .findFirst();
    }

    /** A partition, type, feature, node or reservation that the request names and the cluster lacks. */
    static Optional<String> lacking(Pool pool, Request request) {
        return unknownWords(pool, request).findFirst();
    }

    private static Stream<String> unknownWords(Pool pool, Request request) {
        List<String> reasons = new ArrayList<>();
        unknown(reasons, "partition", Words.items(request.get("partition")), pool.partitionNames());
        for (Request.Demand demand : request.demands) {
            if (!pool.gresKinds().contains(demand.name())) {
                List<String> names = pool.gresKinds().stream()
                        .filter(kind -> !kind.contains(":"))
                        .toList();
                unknown(reasons, "GRES", List.of(demand.name()), names);
            }
            String what = (demand.isGpu() ? "GPU" : demand.name()) + " type";
            unknown(reasons, what, Stream.ofNullable(demand.type()).toList(), pool.typesOf(demand.name()));
        }
        // sbatch refuses any name that it does not know, but a job in the queue starts without one alternative.
        boolean isNew = !request.has(Request.QUEUED);
        if (isNew || !request.get("constraint").contains("|")) {
            unknown(reasons, "feature", request.constraint.features, pool.features());
        }
        unknown(reasons, "feature", new Constraint(request.get("prefer")).features, pool.features());
        pool.facts
                .accounting()
                .value()
                .filter(known -> pool.cluster.config().enforcesLimits())
                .ifPresent(known -> unknown(
                        reasons,
                        "QOS",
                        Words.items(Words.lower(request.get("qos"))),
                        known.allQos().stream().map(Qos::name).toList()));
        unknown(reasons, "node", request.required, pool.positions.keySet());
        if (isNew) {
            unknown(reasons, "node", request.excluded, pool.positions.keySet());
        }
        List<String> reservations = pool.cluster.context().reservations().stream()
                .map(Reservation::name)
                .toList();
        unknown(reasons, "reservation", Words.items(request.get("reservation")), reservations);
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
        boolean anyGpu = request.demands.stream().anyMatch(Request.Demand::isGpu);
        if (Stream.of(request.memoryPerNode, request.memoryPerCpu, request.memoryPerGpu)
                        .filter(OptionalLong::isPresent)
                        .count()
                > 1) {
            return "--mem, --mem-per-cpu and --mem-per-gpu exclude one another.";
        }
        if (!version.atLeast(23, 2)
                && Stream.of("gres", "gres-flags")
                        .anyMatch(option ->
                                request.has(option) && request.get(option).isEmpty())) {
            return "This Slurm takes no empty --gres or --gres-flags.";
        }
        if (request.cpusPerGpu > 0 && request.cpusPerTask > 0) {
            return "--cpus-per-gpu and --cpus-per-task exclude each other.";
        }
        if (request.memoryPerGpu.isPresent() && !anyGpu && version.atLeast(22, 5)) {
            return "--mem-per-gpu needs a GPU request.";
        }
        if (request.cpusPerGpu > 0 && !anyGpu && (version.atLeast(23, 2) || !request.demands.isEmpty())) {
            return "--cpus-per-gpu needs a GPU request.";
        }
        if (request.constraint.hasLooseCount() && (version.atLeast(23, 2) || request.constraint.quotas.size() > 1)) {
            return "Counts in --constraint need brackets, as in [a*1&b*2].";
        }
        if (request.constraint.lacksCounts()) {
            return "Features that are joined inside brackets need counts, as in [a*1&b*2].";
        }
        if (request.maxNodes > 0 && request.constraint.quotaNodes() > request.maxNodes) {
            return "The counts in --constraint add up to more nodes than --nodes allows.";
        }
        if (request.get("constraint").contains("!") && !version.atLeast(25, 5)) {
            return "This Slurm has no ! in --constraint.";
        }
        if (request.segment > 0
                && request.minNodes == request.maxNodes
                && request.minNodes > request.segment
                && request.minNodes % request.segment != 0) {
            return "The number of nodes must be a multiple of --segment.";
        }
        if ((request.segment > 0 || request.get("exclusive").equals("topo")) && !version.atLeast(24, 5)) {
            return "--segment and --exclusive=topo need Slurm 24.05.";
        }
        if (request.maxNodes < request.minNodes) {
            return "The range of --nodes runs backwards.";
        }
        if (anyGpu && request.demands.stream().anyMatch(Request.Demand::isShared)) {
            return "One job cannot have both whole GPUs and shares.";
        }
        if (!Collections.disjoint(request.required, request.excluded)) {
            return "A node is in both --nodelist and --exclude.";
        }
        return request.required.size() > request.maxNodes && request.maxNodes > 0 && !version.atLeast(23, 2)
                ? "--nodelist has more nodes than --nodes allows."
                : "";
    }

    /** Counts of GPUs that do not fit each other, or the nodes and tasks. */
    private static String gpuCounts(Request request, SlurmVersion version) {
        long total = request.gpus(Request.Per.JOB);
        long perNode = request.gpus(Request.Per.NODE);
        long perTask = request.gpus(Request.Per.TASK);
        long tasks = request.impliedTasks();
        List<Request.Demand> gpus =
                request.demands.stream().filter(Request.Demand::isGpu).toList();
        if (gpus.stream().map(demand -> demand.type() == null).distinct().count() > 1) {
            return "GPUs must be asked for either all with a type or all without.";
        }
        if (request.cpusPerGpu > 0
                && version.atLeast(24, 11)
                && gpus.stream().map(Request.Demand::type).distinct().count() > 1) {
            return "This Slurm does not take --cpus-per-gpu with several GPU types.";
        }
        if (version.atLeast(26, 5)
                && request.options.containsKey("gpus-per-node")
                && request.get("gres").contains("gpu")) {
            return "--gpus-per-node and --gres=gpu exclude each other.";
        }
        if (request.gpus(Request.Per.SOCKET) > 0 && request.socketsPerNode == 0) {
            return "--gpus-per-socket needs --sockets-per-node.";
        }
        if (perTask > 0
                && total == 0
                && tasks == 0
                && (request.tasksPerNode == 0 || (request.minNodes == 0 && version.atLeast(23, 2)))) {
            return "--gpus-per-task needs --ntasks or --gpus.";
        }
        int nodes = request.minNodes > 0 ? request.minNodes : request.required.size();
        if (total > 0 && total < Math.min(nodes, request.tasks > 0 ? request.tasks : nodes)) {
            return "--gpus must be at least the number of nodes, as each needs one.";
        }
        if (total > 0
                && ((perNode > 0 && !isMultiple(total, perNode, request.minNodes, request.maxNodes))
                        || (perTask > 0
                                && !isMultiple(total, perTask, Math.max(tasks, request.tasksPerNode), tasks)))) {
            return "--gpus must be the count for each node or task, times the nodes or tasks.";
        }
        if (total > 0
                && perTask > 0
                && request.tasksPerNode > 0
                && request.minNodes + request.tasks == 0
                && !version.atLeast(23, 2)
                && total / perTask != request.tasksPerNode) {
            return "This Slurm takes --ntasks-per-node for the number of tasks, which must be --gpus divided by"
                    + " --gpus-per-task.";
        }
        if (perNode > 0
                && perTask > 0
                && (!isMultiple(perNode, perTask, request.tasksPerNode, request.tasksPerNode)
                        || (tasks > 0 && !isMultiple(tasks * perTask, perNode, request.minNodes, request.maxNodes)))) {
            return "The GPUs of a node must be --gpus-per-task times the tasks on it.";
        }
        return "";
    }

    /** A most of 0 is no bound. */
    private static boolean isMultiple(long whole, long part, long min, long max) {
        return whole % part == 0 && whole / part >= min && (max == 0 || whole / part <= max);
    }

    private static String others(Pool pool, Request request) {
        if (request.has(SubmitOptions.STRAY_WORD)) {
            return "sbatch refuses the script, because " + Words.quoted(request.get(SubmitOptions.STRAY_WORD))
                    + " in an #SBATCH line is no option. Quote a value that has spaces.";
        }
        if (request.has("oversubscribe") && request.has("exclusive")) {
            return "--exclusive and --oversubscribe exclude each other.";
        }
        String maxArraySize = pool.cluster.config().get("MaxArraySize");
        OptionalLong lastIndex = Stream.of(
                        request.get("array").replaceAll("[%:]\\d*", "").split("[,-]"))
                .mapToLong(JobNeeds::number)
                .max();
        if (request.has("array")
                && Words.isDigits(maxArraySize)
                && lastIndex.orElse(0) >= JobNeeds.number(maxArraySize)) {
            return "The indices of an array must be below MaxArraySize, which is " + maxArraySize + ".";
        }
        return Licences.refusal(pool, request).orElse("");
    }
}
