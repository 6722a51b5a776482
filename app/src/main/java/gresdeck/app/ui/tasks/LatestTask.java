package gresdeck.app.ui.tasks;

import java.util.function.Consumer;
import java.util.function.Supplier;

/** Background work where only the latest run counts. The result of an earlier run is dropped. */
public final class LatestTask {
    private final Background background;
    private int latest;

    public LatestTask(Background background) {
        this.background = background;
    }

    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        int run = ++latest;
        background.run(work, ifLatest(run, done), ifLatest(run, failed));
    }

    /** Drops the result of the run in progress. */
    public void forget() {
        latest++;
    }

    private <T> Consumer<T> ifLatest(int run, Consumer<T> action) {
        return value -> {
            if (run == latest) {
                action.accept(value);
            }
        };
    }
}
