package gresdeck.app.console;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.plan.ConfigPlanner;
import gresdeck.model.plan.GpuPlanner;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.StandingPlanner;
import gresdeck.model.plan.Wish;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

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
            return replay(undo.entry(), replayed(Replay.undo(undo.entry()), undo.busy(), cluster, scanner));
        }
        Wish.Finish finish = (Wish.Finish) wish;
        return replay(finish.entry(), replayed(Replay.finish(finish.entry()), finish.busy(), cluster, scanner));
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

    private Plan replay(JournalEntry entry, Plan plan) {
        if (!entry.cluster().equals(session.source().address())) {
            return plan.blockedBy("That change was made to another cluster, " + entry.cluster() + ".");
        }
        return entry.status() == JournalEntry.Status.RUNNING ? plan.blockedBy("That change is still running.") : plan;
    }

    /** A login shared as root names nobody, so the name on this machine is used then. */
    private String signature() {
        return session.source().admin().equals("root")
                ? System.getProperty("user.name")
                : session.source().admin();
    }
}
