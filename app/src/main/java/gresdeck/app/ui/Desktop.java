package gresdeck.app.ui;

import gresdeck.app.console.Deck;
import gresdeck.app.ui.common.Background;
import gresdeck.app.ui.common.Dialogs;
import gresdeck.app.ui.connect.WindowPrompter;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.text.ExplainedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.stage.Stage;

/** Starts JavaFX and shows the window until it is closed. */
public final class Desktop {
    private Desktop() {}

    /** With no profile: the last cluster, or the demo on a first start. */
    public static void open(Map<String, String> environment, Optional<Profile> requested) {
        CompletableFuture<Dialogs> dialogs = new CompletableFuture<>();
        try {
            Platform.startup(() -> dialogs.complete(new Dialogs()));
        } catch (RuntimeException e) {
            throw new ClusterException(
                    ClusterException.Kind.SHELL,
                    "The window cannot open on display " + environment.get("DISPLAY") + ": " + e.getMessage()
                            + ". The command line needs no display: try './gresdeck map --demo'.",
                    e);
        }
        Deck deck = new Deck(environment, new WindowPrompter(dialogs.join()));
        List<String> problems = new ArrayList<>();
        Map<String, String> choices = orElse(deck::choices, Map.of(), problems);
        Profile profile = requested
                .or(() -> orElse(deck::lastCluster, Optional.empty(), problems))
                .orElse(Profile.DEMO);
        CompletableFuture<Map<String, String>> closed = new CompletableFuture<>();
        Platform.runLater(() -> {
            try {
                Stage stage = new Stage();
                MainWindow window = new MainWindow(stage, deck, dialogs.join(), choices);
                Thread.currentThread()
                        .setUncaughtExceptionHandler(
                                (thread, bug) -> window.workspace.notices.warn(Background.explain(bug)));
                stage.setOnHidden(event -> {
                    window.close();
                    closed.complete(window.choices());
                });
                window.show(profile);
                problems.forEach(window.workspace.notices::warn);
            } catch (RuntimeException e) {
                closed.completeExceptionally(e);
            }
        });
        deck.remember(closed.join());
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
