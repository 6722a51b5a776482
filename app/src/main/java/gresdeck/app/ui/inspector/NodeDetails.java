package gresdeck.app.ui.inspector;

import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.note.NoteOnNodes;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.doctor.Diagnosis;
import gresdeck.model.query.Outage;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javafx.css.PseudoClass;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.paint.Color;
import org.jspecify.annotations.Nullable;

/** The inspector's page for one node, or for one of its GPUs. */
final class NodeDetails extends InspectorPage {
    private static final int MAX_JOBS = 30;

    private final CardDetails cards;

    private final NodeHealth health;
    private final Colors colors;
    private final UiServices ui;

    NodeDetails(ViewState state, NodeHealth health, Colors colors, UiServices ui, TextPane body) {
        super(state, body);
        this.health = health;
        this.colors = colors;
        this.ui = ui;
        cards = new CardDetails(state, health.readings(), ui.exports(), body);
    }

    void show(Node node, @Nullable Integer selectedGpu) {
        NodeState status = node.state();
        String tone = status.needsRepair() ? "bad" : status.takesJobs() && !status.hasReboot() ? "note" : "plain";
        heading(node.name(), status.label(), tone);
        String usage = node.capacity().cpus() == 0 ? "" : "\n" + NodeTexts.usage(node);
        body.addText(Words.printable(node.gpuSummary()) + usage, "muted");
        if (Outage.concerns(node)) {
            showOutage(node);
        }
        NoteOnNodes.on(node.name(), ui.connection().history(), state.now.get()).stream()
                .limit(4)
                .forEach(note -> body.addCallout(note, "plain"));
        body.addAll(health.doctor().about(node.name()).stream()
                .filter(found -> !found.isIdleAllocation())
                .limit(state.isPast.get() ? 0 : 4)
                .map(this::findingBox));
        cards.showTrouble(node, selectedGpu);
        if (!node.gpus().isEmpty()) {
            body.add(gpuTable(node, selectedGpu));
        }
        node.gpus().stream()
                .map(Gpu::doubt)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(doubt -> body.addCallout(doubt, "warning"));
        if (selectedGpu != null && selectedGpu < node.gpus().size()) {
            showGpu(node, node.gpus().get(selectedGpu));
            cards.show(node, selectedGpu);
        } else {
            showNode(node);
        }
        outlook(List.of(node));
    }

    private VBox findingBox(Diagnosis found) {
        Hyperlink title = Widgets.styled(Widgets.link(found.title(), () -> state.page.set(PageId.DOCTOR)), "strong");
        Label message = Widgets.paragraph(Widgets.clip(found.finding().message(), 240), "fine");
        title.setWrapText(true);
        title.setMinHeight(Region.USE_PREF_SIZE);
        VBox box = new VBox(3, title, message);
        found.plan()
                .filter(request -> ui.connection().canChange() && !found.callsForRepair())
                .ifPresent(request -> box.getChildren()
                        .add(Widgets.small(
                                "Review the fix…",
                                () -> ReviewDialog.open(ui, found.title(), "Apply", () -> request))));
        return Widgets.styled(box, "callout", Widgets.tone(found.finding()));
    }

    private VBox gpuTable(Node node, @Nullable Integer selectedGpu) {
        HBox head = Widgets.row(
                14,
                Widgets.label("IDX", "caption"),
                Widgets.label("Held by", "caption"),
                Widgets.spacer(),
                Widgets.label(cards.caption(node), "caption"));
        TextPane rows = new TextPane(0, Widgets.styled(head, "gpu-row"));
        node.gpus().forEach(gpu -> rows.add(gpuRow(node, gpu, Objects.equals(selectedGpu, gpu.index()))));
        return rows;
    }

    private void showOutage(Node node) {
        Instant now = state.now.get();
        Outage outage = health.monitor()
                .outageOf(
                        cluster(), List.of(node), Outage.inHand(ui.connection().history()), now);
        Reason reason = node.reason();
        String why = reason == null
                ? ""
                : Words.printable(reason.text())
                        + (reason.user() == null ? "" : "\nSet by " + Words.printable(reason.user()))
                        + (reason.time() == null ? "" : ", " + Times.ago(reason.time(), now)) + "\n";
        body.addCallout(why + outage.full(), node.state().needsRepair() ? "bad" : "plain");
    }

    private HBox gpuRow(Node node, Gpu gpu, boolean selected) {
        Runnable select = () -> state.selection.set(Selection.ofGpu(node.name(), gpu.index()));
        Button index = Widgets.styled(Widgets.button(Integer.toString(gpu.index()), select), "gpu-index");
        index.setAccessibleText("GPU " + gpu.index() + ", " + gpu.holderSummary());
        if (gpu.inUse()) {
            Color color = colors.of(state.coloring.get(), gpu, Coloring.firstJob(gpu));
            index.getStyleClass().add("held");
            index.setStyle("-fx-background-color: #" + color.toString().substring(2, 8));
        }
        TextPane holders = new TextPane(0);
        holders.setAlignment(Pos.CENTER_LEFT);
        gpu.holders().forEach(holder -> holders.add(jobLink(holder.job(), NodeTexts.holder(gpu, holder))));
        if (gpu.holders().isEmpty() || gpu.hasHiddenHolder()) {
            String text = gpu.holders().isEmpty() ? gpu.holderSummary() : "more, not visible";
            holders.add(Widgets.label(text, gpu.cardObstacle().isPresent() ? "bad-text" : "muted"));
        }
        gpu.cardObstacle()
                .filter(obstacle -> gpu.use() != Gpu.Use.UNAVAILABLE)
                .ifPresent(obstacle -> holders.add(Widgets.label(obstacle.kind().label(), "bad-text")));
        if (node.types().size() > 1) {
            holders.add(Widgets.label(Widgets.clip(gpu.typeLabel(), 20), "muted", "fine"));
        }
        HBox row = Widgets.styled(
                Widgets.row(10, index, Widgets.growing(holders), cards.brief(node, gpu.index())), "gpu-row");
        row.pseudoClassStateChanged(PseudoClass.getPseudoClass("selected"), selected);
        return row;
    }

    /** Highlights the job's GPUs while hovered, and opens the job in Jobs when clicked. */
    private Hyperlink jobLink(Job job, String text) {
        Hyperlink link = Widgets.link(text, () -> {
            state.highlightedJobs.set(Set.of());
            state.showJob(job);
        });
        link.hoverProperty().subscribe((before, over) -> state.highlightedJobs.set(over ? Set.of(job.id()) : Set.of()));
        return link;
    }

    private void showGpu(Node node, Gpu gpu) {
        section("GPU " + gpu.index());
        fact("Type", gpu.typeLabel() + (gpu.migProfile().isPresent() ? " (MIG instance)" : ""));
        fact("Use", gpu.use() == Gpu.Use.WHOLE ? "allocated" : gpu.use().word());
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
        fact("Features", String.join(", ", node.features()));
        // The spaces let a long state wrap between its flags.
        fact("State", String.join(" + ", node.state().words()));
        fact("Partitions", String.join(", ", node.partitions()));
        Stream.of(NodeLabel.values()).forEach(label -> fact(label.title, node.label(label)));
        List<Job> jobs = cluster().jobsOn(node.name());
        if (!jobs.isEmpty()) {
            section(Words.count(jobs.size(), "job"));
            TextPane links = new TextPane(4);
            links.addAll(jobs.stream()
                    .limit(MAX_JOBS)
                    .map(job ->
                            jobLink(job, Words.printable(job.user() + ", job " + job.label() + ", " + job.name()))));
            body.add(links);
        }
    }
}
