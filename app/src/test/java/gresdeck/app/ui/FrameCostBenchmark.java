package gresdeck.app.ui;

import gresdeck.app.bench.SavedScontrol;
import gresdeck.app.ui.map.FrameCost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Opens 10,000 nodes for {@link FrameCost}. Takes a scratch folder. */
final class FrameCostBenchmark {
    private FrameCostBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path scratch = Files.createTempDirectory(Path.of(arguments[0]), "frames");
        BenchWindow window = new BenchWindow(scratch, SavedScontrol.multiplied(scratch.resolve("x10000"), 10_000));
        FrameCost.print(BenchWindow.onFx(() -> window.stage.getScene().lookup("#map")), window.workspace.state);
        window.exit();
    }
}
