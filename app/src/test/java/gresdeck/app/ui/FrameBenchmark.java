package gresdeck.app.ui;

import gresdeck.app.bench.SavedScontrol;
import gresdeck.app.ui.map.MapProbe;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Coloring;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import javafx.scene.Node;

/** The time from one frame to the next on 10,000 nodes, drawing included. Takes a scratch folder. */
final class FrameBenchmark {
    private static final double BUDGET_MILLIS = 1000.0 / 30;
    private static final int FRAMES = 320;
    /** A quick typist, or a finger that repeats a key. */
    private static final int FRAMES_BETWEEN_KEYS = 8;

    private static final String TYPED = "type:h100 user:user1* free>=2";

    /** Shows how much of the loss during refreshes is the machine's, with one core taken. */
    private static final String CONTROL = "at rest, beside another busy program";

    private FrameBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        BenchWindow window = new BenchWindow(scratch, SavedScontrol.multiplied(scratch.resolve("x10000"), 10_000));
        Workspace workspace = window.workspace;
        Node map = BenchWindow.onFx(() -> window.stage.getScene().lookup("#map"));
        Map<String, IntConsumer> work = new LinkedHashMap<>();
        work.put("scroll", frame -> MapProbe.scroll(map, frame / 50 % 2 == 0 ? 23 : -23));
        work.put(
                "zoom",
                keyed(key -> workspace.ui.actions().run(key / 4 % 2 == 0 ? ActionId.ZOOM_OUT : ActionId.ZOOM_IN)));
        work.put(
                "filter", keyed(key -> workspace.state.filterText.set(TYPED.substring(0, key % (TYPED.length() + 1)))));
        work.put(
                "recolour",
                keyed(key ->
                        workspace.state.coloring.set(List.of(Coloring.values()).get(key % 5))));
        for (String round : List.of("warm-up", "at rest", "during refreshes", CONTROL)) {
            AtomicBoolean refreshing = new AtomicBoolean(round.equals("during refreshes"));
            new Thread(() -> {
                        while (refreshing.get()) {
                            Platform.runLater(workspace.ui.connection()::refresh);
                            LockSupport.parkNanos(500_000_000);
                        }
                    })
                    .start();
            Optional<Process> other = round.equals(CONTROL)
                    ? Optional.of(new ProcessBuilder("nice", "-n", "10", "sha256sum", "/dev/zero").start())
                    : Optional.empty();
            List<String> shares = new ArrayList<>();
            work.forEach((name, action) -> shares.add(String.format(
                    Locale.ROOT, "%s %.1f %%", name, 100 * shareInTime(window, action, name.equals("zoom")))));
            refreshing.set(false);
            other.ifPresent(Process::destroy);
            if (!round.equals("warm-up")) {
                System.out.println(
                        "frames within 30 Hz " + round + ": " + String.join(", ", shares) + " (target 95 %)");
            }
        }
        window.exit();
    }

    private static IntConsumer keyed(IntConsumer action) {
        return frame -> {
            if (frame % FRAMES_BETWEEN_KEYS == 0) {
                action.accept(frame / FRAMES_BETWEEN_KEYS);
            }
        };
    }

    /** A fifth of the frames is spent at each zoom level. */
    private static double shareInTime(BenchWindow window, IntConsumer action, boolean zoomsItself) {
        CompletableFuture<Double> share = new CompletableFuture<>();
        Platform.runLater(() -> new AnimationTimer() {
            private int frame;
            private int late;
            private long last = System.nanoTime();

            @Override
            public void handle(long pulse) {
                long now = System.nanoTime();
                late += (now - last) / 1e6 > BUDGET_MILLIS ? 1 : 0;
                last = now;
                if (frame == FRAMES) {
                    stop();
                    window.workspace.state.filterText.set("");
                    IntStream.range(0, 4)
                            .forEach(step -> window.workspace.ui.actions().run(ActionId.ZOOM_IN));
                    share.complete(1 - (double) late / FRAMES);
                    return;
                }
                if (!zoomsItself && frame > 0 && frame % (FRAMES / 5) == 0) {
                    window.workspace.ui.actions().run(ActionId.ZOOM_OUT);
                }
                action.accept(frame++);
            }
        }.start());
        return share.join();
    }
}
