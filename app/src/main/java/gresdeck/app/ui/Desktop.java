package gresdeck.app.ui;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.app.ui.connect.WindowPrompter;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Dialogs;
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
        AppServices services = new AppServices(environment, new WindowPrompter(shown::join));
        List<String> problems = new CopyOnWriteArrayList<>();
        // The cluster is read while JavaFX loads.
        Executor threads = AppServices.backgroundThreads("start");
        CompletableFuture<Profile> profile = CompletableFuture.supplyAsync(
                () -> requested
                        .or(() -> orElse(services::lastCluster, Optional.empty(), problems))
                        .orElse(Profile.DEMO),
                threads);
        CompletableFuture<Session> session = profile.thenApplyAsync(
                chosen -> {
                    Session opened = services.open(chosen);
                    opened.reader().prefetch();
                    return opened;
                },
                threads);
        CompletableFuture<Map<String, String>> choices =
                CompletableFuture.supplyAsync(() -> orElse(services::choices, Map.of(), problems), threads);
        CompletableFuture<Map<String, String>> closed = new CompletableFuture<>();
        CompletableFuture<Optional<Session>> last = new CompletableFuture<>();
        startToolkit(environment, () -> {
            try {
                // The desktop finds the window's menu entry by this name. JavaFX has no public setter for it.
                com.sun.glass.ui.Application.GetApplication().setName("Gresdeck");
                Stage stage = new Stage();
                MainWindow window = new MainWindow(stage, services, new Dialogs(), choices.join());
                UiServices ui = window.workspace.ui;
                Thread.setDefaultUncaughtExceptionHandler((thread, fault) -> {
                    String message = window.workspace.errors.explain(fault);
                    Platform.runLater(() -> ui.notices().warn(message));
                });
                stage.setOnHidden(event -> {
                    last.complete(ui.connection().session());
                    window.close();
                    closed.complete(ui.preferences().values());
                });
                window.show(profile.join(), () -> unwrapped(session));
                shown.complete(ui.dialogs());
                problems.forEach(ui.notices()::warn);
            } catch (RuntimeException e) {
                closed.completeExceptionally(e);
            }
        });
        Map<String, String> remembered = unwrapped(closed);
        last.join().ifPresent(Session::close);
        services.remember(remembered);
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
