package gresdeck.app.console;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.ConfigPlanner;
import gresdeck.model.plan.GpuPlanner;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Recovery;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.StandingPlanner;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.plan.Wish;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Hands each kind of wish to its planner, with the facts that this planner needs. */
final class Planning {
    private final Session session;

    Planning(Session session) {
        this.session = session;
    }

    Plan plan(Wish wish, Cluster cluster, Function<List<Node>, Map<String, NodeScan>> scanner) {
        if (wish instanceof Wish.SetGpus set) {
            return GpuPlanner.plan(cluster, set, scanner, session.gpus().readWanted());
        }
        if (wish instanceof Wish.Drain drain) {
            return StandingPlanner.drain(
                    cluster, session.profile().rights().signReasons() ? drain.signedBy(signature()) : drain);
        }
        if (wish instanceof Wish.Undrain undrain) {
            return StandingPlanner.undrain(cluster, undrain);
        }
        if (wish instanceof Wish.Resume resume) {
            return StandingPlanner.resume(cluster, resume);
        }
        if (wish instanceof Wish.Configure configure) {
            return ConfigPlanner.plan(cluster, () -> session.deployment(cluster, true), configure);
        }
        if (wish instanceof Wish.Undo undo) {
            return replay(
                    undo.entry(),
                    () -> recovery(undo.entry(), true, undo.busy(), cluster)
                            .orElseGet(() -> replayed(Replay.undo(undo.entry()), undo.busy(), cluster, scanner)),
                    "Undo: ");
        }
        Wish.Finish finish = (Wish.Finish) wish;
        return replay(
                finish.entry(),
                () -> recovery(finish.entry(), false, finish.busy(), cluster)
                        .orElseGet(() -> replayed(Replay.finish(finish.entry()), finish.busy(), cluster, scanner)),
                "Finish: ");
    }

    private Optional<Plan> recovery(JournalEntry entry, boolean undo, Wish.SetGpus.Busy busy, Cluster cluster) {
        if (!cluster.nodes().isEmpty()
                || cluster.config().isKnown()
                || session.source().name().isEmpty()) {
            return Optional.empty();
        }
        StoppedController stopped = session.source()
                .stoppedController(entry.awaitedNodes())
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.CONTROLLER, "slurmctld has just been started. Try again."));
        return Optional.of(Recovery.plan(entry, undo, stopped, busy == Wish.SetGpus.Busy.OVERRIDE));
    }

    private Plan replayed(
            Replay replay,
            Wish.SetGpus.Busy busy,
            Cluster cluster,
            Function<List<Node>, Map<String, NodeScan>> scanner) {
        return replay.isAboutGpus()
                ? replay.planGpus(cluster, busy, scanner, session.gpus().readWanted())
                : replay.plan(cluster, () -> session.deployment(cluster, true));
    }

    private Plan replay(JournalEntry entry, Supplier<Plan> planner, String verb) {
        Plan none = new Plan(verb + entry.title(), List.of(), List.of(), List.of(), List.of());
        String name = session.source().name();
        if (!entry.cluster().equals(session.source().address())
                || (entry.clusterName() != null && !entry.clusterName().equals(name))) {
            return none.blockedBy("That change was made to another cluster, "
                    + requireNonNullElse(entry.clusterName(), entry.cluster()) + ".");
        }
        if (entry.status() == JournalEntry.Status.RUNNING) {
            return none.blockedBy("That change is still running.");
        }
        return entry.clusterName() == null && !name.isEmpty()
                ? planner.get()
                        .warnedOf(
                                "This entry is from an earlier Gresdeck, which did not note the cluster's name. If you reach several clusters through "
                                        + entry.cluster() + ", make sure that it was about " + name + ".")
                : planner.get();
    }

    /** A login shared as root names nobody, so the name on this machine is used then. */
    private String signature() {
        return session.source().admin().equals("root")
                ? System.getProperty("user.name")
                : session.source().admin();
    }
}
