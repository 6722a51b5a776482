package gresdeck.model.doctor;

import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import java.util.Comparator;
import java.util.List;

/** Waiting jobs that cannot start until someone changes them or the cluster. */
final class StuckJobs {
    /** Each job costs a placement, and the rules run after every refresh. */
    private static final int MAX_JOBS_TIMES_NODES = 100_000;

    private static final int JOBS_LISTED = 20;

    private StuckJobs() {}

    static void check(RuleContext context) {
        // Those behind others are the least likely to be stuck, and come last.
        List<Job> waiting = context.cluster.jobs().stream()
                .filter(job -> job.isPending() && !job.reason().startsWith("JobHeld"))
                .sorted(Comparator.comparing(job -> job.reason().equals("Priority")))
                .toList();
        if (waiting.isEmpty() || !context.hasSettingsFor(Rule.NEVER_STARTS)) {
            return;
        }
        int most = Math.min(
                Schedule.DEPTH,
                MAX_JOBS_TIMES_NODES / Math.max(1, context.cluster.nodes().size()));
        if (waiting.size() > most) {
            context.cannotCheck(
                    Rule.NEVER_STARTS,
                    List.of(),
                    "Only " + most + " of the " + waiting.size() + " waiting jobs were tested.");
        }
        if (context.input.scheduler().accounting().value().isEmpty()
                && waiting.stream().anyMatch(job -> WaitReasons.isLimit(job.reason()))) {
            context.cannotCheck(Rule.NEVER_STARTS, List.of(), "Limits hold some jobs, and the limits are not known.");
        }
        Pool pool = Pool.of(context.cluster, context.configs).with(context.input.scheduler());
        List<Schedule.Row> stuck =
                Schedule.neverStarting(pool, waiting.stream().limit(most).toList());
        if (!stuck.isEmpty()) {
            List<Job> jobs = stuck.stream().map(Schedule.Row::job).toList();
            String names = new Occupancy(jobs, false).names();
            context.report(Rule.NEVER_STARTS
                    .warning(
                            List.of(),
                            "As things are, Slurm never starts " + names + ".",
                            "Remove the cause, or have the owners change or cancel the jobs.")
                    .aboutJobs(jobs)
                    .withEvidence(stuck.stream()
                            .limit(JOBS_LISTED)
                            .map(row -> "Job " + row.job().label() + ": " + row.reason())
                            .toList()));
        }
    }
}
