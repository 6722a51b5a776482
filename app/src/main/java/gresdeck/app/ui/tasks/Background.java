package gresdeck.app.ui.tasks;

import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs blocking work on one executor, and hands the result to the UI executor. */
public final class Background {
    private final Executor worker;
    private final Executor ui;
    private final Function<Throwable, String> explain;
    private final Consumer<String> warn;

    /**
     * @param explain turns a failure into a message for the admin, on any thread
     * @param warn shows the failures for which the caller gave no handler
     */
    public Background(Executor worker, Executor ui, Function<Throwable, String> explain, Consumer<String> warn) {
        this.worker = worker;
        this.ui = ui;
        this.explain = explain;
        this.warn = warn;
    }

    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        worker.execute(() -> {
            try {
                T result = work.get();
                ui.execute(() -> done.accept(result));
            } catch (RuntimeException | OutOfMemoryError e) {
                String message = explain(e);
                ui.execute(() -> failed.accept(message));
            }
        });
    }

    public <T> void run(Supplier<T> work, Consumer<T> done) {
        run(work, done, warn);
    }

    public void perform(Runnable work, Runnable done, Consumer<String> failed) {
        run(
                () -> {
                    work.run();
                    return true;
                },
                ignored -> done.run(),
                failed);
    }

    public void perform(Runnable work, Runnable done) {
        perform(work, done, warn);
    }

    public void perform(Runnable work) {
        perform(work, () -> {});
    }

    public void onUiThread(Runnable update) {
        ui.execute(update);
    }

    public void warn(String message) {
        warn.accept(message);
    }

    public String explain(Throwable failure) {
        return explain.apply(failure);
    }
}
