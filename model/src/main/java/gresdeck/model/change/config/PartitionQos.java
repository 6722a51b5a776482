package gresdeck.model.change.config;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.accounting.Qos;
import gresdeck.model.accounting.Usage;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.fact.Answer;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.place.EditedCluster;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.Words;
import java.util.List;

/** A partition's QOS must exist, and its limits apply at once, also to the jobs that run there. */
final class PartitionQos {
    private PartitionQos() {}

    static void addTo(PlanBuilder plan, Facts facts, Draft draft) {
        Cluster cluster = facts.cluster();
        // Compared with what runs, since an edit that someone has left in the files goes live too.
        List<Partition> changes = ConfiguredCluster.partitions(draft.after().main()).stream()
                .filter(one -> !qosOf(one)
                        .equals(cluster.partition(one.name())
                                .map(PartitionQos::qosOf)
                                .orElse("")))
                .toList();
        if (changes.isEmpty() || !cluster.config().hasSlurmdbd()) {
            return;
        }
        Answer<Accounting> accounting = Accounting.read(facts);
        accounting.value().ifPresent(known -> changes.forEach(one -> requireKnown(plan, known, one)));
        boolean mayEndJobs = cluster.config().enforcesLimits()
                && !cluster.config().enforcesSafely()
                && changes.stream()
                        .anyMatch(one -> cluster.jobsIn(one.name()).stream().anyMatch(Job::isOnNodes));
        if (mayEndJobs) {
            accounting
                    .value()
                    .ifPresentOrElse(
                            known -> Usage.newEndings(known, cluster, known, EditedCluster.of(cluster, draft))
                                    .forEach((job, use) -> guard(plan, job, use)),
                            () -> plan.block(
                                    ConcernKind.JOBS,
                                    "With another QOS, a partition's running jobs may be killed at a limit, and the limits could not be read. "
                                            + accounting.whyUnknown()));
        }
    }

    private static String qosOf(Partition partition) {
        return Words.lower(partition.setting("QoS")).replace("n/a", "");
    }

    private static void requireKnown(PlanBuilder plan, Accounting accounting, Partition partition) {
        String qos = qosOf(partition);
        if (!qos.isEmpty() && accounting.qos(qos).isEmpty()) {
            plan.block(
                    ConcernKind.CONFIG,
                    "The partition " + Words.printable(partition.name()) + " names the QOS " + Words.quoted(qos)
                            + ", which does not exist. slurmctld does not start with that."
                            + Words.suggestion(
                                    qos,
                                    accounting.allQos().stream().map(Qos::name).toList()));
        }
    }

    private static void guard(PlanBuilder plan, Job job, LimitUse use) {
        plan.job(new JobEffect(job, JobEffect.Kind.ENDS, "would be killed before its time limit."));
        plan.block(
                ConcernKind.JOBS,
                use.limit() + " of " + use.owner().label() + " would then apply to " + job.mention()
                        + ", and Slurm kills it at that limit. Raise the limit, or let the job end.");
    }
}
