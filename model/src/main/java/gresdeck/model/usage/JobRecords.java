package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.query.Filter;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What sacct says of a period.
 *
 * @param seenUntil the latest submit, start or end. A time of eligibility does not count, as it may lie in the future
 */
public record JobRecords(List<Run> runs, List<Wait> waits, Instant seenUntil, List<String> notes) {
    /** Of two records of one run or wait, the one that has an end is kept. */
    public static JobRecords merged(List<JobRecords> parts) {
        Map<List<Object>, Run> runs = new LinkedHashMap<>();
        Map<List<Object>, Wait> waits = new LinkedHashMap<>();
        for (JobRecords part : parts) {
            part.runs.forEach(run -> runs.merge(
                    List.of(run.key(), run.start(), run.user()),
                    run,
                    (one, other) -> other.end() == null ? one : other));
            part.waits.forEach(wait -> waits.merge(
                    List.of(wait.id(), wait.user(), requireNonNullElse(wait.eligible(), "")),
                    wait,
                    JobRecords::truerOf));
        }
        return new JobRecords(
                List.copyOf(runs.values()),
                List.copyOf(waits.values()),
                parts.stream()
                        .map(JobRecords::seenUntil)
                        .max(Comparator.naturalOrder())
                        .orElse(Instant.EPOCH),
                parts.stream().flatMap(part -> part.notes.stream()).distinct().toList());
    }

    /** sacct -T moves a start to the beginning of its period, and gives a job that still waits the period's end. */
    private static Wait truerOf(Wait one, Wait other) {
        if (one.end() == null || other.end() == null) {
            return other.end() == null ? one : other;
        }
        if (one.started() != other.started()) {
            return one.started() ? one : other;
        }
        return one.end().isBefore(other.end()) == one.started() ? one : other;
    }

    public JobRecords matching(Filter filter, Cluster cluster) {
        return filter == Filter.NONE
                ? this
                : new JobRecords(
                        runs.stream()
                                .filter(run -> filter.matches(cluster, run.asJob()))
                                .toList(),
                        waits.stream()
                                .filter(wait -> filter.matches(cluster, wait.asJob()))
                                .toList(),
                        seenUntil,
                        notes);
    }

    /** The runs that sacct has as running, and that slurmctld does not have. They ended at a time that nobody knows. */
    public List<Run> runaways(Cluster cluster) {
        return runs.stream()
                .filter(run -> run.end() == null
                        && cluster.context().jobsRead()
                        && run.start().isBefore(cluster.slurmTime().minusSeconds(2))
                        && cluster.job(run.id()).isEmpty())
                .toList();
    }

    /** Without the jobs that only slurmdbd still takes to be running or waiting. */
    public JobRecords withoutRunaways(Cluster cluster) {
        Set<Run> gone = Set.copyOf(runaways(cluster));
        return new JobRecords(
                gone.isEmpty()
                        ? runs
                        : runs.stream().filter(run -> !gone.contains(run)).toList(),
                waits.stream()
                        .filter(wait -> wait.end() != null
                                || !cluster.context().jobsRead()
                                || cluster.job(wait.id()).isPresent())
                        .toList(),
                seenUntil,
                notes);
    }

    /** For records that were read earlier: a run that was open then and has ended since is known to have lasted until that time. */
    public JobRecords endedBy(Instant time, Cluster cluster) {
        return new JobRecords(
                runs.stream()
                        .map(run -> run.end() == null
                                        && cluster.job(run.id())
                                                .filter(Job::isOnNodes)
                                                .isEmpty()
                                ? run.during(run.start(), time)
                                : run)
                        .toList(),
                waits,
                seenUntil,
                notes);
    }
}
