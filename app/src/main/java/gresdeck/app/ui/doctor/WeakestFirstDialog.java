package gresdeck.app.ui.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Latest;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.config.ExportDialog;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.plan.Wish;
import gresdeck.model.policy.WeakestFirst;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.Button;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Orders the GPU types by drag or by keys, and shows what the allocator then hands out. */
final class WeakestFirstDialog {
    private static final int ROW = 32;

    private final Workspace workspace;
    private final Cluster cluster;
    private final ListView<String> types = Widgets.styled(new ListView<>(), "rank-list");
    private final VBox preview = Widgets.growing(new VBox(10, Widgets.paragraph("Reading the config files…", "muted")));
    private final Button review = Widgets.button("review-order", "Review…", this::review);
    private final Button export = Widgets.button("Export…", this::export);
    private final Sheet sheet;
    private @Nullable ConfigReport files;
    private List<ConfigEdit> edits = List.of();
    private final Latest previewing;

    WeakestFirstDialog(Workspace workspace) {
        this.workspace = workspace;
        previewing = new Latest(workspace.background);
        cluster = workspace.cluster().orElseThrow();
        types.setId("type-order");
        types.setAccessibleText("GPU types, the weakest first. Alt and an arrow key move one.");
        types.setFixedCellSize(ROW);
        types.setCellFactory(Widgets.cells(type -> Widgets.row(
                10,
                Widgets.fixed("≡", "muted"),
                Widgets.fixed(Integer.toString(types.getItems().indexOf(type) + 1), "muted", "fine"),
                Widgets.label(Words.printable(type)))));
        types.addEventFilter(MouseEvent.MOUSE_DRAGGED, event -> {
            for (javafx.scene.Node node = event.getPickResult().getIntersectedNode();
                    node != null;
                    node = node.getParent()) {
                if (node instanceof ListCell<?> cell && !cell.isEmpty()) {
                    moveTo(cell.getIndex());
                }
            }
        });
        types.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.isAltDown() && (key.getCode() == KeyCode.UP || key.getCode() == KeyCode.DOWN)) {
                moveTo(types.getSelectionModel().getSelectedIndex() + (key.getCode() == KeyCode.UP ? -1 : 1));
                key.consume();
            }
        });
        VBox order = new VBox(
                5,
                Widgets.label("The weakest first", "caption"),
                types,
                Widgets.label("Drag, or press Alt+↑ and Alt+↓.", "muted", "fine"));
        order.setMinWidth(230);
        order.setMaxWidth(230);
        preview.setPrefWidth(0);
        sheet = new Sheet(
                "Hand out the weakest first",
                820,
                new VBox(
                        Widgets.paragraph(
                                "Requests without a type then get the weakest free GPU: by Weight between nodes, and by the order of Gres= within one.",
                                "muted"),
                        new HBox(20, order, preview)));
        sheet.setButtons(sheet::close, export, Widgets.spacer(), sheet.cancelButton("Cancel"), review);
        sheet.focusFirst(types);
        offer(List.of());
    }

    void show() {
        Session session = workspace.link.session().get().orElseThrow();
        workspace.dialogs.show(sheet);
        workspace.background.run(
                () -> session.config(cluster, false, Optional.empty()),
                read -> {
                    files = read;
                    types.getItems().setAll(WeakestFirst.types(read.files()));
                    types.setPrefHeight(Math.min(12, types.getItems().size()) * ROW + 4);
                    types.getSelectionModel().selectFirst();
                    update();
                },
                message -> preview.getChildren().setAll(Widgets.callout(message, "bad")));
    }

    private void moveTo(int target) {
        int from = types.getSelectionModel().getSelectedIndex();
        if (from >= 0 && target >= 0 && target < types.getItems().size() && target != from) {
            types.getItems().add(target, types.getItems().remove(from));
            types.getSelectionModel().clearAndSelect(target);
            types.refresh();
            update();
        }
    }

    private void update() {
        record Outcome(Draft draft, List<WeakestFirst.Preview> partitions) {}

        ConfigReport read = requireNonNull(files);
        List<String> order = List.copyOf(types.getItems());
        offer(List.of());
        previewing.run(
                () -> {
                    Draft draft = read.draft(List.of(WeakestFirst.edit(read.files(), order)));
                    return new Outcome(draft, WeakestFirst.preview(cluster, draft));
                },
                outcome -> {
                    preview.getChildren().setAll(Widgets.label("What one-GPU jobs get on an empty cluster", "caption"));
                    outcome.partitions().stream()
                            .limit(8)
                            .forEach(partition -> preview.getChildren()
                                    .add(new VBox(
                                            3,
                                            Widgets.label(Words.printable(partition.partition()), "strong"),
                                            Widgets.paragraph(
                                                    "Now: " + WeakestFirst.describe(partition.before()), "muted"),
                                            Widgets.paragraph(
                                                    "With this order: " + WeakestFirst.describe(partition.after())))));
                    if (outcome.partitions().isEmpty()) {
                        preview.getChildren()
                                .add(Widgets.paragraph(
                                        "No partition has several types, so the order changes nothing.", "muted"));
                    }
                    outcome.draft()
                            .unconfinedRanking()
                            .ifPresent(cause -> preview.getChildren().add(1, Widgets.callout(cause, "bad")));
                    offer(outcome.draft().edits());
                },
                message -> preview.getChildren().setAll(Widgets.callout(message, "bad")));
    }

    private void offer(List<ConfigEdit> ready) {
        edits = ready;
        review.setDisable(ready.isEmpty());
        export.setDisable(ready.isEmpty());
    }

    private void review() {
        Wish.Configure wish = new Wish.Configure(edits, Wish.FeatureTarget.BOTH, false);
        sheet.close();
        ReviewDialog.open(workspace, "Hand out the weakest first", "Apply", () -> wish);
    }

    private void export() {
        ExportDialog.showFor(workspace, edits);
    }
}
