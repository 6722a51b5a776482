package gresdeck.app.ui.journal;

import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.app.ui.review.PlanView;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.plan.History;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.Set;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** This cluster's changes, newest first, each with its steps, and the way to undo or finish it. */
public final class JournalScreen extends Screen {
    private static final String TITLE = "Journal";

    private final ListView<JournalEntry> list = Widgets.styled(new ListView<>(), "entry-list", Tweaks.EDGE_TO_EDGE);
    private final VBox detail = Widgets.styled(new VBox(), "detail");
    private final VBox problems = new VBox();
    private final HBox content = new HBox(list, Widgets.growing(Widgets.scrolling(detail)));
    private final VBox empty = Widgets.placeholder(
            "No changes yet",
            "Every change that you make to this cluster is recorded here, with its exact commands, and can be undone.");
    private final VBox view = new VBox(problems, Widgets.tall(new StackPane(content, empty)));
    private final Set<String> announced = new HashSet<>();

    public JournalScreen(Workspace workspace) {
        super(workspace, TITLE, Side.NOTHING);
        list.setId("journal");
        list.setAccessibleText("Changes");
        list.setCellFactory(Widgets.cells(this::row));
        list.getSelectionModel().selectedItemProperty().addListener((property, before, after) -> showSelected());
        Workspace.follow(this::fill, workspace.link.history());
        workspace.screen.addListener((property, before, after) -> workspace.link.reloadHistory());
    }

    private History history() {
        return workspace.link.history().get();
    }

    private void fill() {
        JournalEntry selected = list.getSelectionModel().getSelectedItem();
        boolean grew = list.getItems().size() != history().entries().size();
        list.getItems().setAll(history().entries());
        list.getItems().stream()
                .filter(entry -> grew || selected == null || entry.id().equals(selected.id()))
                .findFirst()
                .ifPresent(list.getSelectionModel()::select);
        showSelected();
        problems.getChildren()
                .setAll(history().unreadable().stream()
                        .limit(3)
                        .map(text -> Widgets.callout(text, "bad"))
                        .toList());
        empty.setVisible(list.getItems().isEmpty());
        content.setVisible(!list.getItems().isEmpty());
        for (JournalEntry entry : history().entries()) {
            if (history().isCutShort(entry) && announced.add(entry.id())) {
                workspace.notices.warn(
                        "A change was cut short: " + Words.printable(entry.title()) + ". It can be finished or undone.",
                        Widgets.button("Show", () -> {
                            workspace.screen.set(TITLE);
                            list.getSelectionModel().select(entry);
                        }));
            }
        }
    }

    private VBox row(JournalEntry entry) {
        return Widgets.styled(
                new VBox(
                        3,
                        Widgets.label(Words.printable(entry.title()), "strong"),
                        Widgets.row(
                                8,
                                Widgets.label(
                                        Times.clock(entry.started(), workspace.now.get()) + " · "
                                                + Words.printable(entry.admin()),
                                        "muted",
                                        "fine"),
                                Widgets.spacer(),
                                badge(entry))),
                "middle");
    }

    private Label badge(JournalEntry entry) {
        return Widgets.fixed(
                history().statusOf(entry),
                "badge",
                history().isOpen(entry)
                        ? "bad"
                        : history().isUndone(entry) || entry.status() != JournalEntry.Status.DONE ? "note" : "good");
    }

    private void showSelected() {
        JournalEntry entry = list.getSelectionModel().getSelectedItem();
        if (entry == null) {
            detail.getChildren().clear();
            return;
        }
        Button undo = Widgets.button("Undo…", () -> ReviewDialog.undo(workspace, entry));
        undo.setId("journal-undo");
        undo.setDisable(!workspace.link.canChange() || !history().canUndo(entry));
        Button finish = Widgets.button("Finish…", () -> ReviewDialog.finish(workspace, entry));
        Widgets.show(finish, workspace.link.canChange() && history().isOpen(entry));
        PlanView steps = new PlanView();
        steps.show(entry);
        detail.getChildren()
                .setAll(
                        Widgets.row(
                                10,
                                Widgets.growing(Widgets.paragraph(
                                        Words.shortened(Words.printable(entry.title()), 200), "title")),
                                finish,
                                undo),
                        Widgets.row(
                                10,
                                badge(entry),
                                Widgets.label(
                                        Words.printable(entry.admin() + " · "
                                                + Times.clock(entry.started(), workspace.now.get()) + " · "
                                                + entry.cluster() + " · entry " + entry.id()),
                                        "muted")),
                        steps);
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        list.requestFocus();
    }
}
