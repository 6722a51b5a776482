package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.DrainedCheck;
import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.check.Difference;
import gresdeck.model.doctor.Report;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The inverse of a rollout that failed. It is planned from the journal, since slurmctld may have stopped. */
record RolloutRollback(JournalEntry entry, Cluster earlier) implements Rollback {
    @Override
    public Report report(JournalEntry rollback, Optional<Cluster> now, Optional<Deployment> files) {
        return RollbackFindings.report(entry, rollback, earlier, now, files);
    }

    @Override
    public Plan plan(Optional<Cluster> now, Optional<StoppedController> stopped) {
        PlanBuilder plan = new PlanBuilder("Roll back: " + entry.title());
        RolloutEntry steps = new RolloutEntry(entry, true);
        boolean live = mayBeLive(now);
        Set<String> drained = RolloutDrain.leftBy(entry);
        now.ifPresent(cluster -> drained.removeIf(
                name -> cluster.node(name).filter(RolloutDrain::isOn).isEmpty()));
        if (live && stopped.isEmpty()) {
            drained.addAll(keepJobsOff(plan, steps.differences(), now));
        }
        plan.stage("Restore", steps.writes());
        if (live || stopped.isPresent()) {
            plan.stage("See the files arrive", steps.arrivals());
        }
        if (stopped.isPresent()) {
            plan.stage(
                    "Start the controller",
                    List.of(new Activation.Restart(List.of(stopped.get().host()), "slurmctld")));
        } else if (live) {
            plan.stage("Check for other edits", steps.filesBefore());
            plan.stage("Restart the controller", steps.restarts("slurmctld"));
        }
        if (live) {
            steps.activate(plan);
        }
        List<String> started = Step.only(SlurmdControl.Start.class, entry.attempted()).stream()
                .flatMap(step -> step.nodes().stream())
                .toList();
        plan.stage(
                "Stop the new nodes' slurmd",
                started.isEmpty() ? List.of() : List.of(new SlurmdControl.Stop(started, false)));
        plan.stage("Return to service", steps.returning(drained));
        return plan.build();
    }

    /** Going back is a change too, and jobs may have come meanwhile. Returns the nodes that it drains. */
    private List<String> keepJobsOff(PlanBuilder plan, RequireRunning back, Optional<Cluster> now) {
        List<String> gpuNodes = RolloutEntry.gpuNodes(entry);
        List<String> leaving = back.removed(Difference.Subject.NODE);
        List<String> emptied = Stream.concat(
                        entry.steps(RequireNodesIdle.class).stream().flatMap(step -> step.nodes().stream()),
                        leaving.stream())
                .toList();
        List<String> open = Stream.concat(gpuNodes.stream(), emptied.stream())
                .filter(name -> now.flatMap(cluster -> cluster.node(name))
                        .filter(node -> !node.isOutOfService())
                        .isPresent())
                .toList();
        plan.stage(
                "Keep new jobs off",
                open.isEmpty()
                        ? List.of()
                        : List.of(new SetServiceState(open, ServiceState.IN_SERVICE, RolloutDrain.STATE)));
        plan.stage(
                "Check for jobs",
                Stream.<DrainedCheck>of(
                                new RequireGpusIdle(gpuNodes, false),
                                new RequireNodesIdle(emptied, leaving, false, Map.of()))
                        .filter(check -> !check.nodes().isEmpty())
                        .toList());
        plan.stage(
                "Delete partitions",
                back.removed(Difference.Subject.PARTITION).stream()
                        .filter(name -> now.filter(
                                        cluster -> cluster.partition(name).isEmpty())
                                .isEmpty())
                        .map(DeletePartition::new)
                        .toList());
        return open;
    }

    /** Whether a daemon may have read the new files, through this change or through somebody's reconfigure. */
    private boolean mayBeLive(Optional<Cluster> now) {
        List<Step> attempted = entry.attempted();
        boolean reconfigured = attempted.stream().anyMatch(Activation.Reconfigure.class::isInstance);
        if (attempted.stream()
                .anyMatch(step -> step instanceof Activation.Restart || step instanceof DeletePartition)) {
            return true;
        }
        if (now.isEmpty() || entry.steps(Activation.Reconfigure.class).isEmpty()) {
            return reconfigured;
        }
        // From 23.11 a reconfigure starts slurmctld anew, so one that it refused leaves BOOT_TIME as it was.
        boolean mayBeUnseen = reconfigured
                && (earlier.config()
                                .version()
                                .filter(version -> version.atLeast(23, 11))
                                .isEmpty()
                        || entry.lines().stream()
                                .anyMatch(line -> line.step() instanceof Activation.Reconfigure
                                        && line.progress() != JournalEntry.Progress.FAILED));
        boolean seen = Stream.of("BOOT_TIME", "Prolog", "Prolog[0]", "TaskProlog")
                        .anyMatch(key -> !now.get()
                                .config()
                                .get(key)
                                .equals(earlier.config().get(key)))
                || !RollbackFindings.live(entry, earlier, now.get()).isEmpty();
        return mayBeUnseen || (seen && (reconfigured || attempted.stream().anyMatch(WriteFile.class::isInstance)));
    }
}
