package gresdeck.app.ui.inspector;

import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.query.Outage;
import gresdeck.model.query.Outlook;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import javafx.css.PseudoClass;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.scene.paint.Color;
import org.jspecify.annotations.Nullable;

final class NodeDetails extends Details {
    private static final int MOST_JOBS = 30;
    private static final int MOST_NOTES = 4;

    private final CardDetails cards;

    NodeDetails(Workspace workspace, Cluster cluster, VBox body) {
        super(workspace, cluster, body);
        cards = new CardDetails(workspace, cluster, body);
    }

    void show(Node node, @Nullable Integer selectedGpu) {
        NodeState state = node.state();
        heading(
                node.name(),
                state.label(),
                state.needsRepair() ? "bad" : state.takesJobs() && !state.hasReboot() ? "note" : "warning");
        Capacity size = node.capacity();
        add(Widgets.paragraph(
                Words.printable(node.gpuSummary())
                        + (size.cpus() == 0
                                ? ""
                                : "\n" + node.allocatedCpus() + " of " + size.cpus() + " CPUs · "
                                        + Words.memory(node.allocatedMiB()) + " of " + Words.memory(size.usableMiB())),
                "muted"));
        FlowPane features = new FlowPane(6, 6);
        node.features()
                .forEach(feature -> features.getChildren()
                        .add(Widgets.label(Words.shortened(Words.printable(feature), 32), "chip")));
        if (!node.features().isEmpty()) {
            add(features);
        }
        if (Outage.concerns(node)) {
            showOutage(node);
        }
        Outlook.of(cluster, List.of(node)).stream()
                .limit(MOST_NOTES)
                .forEach(sentence -> add(Widgets.callout(sentence, "warning")));
        workspace.examiner.about(node.name()).stream()
                .limit(4)
                .forEach(found -> add(Widgets.styled(
                        new VBox(
                                3,
                                Widgets.styled(
                                        Widgets.link(found.title(), () -> workspace.actions.run("screen-doctor")),
                                        "strong"),
                                Widgets.paragraph(
                                        Words.shortened(
                                                Words.printable(found.finding().message()), 240),
                                        "fine")),
                        "callout",
                        Widgets.tone(found.finding()))));
        if (!node.gpus().isEmpty()) {
            VBox rows = new VBox(Widgets.styled(
                    Widgets.row(
                            14,
                            Widgets.label("IDX", "caption"),
                            Widgets.label("Held by", "caption"),
                            Widgets.spacer(),
                            Widgets.label("Type", "caption")),
                    "gpu-row"));
            node.gpus()
                    .forEach(gpu ->
                            rows.getChildren().add(gpuRow(node, gpu, Objects.equals(selectedGpu, gpu.index()))));
            add(rows);
        }
        node.gpus().stream()
                .map(Gpu::doubt)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(doubt -> add(Widgets.callout(doubt, "warning")));
        if (selectedGpu != null && selectedGpu < node.gpus().size()) {
            showGpu(node, node.gpus().get(selectedGpu));
            cards.show(node, selectedGpu);
        } else {
            cards.show(node, null);
            showNode(node);
        }
    }

    private void showOutage(Node node) {
        Instant now = workspace.now.get();
        Outage outage =
                Outage.of(cluster, List.of(node), workspace.trouble.withStrays().get(), now);
        Reason reason = node.reason();
        String why = reason == null
                ? ""
                : Words.printable(reason.text())
                        + (reason.user() == null ? "" : "\nSet by " + Words.printable(reason.user()))
                        + (reason.time() == null ? "" : ", " + Times.ago(reason.time(), now)) + "\n";
        add(Widgets.callout(why + outage.full(), node.state().needsRepair() ? "bad" : "warning"));
    }

    private HBox gpuRow(Node node, Gpu gpu, boolean selected) {
        Button index = Widgets.styled(
                Widgets.button(
                        Integer.toString(gpu.index()),
                        () -> workspace.selection.set(Selection.ofGpu(node.name(), gpu.index()))),
                "gpu-index");
        index.setAccessibleText("GPU " + gpu.index() + ", " + gpu.holderSummary());
        if (gpu.inUse()) {
            Color color = workspace.colors.of(
                    workspace.coloring.get(),
                    gpu,
                    gpu.holders().isEmpty() ? null : gpu.holders().get(0).job());
            index.getStyleClass().add("held");
            index.setStyle("-fx-background-color: #" + color.toString().substring(2, 8));
        }
        VBox holders = new VBox();
        holders.setAlignment(Pos.CENTER_LEFT);
        gpu.holders().forEach(holder -> holders.getChildren().add(jobLink(holder.job(), gpu.describe(holder))));
        if (gpu.holders().isEmpty() || gpu.hasHiddenHolder()) {
            holders.getChildren()
                    .add(Widgets.label(
                            gpu.holders().isEmpty() ? gpu.holderSummary() : "more, not visible",
                            gpu.cardObstacle().isPresent() ? "bad-text" : "muted"));
        }
        gpu.cardObstacle()
                .filter(obstacle -> gpu.use() != Gpu.Use.UNAVAILABLE)
                .ifPresent(obstacle ->
                        holders.getChildren().add(Widgets.label(obstacle.kind().label(), "bad-text")));
        HBox row = Widgets.styled(
                Widgets.row(
                        12,
                        index,
                        Widgets.growing(holders),
                        Widgets.fixed(Words.shortened(Words.printable(gpu.typeLabel()), 12), "muted", "fine")),
                "gpu-row");
        row.pseudoClassStateChanged(PseudoClass.getPseudoClass("selected"), selected);
        return row;
    }

    private void showGpu(Node node, Gpu gpu) {
        section("GPU " + gpu.index());
        fact(
                "Type",
                gpu.typeLabel()
                        + gpu.migProfile().map(profile -> " (MIG instance)").orElse(""));
        fact("Use", gpu.use() == Gpu.Use.WHOLE ? "held whole" : gpu.use().word());
        if (gpu.sharesTotal() > 0) {
            boolean unknown = gpu.use() == Gpu.Use.SHARED && gpu.sharesUsed() == 0;
            fact(
                    node.gres().sharing().orElse("").equals("mps") ? "MPS shares" : "Shards",
                    (unknown ? "some" : Long.toString(gpu.sharesUsed())) + " of " + gpu.sharesTotal() + " in use");
        }
        for (Gpu.Holder holder : gpu.holders()) {
            fact("Job " + holder.job().label(), holder.job().name());
            fact("Account", holder.job().owner().account());
            time("Ends by", holder.job().latestEnd().orElse(null));
        }
    }

    private void showNode(Node node) {
        section("Node");
        // The spaces let a long state wrap between its flags.
        fact("State", String.join(" + ", node.state().words()));
        fact("Partitions", String.join(", ", node.partitions()));
        List<Job> jobs = cluster.jobsOn(node.name());
        if (!jobs.isEmpty()) {
            section(Words.count(jobs.size(), "job"));
            add(new VBox(
                    4,
                    jobs.stream()
                            .limit(MOST_JOBS)
                            .map(job -> jobLink(
                                    job, Words.printable(job.user() + " · " + job.label() + " · " + job.name())))
                            .toArray(Hyperlink[]::new)));
        }
    }
}
