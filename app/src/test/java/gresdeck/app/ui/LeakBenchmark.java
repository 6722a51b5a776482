package gresdeck.app.ui;

import gresdeck.app.bench.Figures;
import gresdeck.app.testing.Lab;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.Selection;
import gresdeck.model.cluster.Cluster;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;

/** 1,000 refreshes of the lab over SSH, with screens and dialogs opened and closed. Takes a scratch folder. */
final class LeakBenchmark {
    private static final List<Enum<?>> ROUND = List.of(
            PageId.QUEUE,
            ScreenId.CONFIGURATION,
            PageId.GPU_SETTINGS,
            PageId.WHAT_IF,
            ScreenId.DOCTOR,
            ScreenId.JOURNAL,
            ScreenId.MAP,
            PageId.LIMITS,
            ScreenId.USAGE,
            PageId.SCHEDULE,
            ActionId.DRAIN,
            ActionId.PALETTE,
            ActionId.CONNECT);

    private LeakBenchmark() {}

    public static void main(String[] arguments) {
        BenchWindow window;
        try (Lab lab = Lab.start("22.05")) {
            lab.runJob("alice", "--gres=gpu:2");
            window = new BenchWindow(Path.of(arguments[0]), lab.profile());
            for (int refresh = 1; refresh <= 1000; refresh++) {
                step(window, refresh);
                if (refresh == 10 || refresh % 500 == 0) {
                    // Idle worker threads end by themselves after a while.
                    LockSupport.parkNanos(12_000_000_000L);
                    System.out.printf(
                            Locale.ROOT,
                            "after %d refreshes: %.1f MiB of heap, %d threads, %s SSH connections%n",
                            refresh,
                            Figures.heapMiB(),
                            ManagementFactory.getThreadMXBean().getThreadCount(),
                            lab.on("head", "pgrep", "-c", "-f", "^sshd: labadmin \\[priv")
                                    .strip());
                }
            }
        }
        window.exit();
    }

    private static void step(BenchWindow window, int number) {
        Workspace workspace = window.workspace;
        Cluster before = BenchWindow.onFx(() -> {
            workspace.state.selection.set(Selection.of(List.of("gpu0" + (1 + number % 3))));
            workspace.ui.actions().run(ROUND.get(number % ROUND.size()));
            workspace.ui.connection().refresh();
            return workspace.state.cluster().orElseThrow();
        });
        BenchWindow.await(() -> workspace.state.cluster().orElseThrow() != before);
        // The doctor reads the cards after a moment, and the first round must have made those connections.
        LockSupport.parkNanos(number <= ROUND.size() ? 2_500_000_000L : 0);
        BenchWindow.await(() -> {
            Optional.ofNullable(window.stage.getScene().lookup(".scrim"))
                    .ifPresent(scrim -> scrim.fireEvent(
                            new KeyEvent(KeyEvent.KEY_PRESSED, "", "", KeyCode.ESCAPE, false, false, false, false)));
            return !workspace.ui.dialogs().isShowing();
        });
    }
}
