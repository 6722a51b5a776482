package gresdeck.app.ui;

import gresdeck.app.console.Deck;
import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Dialogs;
import gresdeck.app.ui.connect.WindowPrompter;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.text.ExplainedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.stage.Stage;

/** Starts JavaFX and shows the window until it is closed. */
public final class Desktop {
    private Desktop() {}

    /** With no profile: the last cluster, or the demo on a first start. */
    public static void open(Map<String, String> environment, Optional<Profile> requested) {
        CompletableFuture<Dialogs> shown = new CompletableFuture<>();
        Deck deck = new Deck(environment, new WindowPrompter(shown::join));
        List<String> problems = new CopyOnWriteArrayList<>();
        // The cluster is read while JavaFX loads.
        Executor threads = Deck.backgroundThreads("start");
        CompletableFuture<Profile> profile = CompletableFuture.supplyAsync(
                () -> requested
                        .or(() -> orElse(deck::lastCluster, Optional.empty(), problems))
                        .orElse(Profile.DEMO),
                threads);
        CompletableFuture<Session> session = profile.thenApplyAsync(
                chosen -> {
                    Session opened = deck.open(chosen);
                    opened.prefetch();
                    return opened;
                },
                threads);
        CompletableFuture<Map<String, String>> choices =
                CompletableFuture.supplyAsync(() -> orElse(deck::choices, Map.of(), problems), threads);
        CompletableFuture<Map<String, String>> closed = new CompletableFuture<>();
        CompletableFuture<Optional<Session>> last = new CompletableFuture<>();
        startToolkit(environment, () -> {
            try {
                // The desktop matches a window with its menu entry by this name, and JavaFX has no public way to set
                // it.
                com.sun.glass.ui.Application.GetApplication().setName("Gresdeck");
                Stage stage = new Stage();
                MainWindow window = new MainWindow(stage, deck, new Dialogs(), choices.join());
                Thread.setDefaultUncaughtExceptionHandler((thread, fault) -> {
                    String message = window.workspace.faults.explain(fault);
                    Platform.runLater(() -> window.workspace.notices.warn(message));
                });
                stage.setOnHidden(event -> {
                    last.complete(window.workspace.link.session().get());
                    window.close();
                    closed.complete(window.workspace.choices.values());
                });
                window.show(profile.join(), () -> unwrapped(session));
                shown.complete(window.workspace.dialogs);
                problems.forEach(window.workspace.notices::warn);
            } catch (RuntimeException e) {
                closed.completeExceptionally(e);
            }
        });
        Map<String, String> remembered = unwrapped(closed);
        last.join().ifPresent(Session::close);
        deck.remember(remembered);
    }

    private static void startToolkit(Map<String, String> environment, Runnable then) {
        try {
            Platform.startup(then);
        } catch (RuntimeException e) {
            throw new ClusterException(
                    ClusterException.Kind.SHELL,
                    "The window cannot open on display " + environment.get("DISPLAY") + ": " + e.getMessage()
                            + ". The command line needs no display: try 'gresdeck map --demo'.",
                    e);
        }
    }

    private static <T> T unwrapped(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** A damaged settings file is reported in the window; it must not keep the window from opening. */
    private static <T> T orElse(Supplier<T> loader, T fallback, List<String> problems) {
        try {
            return loader.get();
        } catch (ExplainedException e) {
            problems.add(e.getMessage());
            return fallback;
        }
    }
}
