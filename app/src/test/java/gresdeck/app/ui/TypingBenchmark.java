package gresdeck.app.ui;

import static java.util.stream.Collectors.joining;

import gresdeck.app.bench.Figures;
import gresdeck.app.ui.state.ActionId;
import gresdeck.model.access.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import org.fxmisc.richtext.CodeArea;

/** The frames while a line is typed into a slurm.conf of 5,000 lines, beside one of 50. Takes a scratch folder. */
final class TypingBenchmark {
    private static final String TYPED = "PartitionName=debug Nodes=n[1-20] MaxTime=30 Default=NO PriorityTier=2\n";

    /** Eight keys a second. After each word comes a pause in which the text is staged and checked. */
    private static final long KEY_NANOS = 125_000_000;

    private static final long PAUSE_NANOS = 400_000_000;

    private TypingBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        Profile small = folder(scratch, 50);
        Profile large = folder(scratch, 5000);
        BenchWindow window = new BenchWindow(scratch, small);
        delays(window, large, 5000);
        double[] ofSmall = delays(window, small, 50);
        double[] ofLarge = delays(window, large, 5000);
        Figures.ratio(
                "from a key to the end of its frame in 5,000 lines beside 50, median",
                ofLarge[ofLarge.length / 2],
                ofSmall[ofSmall.length / 2],
                "ms",
                "no target");
        Figures.ratio(
                "the same beside the time between keys, 95th percentile",
                ofLarge[ofLarge.length * 95 / 100],
                KEY_NANOS / 1e6,
                "ms",
                "target 1");
        window.exit();
    }

    private static Profile folder(Path scratch, int lines) throws IOException {
        Path folder = Files.createDirectories(scratch.resolve("typing" + lines));
        Files.writeString(
                folder.resolve("slurm.conf"),
                "ClusterName=x\nSlurmctldHost=head\nGresTypes=gpu\n"
                        + IntStream.range(3, lines)
                                .mapToObj(i -> "NodeName=n" + (i - 2) + " CPUs=64 RealMemory=500000 Gres=gpu:a100:8\n")
                                .collect(joining()));
        Files.writeString(folder.resolve("gres.conf"), "Name=gpu Type=a100 File=/dev/nvidia[0-7]\n");
        return Profile.files(List.of(folder));
    }

    /** In milliseconds, sorted. Each counts from when its key was due, so a window that is busy then counts too. */
    private static double[] delays(BenchWindow window, Profile profile, int lines) {
        Workspace workspace = window.workspace;
        Platform.runLater(() -> workspace.ui.connection().open(profile));
        BenchWindow.await(() -> workspace.state.nodes().size() == lines - 3);
        Platform.runLater(() -> workspace.ui.actions().run(ActionId.EDIT_FILES));
        BenchWindow.await(() -> window.stage.getScene().lookup("#file-text") instanceof CodeArea area
                && area.getParagraphs().size() >= lines
                && area.getParagraphs().size() < lines + 9);
        LockSupport.parkNanos(3_000_000_000L);
        CodeArea text =
                BenchWindow.onFx(() -> (CodeArea) window.stage.getScene().lookup("#file-text"));
        double[] delays = new double[2 * TYPED.length()];
        long due = System.nanoTime();
        for (int i = 0; i < delays.length; i++) {
            char key = TYPED.charAt(i % TYPED.length());
            LockSupport.parkNanos(due - System.nanoTime());
            CompletableFuture<Long> drawn = new CompletableFuture<>();
            Platform.runLater(() -> {
                text.insertText(text.getLength(), String.valueOf(key));
                text.requestFollowCaret();
                new AnimationTimer() {
                    @Override
                    public void handle(long pulse) {
                        stop();
                        Platform.runLater(() -> drawn.complete(System.nanoTime()));
                    }
                }.start();
            });
            delays[i] = (drawn.join() - due) / 1e6;
            due += Character.isWhitespace(key) ? PAUSE_NANOS : KEY_NANOS;
        }
        BenchWindow.await(() -> workspace.staging.draft.get().isPresent());
        Platform.runLater(() -> workspace.ui.actions().run(ActionId.CONFIG_DISCARD));
        return DoubleStream.of(delays).sorted().toArray();
    }
}
