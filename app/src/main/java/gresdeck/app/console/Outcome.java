package gresdeck.app.console;

import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Rollback;
import java.util.Optional;

/** The result of running a reviewed plan. */
public sealed interface Outcome {
    /** Nothing ran: the plan is blocked, or the cluster changed since the review. Holds the updated plan. */
    record NotRun(Review fresh) implements Outcome {}

    /** A failed rollout is rolled back at once, as a separate journal entry. */
    record Ran(JournalEntry entry, Optional<Rollback.Report> report) implements Outcome {
        public Optional<JournalEntry> rollback() {
            return report.map(Rollback.Report::rollback);
        }
    }
}
