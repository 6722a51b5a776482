package gresdeck.app.ui.common;

import gresdeck.app.console.Deck;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.application.Platform;

/** Runs blocking work off the JavaFX thread, and brings the result back to it. */
public final class Background {

    private final ExecutorService threads = Deck.backgroundThreads("work");

    private final Faults faults;

    Background(Faults faults) {
        this.faults = faults;
    }

    /** A failure arrives as a message that is fit to show. */
    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        threads.execute(() -> {
            try {
                T result = work.get();
                Platform.runLater(() -> done.accept(result));
            } catch (RuntimeException | OutOfMemoryError e) {
                String message = faults.explain(e);
                Platform.runLater(() -> failed.accept(message));
            }
        });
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
}
