package gresdeck.model.plan;

import gresdeck.model.text.Hostlist;
import java.util.List;

/** Plans the undo or the completion of a rollout while slurmctld is not running. */
public final class Recovery {
    static final String WAY_THROUGH = "Start slurmctld yourself and try again, or override.";

    private Recovery() {}

    public static Plan plan(JournalEntry entry, boolean undo, StoppedController stopped, boolean override) {
        PlanBuilder plan = new PlanBuilder((undo ? "Undo: " : "Finish: ") + entry.title());
        JournalSteps steps = new JournalSteps(entry, undo);
        plan.warn("slurmctld is not running on " + stopped.host()
                + ". It will be started with the files as they then are, other people's unapplied edits included.");
        if (!steps.writes().isEmpty() && !stopped.busyNodes().isEmpty()) {
            String risk = Hostlist.fold(stopped.busyNodes())
                    + " may be running jobs, and slurmctld ends those whose GPUs no longer match the files. ";
            if (override) {
                plan.warn(risk + "Overridden.");
            } else {
                plan.block(risk + WAY_THROUGH);
            }
        } else if (!steps.writes().isEmpty() && !entry.awaitedNodes().isEmpty()) {
            plan.effect("No job step runs on " + Hostlist.fold(entry.awaitedNodes())
                    + ". An allocation without a step cannot be seen.");
        }
        plan.stage(
                "Validate",
                entry.lines().stream()
                        .filter(line -> !undo
                                && line.progress() != JournalEntry.Progress.DONE
                                && (line.step() instanceof Step.ValidateConfig
                                        || line.step() instanceof Step.TryConfig))
                        .map(JournalEntry.Line::step)
                        .toList());
        plan.stage(undo ? "Restore" : "Write", steps.writes());
        plan.stage("See the files arrive", steps.arrivals());
        plan.stage("Start the controller", List.of(new Step.Restart(List.of(stopped.host()), "slurmctld")));
        if (!undo || !steps.writes().isEmpty()) {
            steps.activate(plan);
        }
        plan.stage("Return to service", JournalSteps.returning(entry.fencedNodes()));
        return plan.build();
    }
}
