package gresdeck.app.ui.map;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.ViewState;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import javafx.application.Platform;
import javafx.scene.Node;

/**
 * Prints the milliseconds of CPU time that the window's thread and the renderer spend on a frame while the map is scrolled, zoomed and recoloured. It also
 * compiles against bb70fdf.
 */
public final class FrameCost {
    private static final int FRAMES = 100;

    private FrameCost() {}

    public static void print(Node map, ViewState state) {
        MapCanvas canvas = (MapCanvas) map;
        Map<String, IntConsumer> work = new LinkedHashMap<>();
        IntConsumer eachLevelInTurn = frame -> canvas.zoom.set(Zoom.LARGE.stepped(frame * 5 / FRAMES));
        work.put("scroll", eachLevelInTurn.andThen(frame -> canvas.scrollBy(23)));
        work.put("zoom", frame -> canvas.zoom.set(Zoom.LARGE.stepped(Math.abs(frame % 8 - 4))));
        work.put(
                "recolour",
                eachLevelInTurn.andThen(
                        frame -> state.coloring.set(List.of(Coloring.values()).get(frame % 5))));
        work.values().forEach(FrameCost::millisPerFrame);
        work.forEach((name, action) -> System.out.printf(Locale.ROOT, "%s %.2f%n", name, millisPerFrame(action)));
    }

    private static long cpuNanos() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("JavaFX Application Thread|QuantumRenderer.*"))
                .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
                .sum();
    }

    /** The next action waits for the frame of the last one, so that none is skipped. */
    private static double millisPerFrame(IntConsumer action) {
        long before = cpuNanos();
        for (int frame = 0; frame < FRAMES; frame++) {
            int number = frame;
            CompletableFuture.runAsync(() -> action.accept(number), Platform::runLater)
                    .join();
            LockSupport.parkNanos(60_000_000);
        }
        return (cpuNanos() - before) / 1e6 / FRAMES;
    }
}
