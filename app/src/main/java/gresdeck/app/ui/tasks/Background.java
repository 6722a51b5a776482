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
    private final Supplier<?> scope;

    /**
     * @param explain turns a failure into a message for the admin, on any thread
     * @param warn shows the failures for which the caller gave no handler
     */
    public Background(Executor worker, Executor ui, Function<Throwable, String> explain, Consumer<String> warn) {
        this(worker, ui, explain, warn, () -> "");
    }

    private Background(
            Executor worker,
            Executor ui,
            Function<Throwable, String> explain,
            Consumer<String> warn,
            Supplier<?> scope) {
        this.scope = scope;
        this.worker = worker;
        this.ui = ui;
        this.explain = explain;
        this.warn = warn;
    }

    /** One that drops a result if the scope is no longer what it was when the work began. */
    public Background within(Supplier<?> newScope) {
        return new Background(worker, ui, explain, warn, newScope);
    }

    /** The action, for as long as the scope stays what it is now. Call both on the UI thread. */
    public <T> Consumer<T> inScope(Consumer<T> action) {
        Object began = scope.get();
        return value -> {
            if (began.equals(scope.get())) {
                action.accept(value);
            }
        };
    }

    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        runInAnyScope(work, inScope(done), inScope(failed));
    }

    <T> void runInAnyScope(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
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
