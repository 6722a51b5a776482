package gresdeck.app.cli;

import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.Session;
import gresdeck.model.access.ClusterException;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.StepReport;
import gresdeck.model.text.Words;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.function.Consumer;

/** Carries a change that runs in parts on, and prints each part. Unless it {@code waits}, it stops at the first wait. */
record PartFollower(Session session, boolean waits, PrintWriter out, Consumer<JournalEntry> await) {
    /** Returns the part that has ended the change, the one that waits, or the review of one that is blocked. */
    Outcome follow(Outcome.Ran first) {
        JournalEntry entry = first.entry();
        while (entry.status() == JournalEntry.Status.WAITING
                && !Thread.currentThread().isInterrupted()) {
            StepReport.of(entry.lines()).stream()
                    .filter(step -> step.progress() != JournalEntry.Progress.NOT_RUN)
                    .forEach(step -> out.println(step.progress().word() + ": "
                            + Words.printable(step.summary() + (step.detail().isEmpty() ? "" : ". " + step.detail()))));
            Optional<Outcome> next = next(entry);
            if (!(next.orElse(null) instanceof Outcome.Ran ran)) {
                return next.orElse(new Outcome.Ran(entry, Optional.empty()));
            }
            entry = session.changes().awaitEnd(ran.entry());
        }
        return new Outcome.Ran(entry, Optional.empty());
    }

    private Optional<Outcome> next(JournalEntry entry) {
        boolean told = false;
        for (int looks = 0; !Thread.currentThread().isInterrupted(); looks++) {
            String awaited;
            try {
                awaited = entry.waitsFor(session.reader().read());
                if (awaited.isEmpty()) {
                    Outcome outcome = session.changes().carryOn(entry);
                    if (outcome instanceof Outcome.Ran ran
                            ? !ran.entry().id().equals(entry.id())
                            : isBlocked(((Outcome.NotRun) outcome).fresh())) {
                        return Optional.of(outcome);
                    }
                    if (outcome instanceof Outcome.NotRun) {
                        session.changes().pause(looks);
                        continue;
                    }
                }
            } catch (ClusterException e) {
                // A laptop that has slept finds its connection gone.
                if (!waits || !e.isWorthRetrying() || e.kind() == ClusterException.Kind.COMMAND) {
                    throw e;
                }
                session.changes().pause(looks);
                continue;
            }
            if (!told) {
                out.println((waits
                                ? "If you stop here"
                                : "It waits for " + (awaited.isEmpty() ? "the script." : Words.printable(awaited))
                                        + " While the window is open, it goes on there. Otherwise")
                        + ", go on with 'gresdeck finish --wait " + entry.id() + "'.");
                out.flush();
                told = true;
            }
            if (!waits) {
                break;
            }
            if (awaited.isEmpty()) {
                session.changes().pause(looks);
            } else {
                await.accept(entry);
            }
            JournalEntry latest = session.changes().historyAtAddress().lastPart(entry);
            if (!latest.id().equals(entry.id())) {
                return Optional.of(new Outcome.Ran(latest, Optional.empty()));
            }
        }
        return Optional.empty();
    }

    /** A blocker of the journal only says that another copy of Gresdeck is running a part. */
    private static boolean isBlocked(Review review) {
        return review.plan().blockers().stream().anyMatch(blocker -> blocker.kind() != ConcernKind.JOURNAL);
    }
}
