package gresdeck.model.change.job;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job. A requeue gives the same id a new submit time, and so does the reuse of an id.
 *
 * @param target names it for Slurm's programs
 * @param started null while it waits
 */
public record JobRun(
        String target,
        String user,
        @Nullable Instant submitted,
        String restarts,
        @Nullable Instant started) {
    private static final String ANY_RESTARTS = "*";

    static JobRun of(String target, Job job) {
        return new JobRun(
                target,
                job.user(),
                job.timing().submitted(),
                job.field("Restarts"),
                job.isPending() ? null : job.timing().start());
    }

    /** A whole array, whichever of its tasks run. It is told from a later one of that id by its first submit time. */
    static JobRun ofArray(String target, List<Job> tasks) {
        return new JobRun(
                target,
                tasks.get(0).user(),
                tasks.stream()
                        .map(task -> task.timing().submitted())
                        .filter(Objects::nonNull)
                        .min(Comparator.naturalOrder())
                        .orElse(null),
                ANY_RESTARTS,
                null);
    }

    boolean coversArray() {
        return restarts.equals(ANY_RESTARTS);
    }

    List<Job> records(Cluster cluster) {
        return JobSelector.parse(target).get(0).in(cluster.jobs());
    }

    /** Whether the record is of this run, which may have started since. */
    boolean is(Job job) {
        return job.user().equals(user)
                && Objects.equals(job.timing().submitted(), submitted)
                && (coversArray() || job.field("Restarts").equals(restarts));
    }

    String mention() {
        return "job " + target + " (" + Words.printable(user) + ")";
    }
}
