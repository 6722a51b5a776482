package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.snapshot.SnapshotFolder;
import gresdeck.connectors.store.Journal;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.History;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.StandingPlanner;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One open cluster. Every change to it goes through {@link #review} and {@link #run}. Calls block. */
public final class Session implements AutoCloseable {
    private final Profile profile;
    private final ClusterSource source;
    private final Journal journal;
    private final Object readLock = new Object();
    private final Object changeLock = new Object();
    private volatile Consumer<Cluster> readingListener = cluster -> {};

    Session(Profile profile, ClusterSource source, Journal journal) {
        this.profile = profile;
        this.source = source;
        this.journal = journal;
    }

    public Profile profile() {
        return profile;
    }

    /** Readings never overlap, whoever asks for them. */
    public Cluster read() {
        synchronized (readLock) {
            Cluster cluster = source.read();
            readingListener.accept(cluster);
            return cluster;
        }
    }

    void onReading(Consumer<Cluster> listener) {
        readingListener = listener;
    }

    ClusterSource source() {
        return source;
    }

    public void saveSnapshot(Path folder) {
        SnapshotFolder.write(folder, source);
    }

    public History history() {
        return journal.history().of(source.address());
    }

    /** Why nothing may be changed here, if that is so. */
    public Optional<String> whyReadOnly() {
        if (source.actuator().isEmpty()) {
            return Optional.of("This is saved output, so nothing can be changed. Connect to the cluster itself.");
        }
        return profile.rights().readOnly()
                ? Optional.of("The profile " + Words.quoted(profile.name()) + " is read-only.")
                : Optional.empty();
    }

    public Review review(Wish wish, Cluster cluster) {
        Plan plan = plan(wish, cluster);
        Map<Step, List<String>> commands = new HashMap<>();
        source.actuator()
                .ifPresent(actuator -> plan.steps().forEach(step -> commands.put(step, actuator.commands(step))));
        return new Review(wish, whyReadOnly().map(plan::blockedBy).orElse(plan), commands);
    }

    private Plan plan(Wish wish, Cluster cluster) {
        if (wish instanceof Wish.Drain drain) {
            return StandingPlanner.drain(cluster, profile.rights().signReasons() ? drain.signedBy(signature()) : drain);
        }
        if (wish instanceof Wish.Undrain undrain) {
            return StandingPlanner.undrain(cluster, undrain);
        }
        if (wish instanceof Wish.Resume resume) {
            return StandingPlanner.resume(cluster, resume);
        }
        if (wish instanceof Wish.Undo undo) {
            return replay(undo.entry(), Replay.undo(undo.entry()), cluster);
        }
        JournalEntry entry = ((Wish.Finish) wish).entry();
        return replay(entry, Replay.finish(entry), cluster);
    }

    private Plan replay(JournalEntry entry, Replay replay, Cluster cluster) {
        Plan plan = replay.plan(cluster);
        if (!entry.cluster().equals(source.address())) {
            return plan.blockedBy("That change was made to another cluster, " + entry.cluster() + ".");
        }
        return entry.status() == JournalEntry.Status.RUNNING ? plan.blockedBy("That change is still running.") : plan;
    }

    /** A login shared as root names nobody, so the name on this machine is used then. */
    private String signature() {
        return source.admin().equals("root") ? System.getProperty("user.name") : source.admin();
    }

    /** Reads the facts again, and runs the plan only if the review still covers it. */
    public Outcome run(Review reviewed, RunControl control) {
        synchronized (changeLock) {
            Review fresh = review(reviewed.wish(), read());
            if (fresh.plan().isBlocked()
                    || !reviewed.plan().covers(fresh.plan())
                    || fresh.plan().isEmpty()) {
                return new Outcome.NotRun(fresh);
            }
            return new Outcome.Ran(new PlanRun(fresh, source, journal, this::read, control).run());
        }
    }

    @Override
    public void close() {
        source.close();
    }
}
