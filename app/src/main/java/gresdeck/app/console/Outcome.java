package gresdeck.app.console;

import gresdeck.model.plan.JournalEntry;

/** What came of running a reviewed plan. */
public sealed interface Outcome {
    /** Nothing ran: the plan is blocked, or the facts have moved since the review. This is the plan as it now stands. */
    record NotRun(Review fresh) implements Outcome {}

    record Ran(JournalEntry entry) implements Outcome {}
}
