package gresdeck.model.change.job;

import gresdeck.model.cluster.Job;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import java.util.List;
import java.util.Map;

/** Actions on jobs. */
public record JobChange() implements ChangeKind {
    @Override
    public String id() {
        return "job";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of(
                "job-action",
                JobActionRequest.class,
                "change-job",
                ChangeJob.class,
                "job-set",
                JobSetRequest.class,
                "set-job",
                SetJob.class);
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        JobSetPlanner settings = new JobSetPlanner(plan, facts, replay.busy() == BusyGpus.OVERRIDE);
        replay.steps(SetJob.class).stream()
                .filter(step -> replay.isUndo() || !replay.entry().doneSteps().contains(step))
                .forEach(step -> settings.replay(step, replay.isUndo()));
        settings.finish();
        JobPlanner planner = new JobPlanner(plan, facts);
        for (ChangeJob step : replay.steps(ChangeJob.class)) {
            JobAction action = replay.isUndo() ? step.undo() : step.action();
            if (action == null
                    || (!replay.isUndo() && replay.entry().doneSteps().contains(step))) {
                continue;
            }
            String target = step.run().target();
            List<Job> same = step.run().records(facts.cluster()).stream()
                    .filter(step.run()::is)
                    .toList();
            if (same.isEmpty()) {
                planner.leaveOut(target, "has ended or has been requeued since. Left alone.");
            }
            if (step.run().coversArray() && !same.isEmpty()) {
                planner.cancelArray(target, step.run().records(facts.cluster()));
                continue;
            }
            for (Job job : same) {
                if (action == JobAction.TIME_LIMIT
                        && ChangeJob.minutes(job) != step.before()
                        && ChangeJob.minutes(job) != step.after()) {
                    planner.leaveOut(target, "has been given another time limit since. Left alone.");
                } else {
                    planner.add(
                            action,
                            JobSelector.parse(target).get(0).targetFor(job),
                            job,
                            replay.isUndo() ? step.before() : step.after());
                }
            }
        }
        planner.finish();
    }
}
