package gresdeck.app.ui.inspector;

import gresdeck.app.ui.screen.Exports;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.health.Incident;
import gresdeck.model.kernel.Burst;
import gresdeck.model.kernel.KernelEvent;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.shape.Polyline;
import org.jspecify.annotations.Nullable;

/** The part of a node's page that shows the card readings. */
final class CardDetails extends InspectorPage {
    private static final int SPARK_WIDTH = 60;
    private static final int SPARK_HEIGHT = 16;
    private static final int SPARK_SAMPLES = 40;
    private static final int MAX_BURSTS = 6;

    private final CardReadings readings;
    private final Exports exports;

    CardDetails(ViewState state, CardReadings readings, Exports exports, TextPane body) {
        super(state, body);
        this.readings = readings;
        this.exports = exports;
    }

    private Optional<NodeScan> scanOf(Node node) {
        return readings.of(node.name()).filter(scan -> node.isAwake() && !state.isPast.get());
    }

    /** The heading of the column of {@link #brief} readings. */
    String caption(Node node) {
        return state.isPast.get() || readings.watch().isEmpty()
                ? ""
                : scanOf(node)
                        .map(scan -> "Load at " + Times.clock(scan.at(), state.now.get()))
                        .orElse(node.isAwake() ? "Reading…" : "Not asked");
    }

    /** A GPU's load over time, and now. */
    Region brief(Node node, int index) {
        return scanOf(node)
                .filter(scan -> scan.problem().isEmpty())
                .map(scan -> scan.gpu(index))
                .<Region>map(gpu -> {
                    Label load = Widgets.label(
                            gpu.card() == null ? "no answer" : gpu.text(Metric.LOAD),
                            "fine",
                            "fact-value",
                            gpu.card() == null ? "bad-text" : "label");
                    load.setMinWidth(gpu.card() == null ? Region.USE_PREF_SIZE : 38);
                    Tooltip.install(
                            load,
                            new Tooltip(
                                    gpu.card() == null
                                            ? gpu.problem()
                                            : String.join(
                                                    " · ",
                                                    Words.nonEmpty(
                                                            gpu.text(Metric.MEMORY_USED),
                                                            gpu.text(Metric.TEMPERATURE),
                                                            gpu.text(Metric.POWER)))));
                    return Widgets.row(
                            4, gpu.card() == null ? new Region() : sparkline(node.name(), gpu, Metric.LOAD), load);
                })
                .orElseGet(Region::new);
    }

    /** What could not be read, and the Xids of the node or of one GPU. */
    void showTrouble(Node node, @Nullable Integer index) {
        scanOf(node).ifPresent(scan -> {
            Words.nonEmpty(scan.problem()).forEach(problem -> body.addCallout(problem, "bad"));
            health(scan, index);
        });
    }

    void show(Node node, int index) {
        scanOf(node).filter(scan -> scan.problem().isEmpty()).ifPresent(scan -> {
            section("Card");
            card(scan, scan.gpu(index));
        });
    }

    private void health(NodeScan scan, @Nullable Integer index) {
        if (index != null && scan.gpu(index).card() == null) {
            scan.identity(index).ifPresent(card -> {
                section("Last seen here");
                fact("Model", card.model());
                fact("Serial number", card.serial());
                fact("UUID", card.uuid());
            });
        }
        Function<KernelEvent, Incident> join = Incident.joiner(cluster(), scan);
        List<Burst> bursts = scan.log().bursts().stream()
                .filter(burst ->
                        index == null || join.apply(burst.worst()).gpus().contains(index))
                .toList();
        if (!bursts.isEmpty()) {
            section("Xids since the boot");
        }
        for (Burst burst : bursts.subList(Math.max(0, bursts.size() - MAX_BURSTS), bursts.size())) {
            Incident incident = join.apply(burst.worst());
            String time = Optional.ofNullable(burst.first().at())
                    .map(at -> Times.clock(at, state.now.get()))
                    .orElse("");
            body.addText(
                    String.join(
                            " · ",
                            Words.nonEmpty(
                                    time,
                                    index != null || incident.gpus().isEmpty()
                                            ? ""
                                            : "IDX " + Ranges.fold(incident.gpus()),
                                    burst.sentence() + " " + incident.blame()
                                            + (burst.pending() ? "" : " The card has been reset since."))),
                    "fine");
        }
        if (!scan.log().gap().isEmpty() && scan.problem().isEmpty()) {
            body.addText(scan.log().gap(), "muted", "fine");
        }
    }

    private void card(NodeScan scan, ResolvedGpu gpu) {
        Card card = gpu.card();
        fact("Device file", gpu.file());
        if (card == null) {
            body.addCallout(gpu.problem(), "bad");
            return;
        }
        fact("Model", card.name());
        fact("Serial number", card.vitals().serial());
        fact(gpu.isNvidia() ? "nvidia-smi index" : "amd-smi index", Integer.toString(card.index()));
        Hyperlink uuid =
                Widgets.styled(Widgets.link(gpu.uuid(), () -> exports.copy(gpu.uuid(), "the UUID")), "mono", "uuid");
        uuid.setWrapText(true);
        uuid.setMinHeight(Region.USE_PREF_SIZE);
        body.add(new HBox(12, Widgets.fixed("UUID", "muted"), uuid));
        for (Metric metric : ReadingHistory.KEPT) {
            Label name = Widgets.label(metric.label(), "muted");
            name.setMinWidth(88);
            Label value = Widgets.fixed(gpu.metric(metric).isPresent() ? gpu.text(metric) : "unknown");
            body.add(Widgets.row(8, name, sparkline(scan.node(), gpu, metric), Widgets.spacer(), value));
        }
        fact(Metric.ECC_ERRORS.label(), gpu.text(Metric.ECC_ERRORS));
        if (gpu.isNvidia()) {
            GpuSettings.ALL.forEach(setting -> fact(setting.label(), WantedSettings.actual(setting.id(), scan, gpu)));
            fact("MPS", WantedSettings.actual(GpuGoal.MPS, scan, gpu));
            WantedSettings.drift(readings.wantedOn(scan.node()), scan, gpu)
                    .forEach(drift -> body.addCallout("The saved setting is " + drift.wanted(), "warning"));
        } else {
            body.addText("Compute modes and MPS do not apply to AMD cards.", "muted", "fine");
        }
        section(gpu.processes().isEmpty() ? "No processes" : "Processes");
        gpu.processes().stream()
                .limit(20)
                .forEach(process ->
                        body.addText(process.describe() + " · " + Words.memory(process.memoryMiB()), "fine"));
    }

    private Region sparkline(String node, ResolvedGpu gpu, Metric metric) {
        List<Integer> all = readings.watch().stream()
                .flatMap(watch -> watch.samples(node, gpu.index()).stream())
                .map(sample -> sample.values().get(ReadingHistory.KEPT.indexOf(metric)))
                .filter(value -> value >= 0)
                .toList();
        List<Integer> values = all.size() == 1
                ? List.of(all.get(0), all.get(0))
                : all.subList(Math.max(0, all.size() - SPARK_SAMPLES), all.size());
        double top = Math.max(
                values.stream().mapToInt(value -> value).max().orElse(1),
                metric == Metric.MEMORY_USED
                        ? gpu.metric(Metric.MEMORY_TOTAL).orElse(1)
                        : metric == Metric.POWER
                                ? gpu.metric(Metric.POWER_LIMIT).orElse(1)
                                : 100);
        Polyline line = Widgets.styled(new Polyline(), "spark-line");
        for (int i = 0; i < values.size(); i++) {
            double x = 1 + i * (SPARK_WIDTH - 2.0) / (values.size() - 1);
            line.getPoints().addAll(x, 1 + (SPARK_HEIGHT - 2) * (1 - values.get(i) / top));
        }
        Pane pane = Widgets.styled(new Pane(line), "spark");
        pane.setMinSize(SPARK_WIDTH, SPARK_HEIGHT);
        pane.setMaxSize(SPARK_WIDTH, SPARK_HEIGHT);
        return pane;
    }
}
