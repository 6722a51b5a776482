package gresdeck.model.change.job;

import gresdeck.model.cluster.Job;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.List;

/**
 * Holds, releases, requeues or cancels jobs, or changes their time limit.
 *
 * @param jobs as {@link JobSelector} reads them
 * @param limit a length, one to add such as +2h, or UNLIMITED; empty for the other actions
 */
public record JobActionRequest(JobAction action, String jobs, String limit) implements ChangeRequest {
    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder(action.verb + " job " + Words.shortened(jobs, 80));
        JobPlanner planner = new JobPlanner(plan, facts);
        for (JobSelector selector : JobSelector.parse(jobs)) {
            List<Job> found = selector.require(facts.cluster());
            JobSelector whole = new JobSelector(selector.id(), "");
            boolean ends = action == JobAction.CANCEL || action == JobAction.REQUEUE;
            if (action == JobAction.CANCEL
                    && selector.equals(whole)
                    && found.stream().allMatch(job -> job.label().startsWith(whole + "_"))) {
                planner.cancelArray(whole.toString(), found);
            } else if (ends && found.get(0).label().contains("+")) {
                JobSelector all = new JobSelector(JobSelector.of(found.get(0)).id(), "");
                plan.warn(ConcernKind.JOBS, "Job " + all + " is heterogeneous, and all of its components go together.");
                all.in(facts.cluster().jobs()).forEach(job -> planner.add(action, all.toString(), job, 0));
            } else {
                found.forEach(job -> planner.add(
                        action,
                        job.label().contains("+") ? job.label() : selector.targetFor(job),
                        job,
                        action == JobAction.TIME_LIMIT ? minutesFor(job) : 0));
            }
        }
        planner.finish();
        return plan.build();
    }

    private long minutesFor(Job job) {
        boolean adds = limit.strip().startsWith("+");
        if (limit.strip().matches("(?i)unlimited|infinite") || (adds && ChangeJob.minutes(job) == 0)) {
            return 0;
        }
        long minutes = Times.minutesRoundedUp(TimeText.span(limit.strip().substring(adds ? 1 : 0)))
                + (adds ? ChangeJob.minutes(job) : 0);
        if (minutes > Duration.ofDays(365).toMinutes()) {
            throw new BadInputException("A time limit can be 365 days at most, or UNLIMITED.");
        }
        return minutes;
    }

    @Override
    public ChangeKind kind() {
        return new JobChange();
    }
}
