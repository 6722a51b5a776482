package gresdeck.app.console;

import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.RollbackReport;
import java.util.Optional;

/** What came of running a reviewed plan. */
public sealed interface Outcome {
    /** Nothing ran: the plan is blocked, or the facts have moved since the review. This is the plan as it now stands. */
    record NotRun(Review fresh) implements Outcome {}

    /** A rollout that fails is rolled back at once, under an entry of its own. */
    record Ran(JournalEntry entry, Optional<RollbackReport> report) implements Outcome {
        public Optional<JournalEntry> rollback() {
            return report.map(RollbackReport::rollback);
        }
    }
}
