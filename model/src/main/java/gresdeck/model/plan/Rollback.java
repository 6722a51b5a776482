package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The inverse of a rollout that failed. It is made from the journal, since slurmctld may be what broke. */
public final class Rollback {
    private Rollback() {}

    /** False if there is nothing to take back, or if the change itself has taken effect. */
    public static boolean isNeeded(JournalEntry entry) {
        return (entry.status() == JournalEntry.Status.FAILED || entry.status() == JournalEntry.Status.CANCELLED)
                && entry.changesConfig()
                && !entry.isConfirmed()
                && !entry.attempted().isEmpty();
    }

    /**
     * Plans it.
     *
     * @param earlier the reading from which the rollout was planned
     * @param now empty where the cluster could not be read
     */
    public static Plan of(
            JournalEntry entry, Cluster earlier, Optional<Cluster> now, Optional<StoppedController> stopped) {
        PlanBuilder plan = new PlanBuilder("Roll back: " + entry.title());
        JournalSteps steps = new JournalSteps(entry, true);
        boolean live = mayBeLive(entry, earlier, now);
        Set<String> fenced = entry.fencedNodes();
        now.ifPresent(cluster -> fenced.removeIf(
                name -> cluster.node(name).filter(Rivals::isFenced).isEmpty()));
        if (live && stopped.isEmpty() && !entry.awaitedNodes().isEmpty()) {
            // Going back is a GPU change too, and someone may have returned the nodes meanwhile.
            List<String> open = entry.awaitedNodes().stream()
                    .filter(name -> now.flatMap(cluster -> cluster.node(name))
                            .filter(node -> !node.isOutOfService())
                            .isPresent())
                    .toList();
            plan.stage(
                    "Keep new jobs off",
                    open.isEmpty()
                            ? List.of()
                            : List.of(new Step.SetStanding(open, Standing.IN_SERVICE, Standing.FENCED)));
            plan.stage("Check for jobs", List.of(new Step.RequireGpusIdle(entry.awaitedNodes(), false)));
            fenced.addAll(open);
        }
        plan.stage("Restore", steps.writes());
        if (live || stopped.isPresent()) {
            plan.stage("See the files arrive", steps.arrivals());
        }
        if (stopped.isPresent()) {
            plan.stage(
                    "Start the controller",
                    List.of(new Step.Restart(List.of(stopped.get().host()), "slurmctld")));
        } else if (live) {
            plan.stage("Check for other edits", steps.filesBefore());
            plan.stage("Restart the controller", steps.restarts("slurmctld"));
        }
        if (live) {
            steps.activate(plan);
        }
        plan.stage("Return to service", JournalSteps.returning(fenced));
        return plan.build();
    }

    /** Whether a daemon may have read the new files, through this change or through somebody's reconfigure. */
    private static boolean mayBeLive(JournalEntry entry, Cluster earlier, Optional<Cluster> now) {
        List<Step> attempted = entry.attempted();
        boolean reconfigured = attempted.stream().anyMatch(Step.Reconfigure.class::isInstance);
        if (attempted.stream().anyMatch(Step.Restart.class::isInstance)) {
            return true;
        }
        if (now.isEmpty() || entry.steps(Step.Reconfigure.class).isEmpty()) {
            return reconfigured;
        }
        // From 23.11 a reconfigure starts slurmctld anew, so one that it refused leaves BOOT_TIME as it was.
        boolean mayBeUnseen = reconfigured
                && (earlier.config()
                                .version()
                                .filter(version -> version.atLeast(23, 11))
                                .isEmpty()
                        || entry.lines().stream()
                                .anyMatch(line -> line.step() instanceof Step.Reconfigure
                                        && line.progress() != JournalEntry.Progress.FAILED));
        boolean seen = Stream.of("BOOT_TIME", "Prolog", "Prolog[0]", "TaskProlog")
                        .anyMatch(key -> !now.get()
                                .config()
                                .get(key)
                                .equals(earlier.config().get(key)))
                || !RollbackReport.live(entry, earlier, now.get()).isEmpty();
        return mayBeUnseen || (seen && (reconfigured || attempted.stream().anyMatch(Step.WriteFile.class::isInstance)));
    }
}
