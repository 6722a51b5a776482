package gresdeck.app.ui;

import gresdeck.app.console.AppServices;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.model.access.Profile;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.stage.Stage;

/** The real window on a real display, for benchmarks. */
final class BenchWindow {
    final Workspace workspace;
    final Stage stage;

    BenchWindow(Path home, Profile profile) {
        CompletableFuture<Stage> made = new CompletableFuture<>();
        Platform.startup(() -> made.complete(new Stage()));
        stage = made.join();
        workspace = onFx(() -> {
            AppServices services = new AppServices(Map.of("HOME", home.toString()), null);
            MainWindow window = new MainWindow(stage, services, new Dialogs(), Map.of());
            window.show(profile, () -> services.open(profile));
            return window.workspace;
        });
        await(() -> workspace.health.doctor().report.get().isPresent());
    }

    /** A frame that is drawn while Java exits prints a stack trace. */
    void exit() {
        Platform.runLater(stage::close);
        LockSupport.parkNanos(500_000_000);
        System.exit(0);
    }

    static <T> T onFx(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, Platform::runLater).join();
    }

    static void await(Supplier<Boolean> condition) {
        while (!onFx(condition)) {
            LockSupport.parkNanos(5_000_000);
        }
    }
}
