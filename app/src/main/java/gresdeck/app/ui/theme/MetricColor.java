package gresdeck.app.ui.theme;

import gresdeck.app.ui.state.Coloring;
import gresdeck.model.change.campaign.CampaignPlace;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.health.Faults;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.paint.Color;

/**
 * How a GPU looks when the map is coloured by a reading.
 *
 * @param key its entry in the legend
 * @param label a few characters for the cell
 */
public record MetricColor(String key, String label, Color color) {
    /** From cool to hot, and light enough for dark text. They differ in lightness as well as in hue. */
    private static final List<Color> RAMP = Stream.of("#7d93ad", "#5fb0e8", "#f0e58a", "#f5a742", "#f2654f")
            .map(Color::web)
            .toList();

    /** For values that are no trouble however high they are. */
    private static final List<Color> BLUES = Stream.of("#71808f", "#5b8fd0", "#55b4ea", "#93dcf2", "#d9f7f0")
            .map(Color::web)
            .toList();

    private static final List<ComputeMode> MODES = List.of(ComputeMode.values());

    private static List<String> keys(Coloring coloring) {
        return switch (coloring) {
            case TEMPERATURE -> List.of("below 45 °C", "45–59 °C", "60–74 °C", "75–84 °C", "85 °C and up");
            case COMPUTE_MODE -> MODES.stream().map(ComputeMode::label).toList();
            case ECC -> List.of("no uncorrected errors", "one", "several");
            case HEALTH -> List.of("no fault", "kernel log not read", "minor fault", "needs action");
            case DRIFT -> List.of("as like nodes", "another setting", "another version");
            case CAMPAIGN -> List.of("queued", "done", "skipped", "drained for it", "failed");
            case MPS -> List.of("MPS off", "MPS running", "with clients");
            default -> List.of("below 5 %", "5–29 %", "30–59 %", "60–89 %", "90 % and up");
        };
    }

    public static List<MetricColor> legend(Coloring coloring) {
        return IntStream.range(0, keys(coloring).size())
                .mapToObj(level -> at(coloring, level, ""))
                .toList();
    }

    private static MetricColor at(Coloring coloring, int level, String label) {
        List<String> keys = keys(coloring);
        boolean isTrouble = Set.of(Coloring.TEMPERATURE, Coloring.ECC, Coloring.HEALTH, Coloring.DRIFT)
                        .contains(coloring)
                || keys.get(level).matches("failed|Prohibited");
        return new MetricColor(
                keys.get(level),
                label,
                (isTrouble ? RAMP : BLUES)
                        .get(keys.size() == 3 ? level * 2 : level == keys.size() - 1 ? RAMP.size() - 1 : level));
    }

    /** Empty where the GPU has not been read, or has no such value. */
    public static Optional<MetricColor> of(Coloring coloring, Node node, Optional<NodeScan> scan, int index) {
        return switch (coloring) {
            case DRIFT ->
                Optional.of(node.label(NodeLabel.DRIFT))
                        .filter(drift -> !drift.isEmpty())
                        .map(drift -> drift.equals(NodeLabel.NO_DRIFT)
                                ? at(coloring, 0, "=")
                                : at(
                                        coloring,
                                        Set.of("ecc", "power").containsAll(List.of(drift.split(", "))) ? 1 : 2,
                                        "≠"));
            case CAMPAIGN ->
                CampaignPlace.of(node).map(place -> switch (place) {
                    case QUEUED -> at(coloring, 0, "");
                    case DONE -> at(coloring, 1, "✓");
                    case SKIPPED -> at(coloring, 2, "–");
                    case FAILED -> at(coloring, 4, "!");
                    default -> at(coloring, 3, "…");
                });
            default -> scan.flatMap(found -> of(coloring, found, index));
        };
    }

    private static Optional<MetricColor> of(Coloring coloring, NodeScan scan, int index) {
        ResolvedGpu gpu = scan.gpu(index);
        if (gpu.card() == null) {
            return Optional.of(new MetricColor("cannot be read", "!", RAMP.get(RAMP.size() - 1)));
        }
        return switch (coloring) {
            case COMPUTE_MODE ->
                gpu.mode()
                        .map(mode ->
                                at(coloring, MODES.indexOf(mode), mode.label().substring(0, 1)));
            case MPS ->
                !gpu.isNvidia()
                        ? Optional.empty()
                        : Optional.of(scan.daemonOf(gpu)
                                .map(daemon -> at(coloring, daemon.clients() > 0 ? 2 : 1, "M"))
                                .orElse(at(coloring, 0, "–")));
            case HEALTH -> Optional.of(health(scan, index));
            case TEMPERATURE -> graded(coloring, gpu.metric(Metric.TEMPERATURE), 45, 60, 75, 85);
            case ECC -> graded(coloring, gpu.metric(Metric.ECC_ERRORS), 1, 2);
            case MEMORY -> graded(coloring, share(gpu, Metric.MEMORY_USED, Metric.MEMORY_TOTAL), 5, 30, 60, 90);
            case POWER -> graded(coloring, share(gpu, Metric.POWER, Metric.POWER_LIMIT), 5, 30, 60, 90);
            default -> graded(coloring, gpu.metric(Metric.LOAD), 5, 30, 60, 90);
        };
    }

    private static MetricColor health(NodeScan scan, int index) {
        return Faults.of(scan).stream()
                .filter(fault -> fault.affects(index))
                .findFirst()
                .map(fault -> fault.needs().isUrgent() ? at(Coloring.HEALTH, 3, "!") : at(Coloring.HEALTH, 2, "~"))
                .orElse(scan.log().gap().isEmpty() ? at(Coloring.HEALTH, 0, "") : at(Coloring.HEALTH, 1, "?"));
    }

    private static OptionalDouble share(ResolvedGpu gpu, Metric part, Metric whole) {
        double total = gpu.metric(whole).orElse(0);
        return gpu.metric(part).stream()
                .filter(value -> total > 0)
                .map(value -> 100 * value / total)
                .findFirst();
    }

    private static Optional<MetricColor> graded(Coloring coloring, OptionalDouble value, int... bounds) {
        if (value.isEmpty()) {
            return Optional.empty();
        }
        long number = Math.round(value.getAsDouble());
        long level = IntStream.of(bounds).filter(bound -> number >= bound).count();
        return Optional.of(at(coloring, (int) level, Long.toString(number)));
    }
}
