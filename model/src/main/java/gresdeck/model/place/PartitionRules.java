package gresdeck.model.place;

import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A partition's state, and its limits on a job's size and time. */
final class PartitionRules {
    private record Excess(String code, String sentence) {}

    private PartitionRules() {}

    /** The flags are those of the job's QOS, some of which lift a partition's limit. */
    static Optional<Placement> objection(Pool pool, JobNeeds needs, List<String> qosFlags) {
        Partition partition = needs.partition;
        Optional<String> refusal = refusal(pool, needs);
        if (refusal.isPresent()) {
            return Optional.of(Placement.refused(partition.name(), refusal.get()));
        }
        return excess(pool, needs, qosFlags);
    }

    /** Only what also holds a job that is in the queue already. */
    static Optional<Placement> excess(Pool pool, JobNeeds needs, List<String> qosFlags) {
        Partition partition = needs.partition;
        Optional<Excess> tooLarge = exceedsSize(pool, needs);
        return tooLarge.or(() -> exceededLimit(needs, qosFlags)).map(excess -> {
            boolean refused = isEnforced(pool)
                    || (tooLarge.isEmpty()
                            ? needs.version.atLeast(23, 2)
                                    && !excess.code().equals("PartitionNodeLimit")
                                    && Allocator.neverFits(pool, needs)
                            : refusesOversizedJob(needs));
            return refused
                    ? Placement.refused(partition.name(), excess.sentence())
                    : Placement.waits(partition.name(), excess.code(), excess.sentence() + Placement.NEVER_STARTS);
        });
    }

    /** Whether a job that breaks a partition's limit is refused instead of left waiting. */
    static boolean isEnforced(Pool pool) {
        return pool.cluster.config().get("EnforcePartLimits").matches("ALL|ANY|YES");
    }

    private static Optional<String> refusal(Pool pool, JobNeeds needs) {
        Partition partition = needs.partition;
        String state = partition.setting("State");
        if (state.equals("DRAIN") || state.equals("INACTIVE")) {
            return Optional.of("The partition takes no new jobs: it is " + Words.lower(state) + ".");
        }
        if (partition.isOn("ReqResv") && needs.request.get("reservation").isEmpty()) {
            return Optional.of("The partition takes only jobs that name a reservation (ReqResv).");
        }
        if (needs.bindsTasks
                && needs.version.atLeast(23, 2)
                && needs.request.constraint.quotas.stream().anyMatch(quota -> quota.nodes() < needs.tasks)) {
            return Optional.of("With --gpus-per-task, this Slurm refuses a count in --constraint that is below the"
                    + " number of tasks.");
        }
        if (!needs.version.atLeast(25, 11) && Unmodelled.hasLargeSegment(pool, needs)) {
            return Optional.of("Before Slurm 25.11, a segment cannot be larger than a base block.");
        }
        long gpus = needs.request.gpus(Request.Per.JOB) + needs.request.gpus(Request.Per.TASK) * needs.tasks;
        if (gpus > 0 && needs.request.minNodes == 0 && gpus < JobNeeds.number(partition.setting("MinNodes"))) {
            return Optional.of(
                    "The partition's MinNodes is " + partition.setting("MinNodes") + ", and each node needs a GPU.");
        }
        return needs.request.required.stream()
                .filter(node -> !partition.name().isEmpty()
                        && needs.request.required.size() <= needs.maxNodes
                        && !pool.cluster.node(node).orElseThrow().partitions().contains(partition.name()))
                .findFirst()
                .map(node ->
                        Words.printable(node) + " is not in the partition " + Words.printable(partition.name()) + ".");
    }

    /** In the lab, 24.11 always refused such a job, 22.05 only if it named several partitions, and 26.05 never. */
    private static boolean refusesOversizedJob(JobNeeds needs) {
        return !needs.version.atLeast(25, 5)
                && (needs.version.atLeast(24, 11)
                        || needs.request.get("partition").contains(","));
    }

    private static Optional<Excess> exceedsSize(Pool pool, JobNeeds needs) {
        long cpus = JobNeeds.number(needs.partition.setting("TotalCPUs"));
        int nodes = pool.members(needs.partition.name()).length;
        if (needs.minNodes > nodes) {
            return excess(
                    "PartitionNodeLimit",
                    "It needs " + Words.count(needs.minNodes, "node") + ", and the partition has " + nodes + ".");
        }
        return cpus > 0 && needs.totalCpus() > cpus
                ? excess(
                        "PartitionConfig",
                        "It needs " + needs.totalCpus() + " CPUs, and the partition has " + cpus + ".")
                : Optional.empty();
    }

    /** A null time is UNLIMITED. */
    static boolean exceedsMaxTime(Partition partition, @Nullable Duration time, List<String> qosFlags) {
        return !qosFlags.contains("PartitionTimeLimit")
                && Times.limit(partition.setting("MaxTime"))
                        .filter(max -> time == null || time.compareTo(max) > 0)
                        .isPresent();
    }

    private static Optional<Excess> exceededLimit(JobNeeds needs, List<String> qosFlags) {
        Partition partition = needs.partition;
        long maxNodes = JobNeeds.number(partition.setting("MaxNodes"));
        long minNodes = JobNeeds.number(partition.setting("MinNodes"));
        if (maxNodes > 0 && needs.minNodes > maxNodes && !qosFlags.contains("PartitionMaxNodes")) {
            return excess(
                    "PartitionNodeLimit",
                    "It needs " + Words.count(needs.minNodes, "node") + ", and the partition gives a job at most "
                            + maxNodes + " (MaxNodes).");
        }
        if (needs.maxNodes < minNodes && !qosFlags.contains("PartitionMinNodes")) {
            return excess(
                    "PartitionNodeLimit",
                    "It asks for " + Words.count(needs.maxNodes, "node") + ", and the partition requires at least "
                            + minNodes + " (MinNodes).");
        }
        Optional<Duration> time = needs.request.minTime.or(() -> needs.request.time);
        if ((time.isPresent() || needs.request.has("time")) && exceedsMaxTime(partition, time.orElse(null), qosFlags)) {
            return excess(
                    "PartitionTimeLimit",
                    "Its time limit is above the partition's " + partition.setting("MaxTime") + ".");
        }
        return needs.maxMiBPerNode > 0 && needs.leastMiBPerNode() > needs.maxMiBPerNode
                ? excess(
                        "MaxMemPerLimit",
                        "It needs " + Words.memory(needs.leastMiBPerNode())
                                + " of memory on a node, and MaxMemPerNode allows " + Words.memory(needs.maxMiBPerNode)
                                + ".")
                : Optional.empty();
    }

    private static Optional<Excess> excess(String code, String sentence) {
        return Optional.of(new Excess(code, sentence));
    }
}
