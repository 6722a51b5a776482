package gresdeck.app.bench;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Session;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Gpu;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** A refresh of 10,000 nodes and 50,000 jobs beside one of a tenth of that. Takes a scratch folder. */
final class ScaleBenchmark {
    private record Cost(double seconds, double mebibytes) {}

    private ScaleBenchmark() {}

    private static Cost measure(Path scratch, int nodes) throws IOException {
        Profile profile = SavedScontrol.multiplied(scratch.resolve("x" + nodes), nodes);
        double before = Figures.heapMiB();
        try (Session session = new AppServices(Map.of("HOME", scratch.toString()), null).open(profile)) {
            assertThat(session.reader().read().nodes().stream()
                            .mapToInt(node -> node.count(Gpu.Use.WHOLE))
                            .sum())
                    .isEqualTo(nodes * 6);
            return new Cost(
                    Figures.median(7, () -> Figures.seconds(session.reader()::read)), Figures.heapMiB() - before);
        }
    }

    public static void main(String[] arguments) throws IOException {
        Path scratch = Path.of(arguments[0]);
        measure(scratch, 5000);
        Cost small = measure(scratch, 1000);
        Cost large = measure(scratch, 10_000);
        Figures.ratio(
                "refresh of 10,000 nodes beside 1,000, in a heap of "
                        + (Runtime.getRuntime().maxMemory() >> 20) + " MiB",
                large.seconds(),
                small.seconds(),
                "s",
                "target 12");
        Figures.ratio("memory kept for it", large.mebibytes(), small.mebibytes(), "MiB", "target 12");
    }
}
