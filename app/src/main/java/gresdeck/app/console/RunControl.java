package gresdeck.app.console;

import gresdeck.model.plan.JournalEntry;
import java.util.function.Consumer;

/** Lets whoever started a change follow it and cancel it. Steps that have been sent are still read back. */
public final class RunControl {
    private final Consumer<JournalEntry> listener;
    private volatile boolean cancelled;

    public RunControl(Consumer<JournalEntry> listener) {
        this.listener = listener;
    }

    public void cancel() {
        cancelled = true;
    }

    /** For a run that is followed in the same way but cannot be cancelled. */
    RunControl uncancellable() {
        return new RunControl(listener);
    }

    boolean isCancelled() {
        return cancelled;
    }

    void report(JournalEntry entry) {
        listener.accept(entry);
    }
}
