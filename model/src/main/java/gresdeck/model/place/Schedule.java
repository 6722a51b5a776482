package gresdeck.model.place;

import gresdeck.model.cluster.Job;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * When and where each waiting job would start, if all jobs ran to their time limits and no other was submitted.
 *
 * @param rows one for each waiting job, in the order in which Slurm takes them
 * @param runs the runs that are planned. An array has one for each task
 */
public record Schedule(Instant at, List<Row> rows, List<Job> runs, List<String> notes) {
    /** How many jobs and array tasks are played forward. It is also the default of Slurm's bf_max_job_test. */
    public static final int DEPTH = 500;

    public static final String ASSUMPTION =
            "An estimate: every job runs to its time limit and succeeds, and no other is submitted.";

    public enum Outcome {
        STARTS,
        NEVER,
        UNKNOWN,
        NOT_ESTIMATED
    }

    /**
     * A waiting job. Of an array, the next task counts.
     *
     * @param run the job as it would run
     * @param reason why it has no start; empty if it has one
     * @param topic for one that never starts, the kind of cause in a few words
     */
    public record Row(Job job, Outcome outcome, Optional<Job> run, String reason, String topic, List<Job> preempts) {
        public boolean startsAtOnce(Instant now) {
            return start().filter(time -> !time.isAfter(now.plusSeconds(60))).isPresent();
        }

        public Optional<Instant> start() {
            return run.map(started -> started.timing().start());
        }

        public List<String> nodes() {
            return run.map(Job::nodes).orElse(List.of());
        }

        /** "at 14:30" or "now", for one that starts. */
        String at(Instant now) {
            return startsAtOnce(now) ? "now" : "at " + when(now);
        }

        /** Such as "14:30" or "never". */
        public String when(Instant now) {
            return start().map(time -> startsAtOnce(now) ? "now" : Times.clock(time, now))
                    .orElse(Words.lower(outcome.name()).replace('_', ' '));
        }
    }

    /** Nodes that take no new job in that time. A job that starts before it is not held back. */
    public record Outage(List<String> nodes, Instant from, Instant until) {}

    /** {@link Cancellation} can give it up. */
    public static Schedule of(Pool pool) {
        return of(pool, List.of());
    }

    public static Schedule of(Pool pool, List<Outage> outages) {
        WaitingJobs queue = new WaitingJobs(pool);
        List<Job> runs = new QueuePlayer(pool, queue, outages).play(queue.tasks);
        List<Row> rows = queue.rows();
        long unknown = rows.stream()
                .filter(row -> row.outcome() == Outcome.UNKNOWN && !row.job().isHeld())
                .count();
        return new Schedule(
                pool.now,
                rows,
                runs,
                Words.nonEmpty(
                        pool.cluster.context().jobsRead()
                                ? ""
                                : "The jobs are not known. Add the output of 'scontrol -d show job'.",
                        pool.cluster.config().lists("PrivateData", "jobs")
                                ? "PrivateData may hide jobs from this login. Hidden jobs are left out, and their GPUs count as held for ever."
                                : "",
                        queue.lacksLimits() && !rows.isEmpty()
                                ? "The limits are not known, so they are left out. "
                                        + pool.facts.accounting().whyUnknown()
                                : "",
                        queue.mayHideSegments()
                                ? "This Slurm does not show a waiting job's --segment. A job that has one may start earlier."
                                : "",
                        unknown > 0
                                ? Words.count(unknown, "job") + " with an unknown start may delay the others."
                                : ""));
    }

    /** Plays the queue only until this job starts. The id of a new request is {@link Prediction#NEW_JOB}. */
    static Row rowOf(Pool pool, Request request, long id) {
        WaitingJobs queue = id == Prediction.NEW_JOB ? new WaitingJobs(pool, request) : new WaitingJobs(pool);
        new QueuePlayer(pool, queue, List.of())
                .play(queue.tasks.stream()
                        .filter(task -> task.job.id() == id)
                        .limit(1)
                        .toList());
        return queue.rows().stream()
                .filter(row -> row.job().id() == id)
                .findFirst()
                .orElseThrow();
    }

    /** The jobs that cannot start until an admin or their owner changes something. It plays nothing forward. */
    public static List<Row> neverStarting(Pool pool, List<Job> jobs) {
        return new WaitingJobs(pool, jobs)
                .rows().stream().filter(row -> row.outcome() == Outcome.NEVER).toList();
    }
}
