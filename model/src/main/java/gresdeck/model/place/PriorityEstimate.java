package gresdeck.model.place;

import gresdeck.model.accounting.Qos;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Words;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** The priority that a new job would get, as a range. Its age is 0, and a factor that is not known spans its whole weight. */
record PriorityEstimate(long low, long high) {
    static PriorityEstimate of(Pool pool, JobNeeds needs, Optional<Submitter> submitter) {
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
        double open = weight.applyAsLong("JobSize")
                + weight.applyAsLong("Assoc")
                + Words.items(config.get("PriorityWeightTRES")).stream()
                        .mapToLong(item -> JobNeeds.number(item.replaceAll(".*=", "")))
                        .sum()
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
}
