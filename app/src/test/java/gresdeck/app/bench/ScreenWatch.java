package gresdeck.app.bench;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Times any program's start from outside, by Xvfb's pixels and the busy time of the thread that draws them. */
final class ScreenWatch {
    private static final long WATCHED_MILLIS = 15_000;
    private static final long TICK_MILLIS = 50;
    /** A tenth of a percent of the pixels is a clock or a spinner; fifteen times that is content. */
    private static final double LARGE_CHANGE = 0.015;

    private static final int QUIET_TICKS = 10;
    private static final int SAMPLED_EVERY = 4 * 37;

    private record Tick(double seconds, boolean changed, long busyJiffies) {}

    private final ByteBuffer screen;

    ScreenWatch(Path file) {
        try (FileChannel channel = FileChannel.open(file)) {
            screen = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Until the last large change of the picture, and on until the named thread has half a second's rest. */
    double secondsToSettle(List<String> command, String thread) {
        List<Tick> ticks = watch(command, thread);
        int settled = IntStream.range(0, ticks.size())
                .filter(i -> ticks.get(i).changed())
                .max()
                .orElseThrow(() -> new AssertionError(command + " showed nothing"));
        while (settled + QUIET_TICKS < ticks.size()
                && ticks.get(settled + QUIET_TICKS).busyJiffies()
                                - ticks.get(settled).busyJiffies()
                        > QUIET_TICKS) {
            settled++;
        }
        return ticks.get(settled).seconds();
    }

    private List<Tick> watch(List<String> command, String thread) {
        try {
            List<Tick> ticks = new ArrayList<>();
            int[] before = sample();
            long start = System.nanoTime();
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            Optional<Path> stat = Optional.empty();
            while (System.nanoTime() - start < WATCHED_MILLIS * 1_000_000) {
                LockSupport.parkNanos(TICK_MILLIS * 1_000_000);
                int[] old = before;
                int[] now = sample();
                boolean changed = IntStream.range(0, now.length)
                                .filter(i -> now[i] != old[i])
                                .count()
                        > now.length * LARGE_CHANGE;
                stat = stat.isEmpty() && changed ? find(process, thread) : stat;
                String[] fields = stat.isEmpty()
                        ? new String[0]
                        : Files.readString(stat.get())
                                .replaceFirst(".*\\) ", "")
                                .split(" ");
                ticks.add(new Tick(
                        (System.nanoTime() - start) / 1e9,
                        changed,
                        fields.length == 0 ? 0 : Long.parseLong(fields[11]) + Long.parseLong(fields[12])));
                before = changed ? now : before;
            }
            List<ProcessHandle> all = Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                    .toList();
            all.forEach(ProcessHandle::destroy);
            process.onExit().join();
            LockSupport.parkNanos(1_000_000_000);
            return ticks;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int[] sample() {
        return IntStream.range(0, screen.limit() / SAMPLED_EVERY)
                .map(i -> screen.getInt(i * SAMPLED_EVERY))
                .toArray();
    }

    private static Optional<Path> find(Process process, String thread) throws IOException {
        for (ProcessHandle handle : Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList()) {
            File[] tasks = requireNonNullElse(new File("/proc/" + handle.pid() + "/task").listFiles(), new File[0]);
            for (File task : tasks) {
                // JavaFX's thread keeps the name of the native one that it started as.
                if (task.exists()
                        && Files.readString(task.toPath().resolve("comm"))
                                .strip()
                                .matches(thread + "|GtkNativeMainLo")) {
                    return Optional.of(task.toPath().resolve("stat"));
                }
            }
        }
        return Optional.empty();
    }
}
