package gresdeck.app.console;

import gresdeck.model.plan.JournalEntry;
import java.util.function.Consumer;

/** Reports a change's progress and lets the caller cancel it. Steps already sent are still verified. */
public final class RunControl {
    private final Consumer<JournalEntry> listener;
    private volatile boolean cancelled;

    public RunControl(Consumer<JournalEntry> listener) {
        this.listener = listener;
    }

    public void cancel() {
        cancelled = true;
    }

    /** A copy that reports progress but cannot be cancelled. */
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
