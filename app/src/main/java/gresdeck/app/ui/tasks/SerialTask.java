package gresdeck.app.ui.tasks;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Background work whose runs never overlap. All requests that arrive during a run cause one more run. */
public final class SerialTask {
    private final Background background;
    private final Runnable retry;
    private boolean working;
    private boolean requested;

    public SerialTask(Background background, Runnable retry) {
        this.background = background;
        this.retry = retry;
    }

    /** True while a run is in progress. {@code retry} is then called when that run ends. */
    public boolean deferIfBusy() {
        requested = working;
        return working;
    }

    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        working = true;
        background.runInAnyScope(work, thenNext(background.inScope(done)), thenNext(background.inScope(failed)));
    }

    private <T> Consumer<T> thenNext(Consumer<T> action) {
        return value -> {
            try {
                action.accept(value);
            } finally {
                working = false;
            }
            if (requested) {
                retry.run();
            }
        };
    }
}
