package gresdeck.app.ui.inspector;

import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.Slot;
import gresdeck.model.gpu.WantedSettings;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.shape.Polyline;
import org.jspecify.annotations.Nullable;

/** What the card behind an IDX reports. */
final class CardDetails extends Details {
    private static final int SPARK_WIDTH = 84;
    private static final int SPARK_HEIGHT = 16;
    private static final int SPARK_SAMPLES = 40;

    CardDetails(Workspace workspace, Cluster cluster, VBox body) {
        super(workspace, cluster, body);
    }

    /** Without an IDX, a line for each GPU. */
    void show(Node node, @Nullable Integer index) {
        if (workspace.readings.watch().isEmpty() || node.gpus().isEmpty()) {
            return;
        }
        Optional<NodeScan> scan = workspace.readings.of(node.name());
        add(Widgets.styled(
                Widgets.row(
                        8,
                        Widgets.label(index == null ? "Readings" : "Card", "strong"),
                        Widgets.spacer(),
                        Widgets.label(
                                scan.map(found -> "at " + Times.clock(found.at(), workspace.now.get()))
                                        .orElse(""),
                                "muted",
                                "fine")),
                "section"));
        if (!node.isAwake() || scan.isEmpty()) {
            add(Widgets.paragraph(
                    node.isAwake() ? "Reading the node…" : "Down or powered down, so it is not asked.", "muted"));
        } else if (!scan.get().problem().isEmpty()) {
            add(Widgets.callout(scan.get().problem(), "bad"));
        } else if (index != null) {
            card(scan.get(), scan.get().slot(index));
        } else {
            scan.get().slots().forEach(slot -> line(node, slot));
        }
    }

    private void line(Node node, Slot slot) {
        String text = slot.card() == null
                ? slot.problem()
                : Stream.of(Metric.LOAD, Metric.MEMORY_USED, Metric.TEMPERATURE)
                        .map(slot::text)
                        .filter(part -> !part.isEmpty())
                        .collect(joining(" · "));
        add(Widgets.row(
                10,
                Widgets.fixed(Integer.toString(slot.index()), "muted"),
                slot.card() == null ? new Region() : spark(node.name(), slot, Metric.LOAD),
                Widgets.growing(
                        Widgets.paragraph(text, "fine", "fact-value", slot.card() == null ? "bad-text" : "label"))));
    }

    private void card(NodeScan scan, Slot slot) {
        Card card = slot.card();
        fact("Device file", slot.file());
        if (card == null) {
            add(Widgets.callout(slot.problem(), "bad"));
            return;
        }
        fact("Model", card.name());
        fact(slot.isNvidia() ? "nvidia-smi index" : "amd-smi index", Integer.toString(card.index()));
        Hyperlink uuid = Widgets.styled(
                Widgets.link(slot.uuid(), () -> workspace.copy(slot.uuid(), "the UUID")), "mono", "uuid");
        uuid.setWrapText(true);
        uuid.setMinHeight(Region.USE_PREF_SIZE);
        add(new HBox(12, Widgets.fixed("UUID", "muted"), uuid));
        for (Metric metric : ReadingHistory.KEPT) {
            Label name = Widgets.label(metric.label(), "muted");
            name.setMinWidth(88);
            add(Widgets.row(
                    8,
                    name,
                    spark(scan.node(), slot, metric),
                    Widgets.spacer(),
                    Widgets.fixed(slot.metric(metric).isPresent() ? slot.text(metric) : "unknown")));
        }
        fact(Metric.ECC_ERRORS.label(), slot.text(Metric.ECC_ERRORS));
        if (slot.isNvidia()) {
            fact(
                    "Compute mode",
                    slot.mode().map(ComputeMode::label).orElse(slot.instance() == null ? "unknown" : "n/a (MIG)"));
            fact("MPS", scan.daemonOf(slot).map(MpsDaemon::describe).orElse("off"));
            Stream.of(true, false)
                    .map(aboutMode ->
                            WantedSettings.unmet(workspace.readings.wantedOn(scan.node()), scan, slot, aboutMode))
                    .filter(text -> !text.isEmpty())
                    .forEach(text -> add(Widgets.callout("Wanted: " + text, "warning")));
        } else {
            add(Widgets.paragraph("Compute modes and MPS do not apply to AMD cards.", "muted", "fine"));
        }
        section(slot.processes().isEmpty() ? "No processes" : "Processes");
        slot.processes().stream()
                .limit(20)
                .forEach(process ->
                        add(Widgets.paragraph(process.describe() + " · " + Words.memory(process.memoryMiB()), "fine")));
    }

    private Region spark(String node, Slot slot, Metric metric) {
        List<Integer> all = workspace.readings.watch().stream()
                .flatMap(watch -> watch.samples(node, slot.index()).stream())
                .map(sample -> sample.values().get(ReadingHistory.KEPT.indexOf(metric)))
                .filter(value -> value >= 0)
                .toList();
        List<Integer> values = all.size() == 1
                ? List.of(all.get(0), all.get(0))
                : all.subList(Math.max(0, all.size() - SPARK_SAMPLES), all.size());
        double top = Math.max(
                values.stream().mapToInt(value -> value).max().orElse(1),
                metric == Metric.MEMORY_USED
                        ? slot.metric(Metric.MEMORY_TOTAL).orElse(1)
                        : metric == Metric.POWER
                                ? slot.metric(Metric.POWER_LIMIT).orElse(1)
                                : 100);
        Polyline line = Widgets.styled(new Polyline(), "spark-line");
        for (int i = 0; i < values.size(); i++) {
            line.getPoints()
                    .addAll(
                            1 + i * (SPARK_WIDTH - 2.0) / (values.size() - 1),
                            1 + (SPARK_HEIGHT - 2) * (1 - values.get(i) / top));
        }
        Pane pane = Widgets.styled(new Pane(line), "spark");
        pane.setMinSize(SPARK_WIDTH, SPARK_HEIGHT);
        pane.setMaxSize(SPARK_WIDTH, SPARK_HEIGHT);
        return pane;
    }
}
