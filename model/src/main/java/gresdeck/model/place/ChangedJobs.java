package gresdeck.model.place;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The queue with other partitions, QOS, accounts or nice values for some waiting jobs. */
public final class ChangedJobs {
    /** These of Slurm's reasons do not depend on where or as whom a job runs. */
    private static final String LASTING_REASONS = "JobHeld.*|Dependency.*|BeginTime|JobArrayTaskLimit";

    private ChangedJobs() {}

    /** Each changed job gets the priority that its new settings add or take. */
    public static Cluster in(Pool pool, Map<Long, Job> changed) {
        Cluster cluster = pool.cluster;
        return new Cluster(
                cluster.context(),
                cluster.nodes(),
                cluster.jobs().stream()
                        .map(job -> changed.containsKey(job.id()) ? rescheduled(pool, job, changed.get(job.id())) : job)
                        .toList(),
                cluster.notes());
    }

    private static Job rescheduled(Pool pool, Job old, Job job) {
        Map<String, String> fields = new HashMap<>(job.request());
        if (!old.isHeld()) {
            fields.put(
                    "Priority",
                    Long.toString(Math.max(1, old.priority() + ownPriority(pool, job) - ownPriority(pool, old))));
        }
        return job.waiting(job.reason().matches(LASTING_REASONS) ? job.reason() : "", fields);
    }

    private static long ownPriority(Pool pool, Job job) {
        long nice = job.field("Nice").matches("-?\\d{1,10}") ? Long.parseLong(job.field("Nice")) : 0;
        return needs(pool, job).stream()
                        .mapToLong(needs -> PriorityEstimate.of(
                                        pool, needs, Submitter.ifNeeded(pool, needs), Tres.parse(job.tres()))
                                .low())
                        .max()
                        .orElse(0)
                - nice;
    }

    private static List<JobNeeds> needs(Pool pool, Job job) {
        try {
            return Allocator.needs(pool, JobRequest.withOwner(job, pool.cluster));
        } catch (BadInputException unreadable) {
            return List.of();
        }
    }

    /** Why its user, account or QOS is admitted to none of its partitions. */
    public static Optional<String> refusal(Pool pool, Job job) {
        Optional<Accounting> accounting =
                pool.facts.accounting().value().filter(known -> Submitter.isNeeded(pool.cluster.config()));
        List<Optional<String>> refusals = accounting.stream()
                .flatMap(known -> needs(pool, job).stream()
                        .map(needs -> Submitter.of(known, needs)
                                .map(submitter ->
                                        submitter.objection(pool, needs).map(Placement::reason))
                                .orElseGet(() -> Optional.of(Submitter.whyNone(known, needs)))))
                .toList();
        return refusals.contains(Optional.<String>empty())
                ? Optional.empty()
                : refusals.stream().flatMap(Optional::stream).findFirst();
    }
}
