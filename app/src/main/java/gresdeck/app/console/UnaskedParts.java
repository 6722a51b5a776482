package gresdeck.app.console;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Procedure;
import gresdeck.model.plan.Replay;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The entries that a driver adds to a procedure. Each method returns nothing if another copy of Gresdeck has been first. */
record UnaskedParts(ChangeService changes, Handover handover) {
    /** Runs the next part, if the reviews so far cover it. Empty if there is nothing to do yet. */
    Optional<Outcome> carryOn(JournalEntry last, Cluster cluster) {
        Replay next = Replay.finish(last);
        return changes.alone(next, () -> runIfCovered(last, changes.planUnasked(next, cluster), cluster))
                .flatMap(outcome -> outcome);
    }

    private Optional<Outcome> runIfCovered(JournalEntry last, Review review, Cluster cluster) {
        Plan plan = review.plan();
        boolean hasNews = !plan.steps().isEmpty()
                || !plan.procedure().equals(last.procedure())
                || !last.goesOn()
                || plan.procedure().orElseThrow().phaseAfter(List.of()) != Procedure.Phase.GOES_ON;
        if (!review.lastPart().orElseThrow().id().equals(last.id())
                || handover.whyNotClaimable(last).isPresent()
                || !hasNews) {
            return Optional.empty();
        }
        boolean isCovered = !plan.isBlocked()
                && requireNonNull(last.part()).unreviewedIn(plan).isEmpty();
        return Optional.of(isCovered ? changes.runUnasked(review, cluster) : new Outcome.NotRun(review));
    }

    /** Notes in the journal that the procedure needs an admin. */
    Optional<JournalEntry> pause(JournalEntry last, String why) {
        PlanBuilder plan = new PlanBuilder(last.title());
        plan.then(last.procedure().orElseThrow());
        Review none = new Review(Replay.finish(last), plan.build(), Map.of(), false);
        return changes.alone(none.request(), () -> {
                    if (!changes.history().lastPart(last).id().equals(last.id())) {
                        return Optional.<JournalEntry>empty();
                    }
                    try (EntryLog log = changes.begin(none, handover.partOf(none, true, why))) {
                        JournalEntry paused = log.entry().with(JournalEntry.Status.FAILED, List.of());
                        log.end(paused);
                        return Optional.of(paused);
                    }
                })
                .flatMap(entry -> entry);
    }
}
