package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.config.check.Difference;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.stream.Stream;

/** Plans the undo or the completion of a rollout while slurmctld is not running. */
final class ControllerRecovery {
    private ControllerRecovery() {}

    private static void blockUnlessOverridden(PlanBuilder plan, Replay replay, String risk) {
        if (replay.busy() == BusyGpus.OVERRIDE) {
            plan.warn(ConcernKind.JOBS, risk + "Overridden.");
        } else {
            plan.block(
                    ConcernKind.JOBS, risk + "Start slurmctld yourself and try again, or override.", Remedy.OVERRIDE);
        }
    }

    static void plan(PlanBuilder plan, Replay replay, StoppedController stopped) {
        JournalEntry entry = replay.entry();
        boolean undo = replay.isUndo();
        RolloutEntry steps = new RolloutEntry(entry, undo);
        plan.warn(
                ConcernKind.OTHERS_CHANGE,
                "slurmctld is not running on " + stopped.host()
                        + ". It will be started with the files as they then are, other people's unapplied"
                        + " edits included.");
        if (!steps.writes().isEmpty() && !stopped.busyNodes().isEmpty()) {
            String risk = Hostlist.fold(stopped.busyNodes())
                    + " may be running jobs, and slurmctld ends those whose GPUs no longer match the files. ";
            blockUnlessOverridden(plan, replay, risk);
        } else if (!steps.writes().isEmpty() && !RolloutEntry.gpuNodes(entry).isEmpty()) {
            plan.effect("No job step runs on " + Hostlist.fold(RolloutEntry.gpuNodes(entry))
                    + ". An allocation without a step cannot be seen.");
        }
        List<String> removed = Stream.of(Difference.Subject.PARTITION, Difference.Subject.NODE)
                .flatMap(subject -> steps.differences().removed(subject).stream())
                .toList();
        if (!steps.writes().isEmpty() && !removed.isEmpty()) {
            String risk = "slurmctld ends the jobs that need " + Words.printable(Words.some(removed, 8))
                    + ", and cannot be asked whether there are any. ";
            blockUnlessOverridden(plan, replay, risk);
        }
        plan.stage(
                "Validate",
                entry.lines().stream()
                        .filter(line -> !undo
                                && line.progress() != JournalEntry.Progress.DONE
                                && (line.step() instanceof ConfigChecks.TrySlurmd
                                        || line.step() instanceof ConfigChecks.TrySlurmctld))
                        .map(JournalEntry.Line::step)
                        .toList());
        plan.stage(undo ? "Restore" : "Write", steps.writes());
        plan.stage("See the files arrive", steps.arrivals());
        plan.stage("Start the controller", List.of(new Activation.Restart(List.of(stopped.host()), "slurmctld")));
        if (!undo || !steps.writes().isEmpty()) {
            steps.activate(plan);
        }
        plan.stage("Return to service", steps.returning(RolloutDrain.leftBy(entry)));
    }
}
