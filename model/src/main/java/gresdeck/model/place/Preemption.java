package gresdeck.model.place;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.accounting.Qos;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Finds the running jobs that a job may preempt, and which of them it would. */
record Preemption(Pool pool, JobNeeds needs, Optional<Submitter> submitter) {
    /** Empty if it does not fit even without them. */
    Optional<Placement> place() {
        List<Job> candidates = candidates();
        if (candidates.isEmpty()
                || !Allocator.onNodes(pool.withoutJobs(candidates), needs).starts()) {
            return Optional.empty();
        }
        int tooFew = 0;
        int enough = candidates.size();
        while (enough - tooFew > 1) {
            int middle = (tooFew + enough) / 2;
            if (Allocator.onNodes(pool.withoutJobs(candidates.subList(0, middle)), needs)
                    .starts()) {
                enough = middle;
            } else {
                tooFew = middle;
            }
        }
        Placement placement = Allocator.onNodes(pool.withoutJobs(candidates.subList(0, enough)), needs);
        Set<String> nodes =
                placement.allocations().stream().map(Allocation::node).collect(toSet());
        List<Job> victims = candidates.stream()
                .limit(enough)
                .filter(job -> !Collections.disjoint(job.nodes(), nodes))
                .toList();
        boolean simple = pool.cluster.config().get("PreemptExemptTime").matches("|00:00:00|NONE")
                && victims.stream().allMatch(job -> mode(job).matches(".*(requeue|cancel).*"));
        return Optional.of(
                simple
                        ? placement.preempting(victims)
                        : Placement.unknown(
                                placement.partition(),
                                "It may preempt " + new Occupancy(victims, false).names()
                                        + ", but suspension and PreemptExemptTime are not modelled."));
    }

    static boolean isConfigured(Pool pool) {
        return pool.cluster.config().get("PreemptType").matches(".*(qos|prio).*");
    }

    /** A quick test of whether any job could be its victim. */
    static boolean isPossible(Pool pool, JobNeeds needs, Optional<Submitter> submitter) {
        long tier = JobNeeds.number(needs.partition.setting("PriorityTier"));
        return pool.cluster.config().get("PreemptType").contains("qos")
                ? submitter.filter(one -> !one.qos().preempts().isEmpty()).isPresent()
                : pool.cluster.context().partitions().stream()
                        .anyMatch(other -> JobNeeds.number(other.setting("PriorityTier")) < tier);
    }

    boolean requeues(Job victim) {
        return mode(victim).contains("requeue");
    }

    /** Lowest priority first, and among those the smallest. */
    private List<Job> candidates() {
        String type = pool.cluster.config().get("PreemptType");
        if (!isConfigured(pool)) {
            return List.of();
        }
        boolean byQos = type.contains("qos");
        long tier = JobNeeds.number(needs.partition.setting("PriorityTier"));
        ToLongFunction<Job> rank = job ->
                byQos ? qosOf(job).map(Qos::priority).orElse(0L) : JobNeeds.number(settingOf(job, "PriorityTier"));
        return pool.jobs().stream()
                .filter(job -> job.state().equals("RUNNING")
                        && (byQos
                                ? submitter
                                        .filter(one -> one.qos().preempts().contains(job.field("QOS")))
                                        .isPresent()
                                : rank.applyAsLong(job) < tier)
                        && !mode(job).equals("off"))
                .sorted(Comparator.comparingLong(rank)
                        .thenComparingInt(job -> job.allocations().size()))
                .toList();
    }

    private Optional<Qos> qosOf(Job job) {
        return pool.facts.accounting().value().flatMap(accounting -> accounting.qos(job.field("QOS")));
    }

    private String settingOf(Job job, String key) {
        return pool.cluster.context().partitions().stream()
                .filter(partition -> partition.name().equals(job.partition()))
                .map(partition -> partition.setting(key))
                .findFirst()
                .orElse("");
    }

    private String mode(Job job) {
        String own = pool.cluster.config().get("PreemptType").contains("qos")
                ? qosOf(job).map(Qos::preemptMode).orElse("")
                : settingOf(job, "PreemptMode");
        return Words.lower(own.matches("|cluster") ? pool.cluster.config().get("PreemptMode") : own);
    }
}
