package gresdeck.app.ui.journal;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.review.PlanView;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.Optional;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Lists this cluster's changes, newest first, with the steps of the selected one and buttons to undo or finish it. */
public final class JournalScreen extends Page {
    private final ListView<JournalEntry> list = Widgets.styled(new ListView<>(), "entry-list", Tweaks.EDGE_TO_EDGE);
    private final TextPane detail = Widgets.styled(new TextPane(0), "detail");
    private final TextPane problems = new TextPane(0);
    private final HBox content = new HBox(list, Widgets.growing(Widgets.scrolling(detail)));
    private final VBox empty = Widgets.placeholder(
            "No changes yet",
            "Every change that you make to this cluster is recorded here, with its exact commands. Most can be undone.");

    private final JournalViewModel journal;

    public JournalScreen(ViewState state, UiServices ui) {
        super(PageId.JOURNAL, state, ui);
        journal = new JournalViewModel(ui.connection());
        setContent(list::requestFocus, new VBox(problems, Widgets.tall(new StackPane(content, empty))));
        list.setId("journal");
        list.setAccessibleText("Changes");
        list.setCellFactory(Widgets.cells(this::row));
        Listeners.onChange(this::showSelected, list.getSelectionModel().selectedItemProperty());
        follow(betweenClicks(detail, this::fill), ui.connection().historyProperty());
        state.page.addListener((property, before, after) -> {
            if (isShowing()) {
                ui.connection().reloadHistory();
            }
        });
    }

    private void fill() {
        Optional<JournalEntry> selected = journal.selected();
        list.getItems().setAll(journal.history().changes());
        selected.ifPresent(list.getSelectionModel()::select);
        showSelected();
        problems.clear();
        journal.history().unreadable().stream().limit(3).forEach(text -> problems.addCallout(text, "bad"));
        Words.nonEmpty(journal.history().sharingProblem())
                .forEach(text -> problems.addCallout(Words.printable(text), "warning"));
        empty.setVisible(list.getItems().isEmpty());
        content.setVisible(!list.getItems().isEmpty());
    }

    private VBox row(JournalEntry entry) {
        String note = Times.clock(entry.started(), state.now.get()) + " · " + Words.printable(entry.admin());
        return Widgets.listItem(Words.printable(entry.title()), note, badge(entry));
    }

    private Label badge(JournalEntry entry) {
        return Widgets.fixed(journal.history().statusOf(entry), "badge", journal.tone(entry));
    }

    private void showSelected() {
        JournalEntry entry = list.getSelectionModel().getSelectedItem();
        detail.clear();
        if (entry == null) {
            return;
        }
        journal.select(entry);
        Button undo = Widgets.button("journal-undo", entry.kind().undoVerb() + "…", () -> ReviewDialog.undo(ui, entry));
        undo.setDisable(!journal.canUndo(entry));
        Button finish = Widgets.button("Finish…", () -> ReviewDialog.finish(ui, entry));
        Widgets.show(finish, journal.canFinish(entry));
        String started = Times.clock(entry.started(), state.now.get());
        String origin = String.join(" · ", entry.admin(), started, entry.cluster(), "entry " + entry.id());
        Label title = Widgets.growing(Widgets.paragraph(Widgets.clip(entry.title(), 200), "title"));
        PlanView steps = new PlanView();
        steps.show(entry.with(entry.status(), journal.linesOf(entry)));
        detail.add(Widgets.row(10, title, finish, undo));
        detail.add(Widgets.row(10, badge(entry), Widgets.label(Words.printable(origin), "muted")), steps);
    }
}
