package gresdeck.app.console;

import static java.util.Objects.requireNonNull;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.store.Journal;
import gresdeck.connectors.store.SharedJournal;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Plan;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Runs the parts of repairs, campaigns and MIG changes as their waits end: for the window, the command line and a server. */
public final class ProcedureDriver {

    /** It is called on the driver's threads. */
    public interface Listener {
        /** A part has ended, here or on another machine. */
        default void ran(JournalEntry part) {}

        /** At each look that finds nothing to do. */
        default void waits(JournalEntry part, String awaited) {}

        /** It will be tried again. */
        default void failed(JournalEntry part, String message) {}
    }

    private final ChangeService changes;
    private final ClusterReader reader;
    private final Journal journal;
    private final Handover handover;
    final UnaskedParts parts;
    private final Executor threads = Threads.asNeeded("procedure");

    /** The first parts of the procedures that a thread of this driver has in hand. */
    private final Set<String> inHand = ConcurrentHashMap.newKeySet();

    /** Empty unless this is 'watch --drive'. */
    private volatile String serverName = "";

    private volatile boolean isStopped;

    ProcedureDriver(ChangeService changes, ClusterReader reader, Journal journal, Handover handover) {
        this.changes = changes;
        this.reader = reader;
        this.journal = journal;
        this.handover = handover;
        parts = new UnaskedParts(changes, handover);
    }

    /** The procedures that would rest if this driver stopped. It does not block. */
    public List<JournalEntry> driven(JournalView history) {
        return history.openProcedures().stream()
                .filter(last -> changes.whyReadOnly().isEmpty() && goesOn(last) && mayDrive(history, last))
                .toList();
    }

    /** Such as "this window". It does not block. */
    public String driverOf(JournalView history, JournalEntry last) {
        return handover.serverOf(last)
                .map("'gresdeck watch --drive' of "::concat)
                .orElse(
                        history.isOwnChange(last)
                                ? "this window, while it is open"
                                : Words.printable(history.lastReviewed(last).admin())
                                        + "'s Gresdeck, while that is open");
    }

    public boolean hasServer(JournalEntry last) {
        return handover.serverOf(last).isPresent();
    }

    private boolean mayDrive(JournalView history, JournalEntry last) {
        return handover.mayDrive(history, last, !serverName.isEmpty());
    }

    /** Only a server goes on by itself after a part that was cut short. An admin's window offers that instead. */
    private boolean goesOn(JournalEntry last) {
        return last.goesOn()
                || (last.status() == JournalEntry.Status.INTERRUPTED
                        && last.procedure().orElseThrow().resumesUnasked()
                        && (!serverName.isEmpty() || hasServer(last)));
    }

    /** Lets one window or command of this state folder at a time follow a procedure. Empty if another one does. */
    public <T> Optional<T> exclusively(JournalEntry part, Supplier<T> work) {
        return journal.exclusively("driver-" + changes.history().firstPart(part).id(), work);
    }

    /**
     * Runs part after part. Returns the part that has ended or paused the procedure, or the review of one that needs an
     * admin. Unless it {@code stays}, it also returns at the first wait.
     */
    public Outcome follow(JournalEntry from, boolean stays, Listener listener) {
        JournalEntry last = from;
        for (int looks = 0; !isStopped && !Thread.currentThread().isInterrupted(); looks++) {
            try {
                JournalView history = changes.history();
                JournalEntry latest = history.lastPart(history.require(last.id()));
                if (!latest.id().equals(last.id()) || latest.status() != last.status()) {
                    last = latest;
                    looks = 0;
                    if (last.status() != JournalEntry.Status.RUNNING) {
                        listener.ran(last);
                    }
                }
                if (!goesOn(last)) {
                    break;
                }
                boolean isOurs = last.status() != JournalEntry.Status.RUNNING && mayDrive(history, last);
                boolean isWaiting = last.status() == JournalEntry.Status.WAITING;
                Cluster cluster = isOurs || isWaiting ? reader.read() : Cluster.unknown();
                Optional<String> awaited = isWaiting ? last.awaited(cluster) : Optional.empty();
                Optional<Outcome> next = isOurs && awaited.isEmpty() ? parts.carryOn(last, cluster) : Optional.empty();
                if (next.orElse(null) instanceof Outcome.NotRun needsReview) {
                    return needsReview;
                }
                if (next.orElse(null) instanceof Outcome.Ran ran) {
                    // A driver that has been stopped meanwhile does not look at the journal again.
                    if (isStopped) {
                        last = ran.entry();
                        listener.ran(last);
                    }
                    continue;
                }
                listener.waits(last, awaited.orElse(isOurs ? "its work on the nodes." : whyNotOurs(history, last)));
                if (!stays) {
                    break;
                }
            } catch (ClusterException e) {
                // A laptop that has slept finds its connection gone.
                if (!stays || !isPassing(e)) {
                    throw e;
                }
            }
            changes.rest(looks);
        }
        return new Outcome.Ran(last, Optional.empty());
    }

    private String whyNotOurs(JournalView history, JournalEntry last) {
        return handover.whyNotClaimable(last)
                .map("the shared journal. "::concat)
                .orElse(
                        hasServer(last) || !history.isOwnChange(last)
                                ? driverOf(history, last) + "."
                                : "another copy of Gresdeck.");
    }

    private static boolean isPassing(ExplainedException failure) {
        return failure instanceof ClusterException known
                && known.isWorthRetrying()
                && known.kind().compareTo(ClusterException.Kind.COMMAND) < 0;
    }

    /** For the window: starts a thread for each procedure whose wait is over, and returns at once. */
    public void carryOn(JournalView history, Cluster cluster, Listener listener) {
        driven(history).stream()
                .filter(last -> last.status() == JournalEntry.Status.WAITING
                        && last.awaited(cluster).isEmpty())
                .forEach(last ->
                        start(history, last, listener, () -> exclusively(last, () -> follow(last, false, listener))));
    }

    /** No admin is there to answer, so whatever the reviews did not cover pauses the procedure. */
    private void start(JournalView history, JournalEntry from, Listener listener, Supplier<Optional<Outcome>> drive) {
        String first = history.firstPart(from).id();
        if (isStopped || !inHand.add(first)) {
            return;
        }
        threads.execute(() -> {
            try {
                whyItNeedsAnAdmin(from, drive)
                        .ifPresent(need ->
                                parts.pause(need.getKey(), need.getValue()).ifPresent(listener::ran));
            } catch (ExplainedException e) {
                listener.failed(from, e.getMessage());
            } finally {
                inHand.remove(first);
            }
        });
    }

    private Optional<Map.Entry<JournalEntry, String>> whyItNeedsAnAdmin(
            JournalEntry from, Supplier<Optional<Outcome>> drive) {
        String cause;
        try {
            if (!(drive.get().orElse(null) instanceof Outcome.NotRun notRun)) {
                return Optional.empty();
            }
            JournalEntry last = notRun.fresh().lastPart().orElseThrow();
            Plan plan = notRun.fresh().plan();
            return Optional.of(Map.entry(
                    last,
                    plan.isBlocked()
                            ? plan.blockers().get(0).message()
                            : "No review has shown this: "
                                    + requireNonNull(last.part())
                                            .unreviewedIn(plan)
                                            .get(0)
                                            .message()));
        } catch (ExplainedException e) {
            if (isPassing(e)) {
                throw e;
            }
            cause = e.getMessage();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(ProcedureDriver.class).error("Unexpected failure in a procedure", e);
            cause = "An unexpected error stopped it. The log has the details.";
        }
        JournalEntry last = changes.history().lastPart(from);
        return last.status() == JournalEntry.Status.WAITING ? Optional.of(Map.entry(last, cause)) : Optional.empty();
    }

    /** Becomes the server: drives every reviewed procedure in the background, until {@link #stop}. It starts none. */
    public void serve(String name, Listener listener, Consumer<String> warn) {
        changes.whyReadOnly().ifPresent(why -> {
            throw new BadInputException(why + " So it cannot carry changes on.");
        });
        changes.history();
        requirePrivateFolder();
        serverName = name;
        threads.execute(() -> {
            for (String said = ""; !isStopped; Threads.pause(SharedJournal.HEARTBEAT)) {
                String problem = look(listener);
                if (!problem.isEmpty() && !problem.equals(said)) {
                    warn.accept(problem);
                }
                said = problem;
            }
        });
    }

    private void requirePrivateFolder() {
        if (handover.team().state().isOpenToAll()) {
            throw new BadInputException(
                    "Every user can write to " + handover.folder()
                            + ", and so could have a script run as root on the nodes. Give the folder mode 2770 and the admins' group.");
        }
    }

    /** Returns why it could not look; empty if it could. */
    private String look(Listener listener) {
        try {
            JournalView history = changes.history();
            requirePrivateFolder();
            handover.team().usable().filter(folder -> !isStopped).ifPresent(folder -> folder.announce(serverName));
            driven(history)
                    .forEach(last -> start(history, last, listener, () -> Optional.of(follow(last, true, listener))));
            return history.sharingProblem();
        } catch (ExplainedException e) {
            // More refused logins could lock the account. The watcher meets the same refusal, and reports it.
            isStopped |= e instanceof ClusterException known && !known.isWorthRetrying();
            return "No change is carried on for now. " + e.getMessage();
        }
    }

    /** Begins no further part. A part that runs goes on to its end. */
    public void stop() {
        isStopped = true;
    }

    /** Blocks until the running plans have ended, and then leaves the procedures to the admins' windows. */
    public void close() {
        stop();
        changes.close();
        String name = serverName;
        serverName = "";
        if (!name.isEmpty()) {
            handover.team()
                    .usable()
                    .ifPresent(folder -> ClusterReader.ifPossible(() -> {
                        folder.withdraw(name);
                        return true;
                    }));
        }
    }
}
