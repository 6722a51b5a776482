package gresdeck.model.place;

import gresdeck.model.accounting.Qos;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Words;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The priority that a new job would get, as a range. Its age is 0, and a factor that is not known spans its whole weight. */
record PriorityEstimate(long low, long high) {
    static PriorityEstimate of(Pool pool, JobNeeds needs, Optional<Submitter> submitter, Map<String, Long> asked) {
        RunningConfig config = pool.cluster.config();
        if (needs.request.has("priority")) {
            long given = needs.request.get("priority").equalsIgnoreCase("TOP")
                    ? Long.MAX_VALUE
                    : JobNeeds.number(needs.request.get("priority"));
            return new PriorityEstimate(given, given);
        }
        if (!config.get("PriorityType").contains("multifactor")) {
            return new PriorityEstimate(0, 0);
        }
        if (config.get("PriorityFlags").contains("NO_NORMAL")
                || !config.get("PrioritySiteFactorPlugin").isEmpty()) {
            return new PriorityEstimate(0, Long.MAX_VALUE);
        }
        ToLongFunction<String> weight = name -> JobNeeds.number(config.get("PriorityWeight" + name));
        long topQos = submitter.stream()
                .flatMap(one -> one.accounting().allQos().stream())
                .mapToLong(Qos::priority)
                .max()
                .orElse(0);
        long topPartition = pool.cluster.context().partitions().stream()
                .mapToLong(PriorityEstimate::jobFactor)
                .max()
                .orElse(0);
        double known = weight.applyAsLong("Partition") * share(jobFactor(needs.partition), topPartition)
                - nice(needs.request)
                + submitter
                        .map(one -> weight.applyAsLong("QOS") * share(one.qos().priority(), topQos)
                                + weight.applyAsLong("FairShare")
                                        * (one.accounting().fairShare(one.association()) - 0.005))
                        .orElse(0.0);
        boolean favorsLarge = !config.get("PriorityFavorSmall").equalsIgnoreCase("yes")
                && !config.get("PriorityFlags").contains("SMALL_RELATIVE");
        known += tresFactor(config, needs, asked)
                + (favorsLarge ? weight.applyAsLong("JobSize") * size(pool, asked) : 0);
        double open = (favorsLarge ? 0 : weight.applyAsLong("JobSize"))
                + weight.applyAsLong("Assoc")
                + (submitter.isPresent()
                        ? weight.applyAsLong("FairShare") * 0.01
                        : weight.applyAsLong("FairShare") + weight.applyAsLong("QOS"));
        return new PriorityEstimate(Math.max(1, (long) known), Math.max(1, (long) (known + open)));
    }

    private static long jobFactor(Partition partition) {
        return JobNeeds.number(partition.setting("PriorityJobFactor"));
    }

    private static double share(long value, long top) {
        return top == 0 ? 0 : value / (double) top;
    }

    private static long nice(Request request) {
        return request.get("nice").matches("-?\\d{1,10}")
                ? Long.parseLong(request.get("nice"))
                : request.has("nice") ? 100 : 0;
    }

    /** The mean of its shares of the cluster's nodes and CPUs. */
    private static double size(Pool pool, Map<String, Long> asked) {
        long cpus = Stream.of(pool.resources).mapToLong(FreeResources::allCpus).sum();
        return (share(asked.getOrDefault(Tres.NODE, 0L), pool.resources.length)
                        + share(asked.getOrDefault("cpu", 0L), cpus))
                / 2;
    }

    /** Each weighted TRES counts by the job's share of what the partition has. */
    private static double tresFactor(RunningConfig config, JobNeeds needs, Map<String, Long> asked) {
        Map<String, Long> totals = Tres.parse(needs.partition.setting("TRES"));
        return Words.items(Words.lower(config.get("PriorityWeightTRES"))).stream()
                .map(item -> item.split("=", 2))
                .filter(pair -> pair.length == 2)
                .mapToDouble(pair -> JobNeeds.number(pair[1])
                        * share(asked.getOrDefault(pair[0], 0L), totals.getOrDefault(pair[0], 0L)))
                .sum();
    }
}
