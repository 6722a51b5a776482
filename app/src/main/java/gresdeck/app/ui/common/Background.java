package gresdeck.app.ui.common;

import gresdeck.app.console.Deck;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.application.Platform;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs blocking work off the JavaFX thread, and brings the result back to it. */
public final class Background {
    private static final Logger LOG = LoggerFactory.getLogger(Background.class);

    private final ExecutorService threads = Deck.backgroundThreads("work");

    /** A failure arrives as a message that is fit to show. */
    public <T> void run(Supplier<T> work, Consumer<T> done, Consumer<String> failed) {
        threads.execute(() -> {
            try {
                T result = work.get();
                Platform.runLater(() -> done.accept(result));
            } catch (RuntimeException | OutOfMemoryError e) {
                String message = explain(e);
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

    public static String explain(Throwable failure) {
        if (failure instanceof ExplainedException known) {
            return known.getMessage();
        }
        if (failure instanceof OutOfMemoryError) {
            return ExplainedException.outOfMemory();
        }
        LOG.error("Unexpected failure", failure);
        return "An unexpected error occurred: " + Words.printable(failure.toString()) + ". The log has the details.";
    }
}
