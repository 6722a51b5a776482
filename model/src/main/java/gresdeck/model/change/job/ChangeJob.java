package gresdeck.model.change.job;

import gresdeck.model.cluster.Job;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One action on one run of a job.
 *
 * @param undo the action that takes it back; null if there is none
 * @param before the time limit in minutes; 0 for none
 */
public record ChangeJob(JobAction action, @Nullable JobAction undo, JobRun run, long before, long after)
        implements Step {
    static long minutes(Job job) {
        return job.timing().limit() == null ? 0 : job.timing().limit().toMinutes();
    }

    static boolean isHeldByUser(Job job) {
        return job.reason().equals("JobHeldUser");
    }

    private static String limit(long minutes) {
        return minutes == 0 ? "UNLIMITED" : Times.slurmLimit(Duration.ofMinutes(minutes));
    }

    @Override
    public String summary() {
        return action.verb + " " + run.mention()
                + (action == JobAction.TIME_LIMIT ? ": " + limit(before) + " → " + limit(after) : "");
    }

    @Override
    public Risk risk() {
        String user = Words.printable(run.user());
        return undo != null
                ? Risk.REVERSIBLE
                : Risk.irreversible(
                        run.coversArray()
                                ? user + " loses every task that has not finished."
                                : run.started() == null
                                        ? user + " loses a place in the queue, and has to submit again."
                                        : user + " loses all work since the last checkpoint"
                                                + (action == JobAction.REQUEUE
                                                        ? ", and the job starts again from its beginning."
                                                        : "."));
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(
                switch (action) {
                    // With the state, scancel itself leaves out a job that has started at the last moment.
                    case CANCEL ->
                        cluster.slurm(
                                "scancel",
                                Words.nonEmpty(
                                        run.started() == null && !run.coversArray() ? "--state=PENDING" : "",
                                        run.target()));
                    case TIME_LIMIT ->
                        cluster.scontrol(List.of("update", "JobId=" + run.target(), "TimeLimit=" + limit(after)));
                    case USER_HOLD -> cluster.scontrol(List.of("uhold", run.target()));
                    default -> cluster.scontrol(List.of(Words.lower(action.name()), run.target()));
                });
    }

    boolean isDoneOn(Job job) {
        return switch (action) {
            case HOLD -> job.isHeld() && !(undo == JobAction.USER_HOLD && isHeldByUser(job));
            case USER_HOLD -> isHeldByUser(job);
            case RELEASE -> !job.isHeld();
            case REQUEUE -> !run.is(job) || job.isPending();
            case CANCEL ->
                run.coversArray()
                        ? !action.objection(job).isEmpty()
                        : job.state().matches("CANCELLED|COMPLETING");
            case TIME_LIMIT -> minutes(job) == after;
        };
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromSlurm(Duration.ofSeconds(5), (cluster, earlier) -> {
            List<Job> records = run.records(cluster);
            return Verdict.of(
                    records.isEmpty() && action != JobAction.CANCEL
                            ? "Slurm no longer shows " + run.mention() + "."
                            : records.stream()
                                    .filter(job -> !isDoneOn(job))
                                    .findFirst()
                                    .map(job -> "Job " + job.label() + " reads back as " + Words.lower(job.state())
                                            + ", with a time limit of " + limit(minutes(job)) + ".")
                                    .orElse(""),
                    Verdict.Status.NOT_YET);
        });
    }

    /** A job that was reviewed while it waited is left alone once it runs. Only a new time limit still fits it. */
    @Override
    public Recheck recheck(LastCheck now) {
        List<Job> records = run.records(now.cluster());
        boolean isSame = records.stream().anyMatch(run::is)
                && (run.coversArray()
                        || records.stream()
                                .allMatch(job -> (run.is(job) || job.label().contains("+"))
                                        && action.objection(job).isEmpty()
                                        && (action == JobAction.TIME_LIMIT
                                                ? minutes(job) == before
                                                : job.isPending() == (run.started() == null))));
        return Recheck.unless(
                Optional.of("Job " + run.target()
                                + " has started, ended or been changed meanwhile, so it is left alone.")
                        .filter(text -> !isSame),
                this);
    }
}
