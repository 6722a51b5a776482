package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.doctor.Report;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import java.util.List;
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
        List<String> gpuNodes = RolloutEntry.gpuNodes(entry);
        now.ifPresent(cluster -> drained.removeIf(
                name -> cluster.node(name).filter(RolloutDrain::isOn).isEmpty()));
        if (live && stopped.isEmpty() && !gpuNodes.isEmpty()) {
            // Going back is a GPU change too, and someone may have returned the nodes meanwhile.
            List<String> open = gpuNodes.stream()
                    .filter(name -> now.flatMap(cluster -> cluster.node(name))
                            .filter(node -> !node.isOutOfService())
                            .isPresent())
                    .toList();
            plan.stage(
                    "Keep new jobs off",
                    open.isEmpty()
                            ? List.of()
                            : List.of(new SetServiceState(open, ServiceState.IN_SERVICE, RolloutDrain.STATE)));
            plan.stage("Check for jobs", List.of(new RequireGpusIdle(gpuNodes, false)));
            drained.addAll(open);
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
        plan.stage("Return to service", RolloutEntry.returning(drained));
        return plan.build();
    }

    /** Whether a daemon may have read the new files, through this change or through somebody's reconfigure. */
    private boolean mayBeLive(Optional<Cluster> now) {
        List<Step> attempted = entry.attempted();
        boolean reconfigured = attempted.stream().anyMatch(Activation.Reconfigure.class::isInstance);
        if (attempted.stream().anyMatch(Activation.Restart.class::isInstance)) {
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
