package gresdeck.app.ui.doctor;

import static java.util.Objects.requireNonNull;

import gresdeck.app.console.ConfigReport;
import gresdeck.app.console.Session;
import gresdeck.app.ui.review.ExportDialog;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.policy.WeakestFirst;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Lets the admin rank the GPU types, and previews which GPUs jobs would then get. */
final class WeakestFirstDialog {
    private record Outcome(Draft draft, List<WeakestFirst.Preview> partitions) {}

    private static final int ROW_HEIGHT = 32;

    private final UiServices ui;
    private final Cluster cluster;
    private final ListView<String> types = Widgets.styled(new ListView<>(), "rank-list");
    private final TextPane preview =
            Widgets.growing(new TextPane(10, Widgets.paragraph("Reading the config files…", "muted")));
    private final Button review = Widgets.button("review-order", "Review…", this::review);
    private final Button export = Widgets.button("Export…", this::export);
    private final Sheet sheet;
    private @Nullable ConfigReport files;
    private List<ConfigEdit> edits = List.of();
    private final LatestTask previewing;

    WeakestFirstDialog(UiServices ui) {
        this.ui = ui;
        previewing = new LatestTask(ui.background());
        cluster = ui.connection().cluster().orElseThrow();
        types.setId("type-order");
        types.setAccessibleText("GPU types, the weakest first. Alt and an arrow key move one.");
        types.setFixedCellSize(ROW_HEIGHT);
        types.setCellFactory(Widgets.cells(type -> Widgets.row(
                10,
                Widgets.fixed("≡", "muted"),
                Widgets.fixed(Integer.toString(types.getItems().indexOf(type) + 1), "muted", "fine"),
                Widgets.label(Words.printable(type)))));
        types.addEventFilter(
                MouseEvent.MOUSE_DRAGGED,
                event -> dragOver(event.getPickResult().getIntersectedNode()));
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
        Label introduction = Widgets.paragraph(
                "Requests without a type then get the weakest free GPU: by Weight between nodes, and by the"
                        + " order of Gres= within one.",
                "muted");
        sheet = new Sheet("Hand out the weakest first", 820, new VBox(introduction, new HBox(20, order, preview)));
        sheet.setButtons("Cancel", review);
        sheet.addLeft(export);
        sheet.focusFirst(types);
        setEdits(List.of());
    }

    void show() {
        Session session = ui.connection().session().orElseThrow();
        ui.dialogs().show(sheet);
        Supplier<ConfigReport> read = () -> session.config().report(cluster, false, Optional.empty());
        ui.background().run(read, this::showTypes, preview::showError);
    }

    private void showTypes(ConfigReport read) {
        files = read;
        types.getItems().setAll(WeakestFirst.types(read.files()));
        types.setPrefHeight(Math.min(12, types.getItems().size()) * ROW_HEIGHT + 4);
        types.getSelectionModel().selectFirst();
        update();
    }

    private void dragOver(@Nullable Node picked) {
        for (Node node = picked; node != null; node = node.getParent()) {
            if (node instanceof ListCell<?> cell && !cell.isEmpty()) {
                moveTo(cell.getIndex());
            }
        }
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
        ConfigReport read = requireNonNull(files);
        List<String> order = List.copyOf(types.getItems());
        setEdits(List.of());
        Supplier<Outcome> simulate = () -> {
            Draft draft = read.draft(List.of(WeakestFirst.edit(read.files(), order)));
            return new Outcome(draft, WeakestFirst.preview(cluster, draft));
        };
        previewing.run(simulate, this::showPreview, preview::showError);
    }

    private void showPreview(Outcome outcome) {
        preview.replace(Widgets.label("What one-GPU jobs get on an empty cluster", "caption"));
        outcome.draft().unconfinedRanking().ifPresent(cause -> preview.addCallout(cause, "bad"));
        outcome.partitions().stream().limit(8).forEach(partition -> {
            TextPane entry = new TextPane(3, Widgets.label(Words.printable(partition.partition()), "strong"));
            entry.addText("Now: " + WeakestFirst.describe(partition.before()), "muted");
            entry.addText("With this order: " + WeakestFirst.describe(partition.after()));
            preview.add(entry);
        });
        if (outcome.partitions().isEmpty()) {
            preview.addText("No partition has several types, so the order changes nothing.", "muted");
        }
        setEdits(outcome.draft().edits());
    }

    private void setEdits(List<ConfigEdit> ready) {
        edits = ready;
        review.setDisable(ready.isEmpty());
        export.setDisable(ready.isEmpty());
    }

    private void review() {
        ConfigRequest request = new ConfigRequest(edits, ConfigRequest.FeatureTarget.BOTH, false);
        sheet.close();
        ReviewDialog.open(ui, "Hand out the weakest first", "Apply", () -> request);
    }

    private void export() {
        ExportDialog.showFor(ui, edits);
    }
}
