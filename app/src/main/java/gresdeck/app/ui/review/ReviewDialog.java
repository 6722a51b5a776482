package gresdeck.app.ui.review;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.Session;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Every change from the window passes through here: the plan is shown, run on a click, and its result reported. */
public final class ReviewDialog {
    /** The questions above the plan. */
    public interface Form {
        /** Throws {@link BadInputException} with a hint while the answers are not complete. */
        ChangeRequest request();

        default Optional<Region> view() {
            return Optional.empty();
        }

        /** Takes the action to run whenever an answer changes. */
        default void onEdit(Runnable action) {}

        /** Called once the change has been made, or is waiting in the journal. */
        default void accepted() {}

        default Optional<Control> firstField() {
            return Optional.empty();
        }

        /** A stand-in request whose consequences are shown while the answers are not complete. */
        default Optional<ChangeRequest> preview() {
            return Optional.empty();
        }
    }

    private final UiServices ui;
    private final ReviewViewModel model;
    private final Form form;
    private final Sheet sheet;
    private final PlanView planView = new PlanView();
    private final Label status = Widgets.callout("", "warning");
    private final Button runButton;
    private final Button exportButton = Widgets.button("export-edits", "Export…", this::export);
    private final ProgressBar progress = new ProgressBar(0);
    private final Label currentStep = Widgets.growing(Widgets.label("Checking the cluster again…"));
    private final Label scope = Widgets.label("", "muted");

    private final Map<Remedy, Button> remedyButtons = new EnumMap<>(Map.of(
            Remedy.SKIP_BUSY,
            remedyButton("Leave them out", Remedy.SKIP_BUSY),
            Remedy.OVERRIDE,
            Widgets.styled(remedyButton("Override", Remedy.OVERRIDE), Styles.DANGER, Styles.BUTTON_OUTLINED),
            Remedy.RETRY,
            remedyButton("Retry…", Remedy.RETRY),
            Remedy.SKIP_NODE,
            remedyButton("Skip…", Remedy.SKIP_NODE),
            Remedy.DRAIN_AND_WAIT,
            remedyButton("Drain and wait…", Remedy.DRAIN_AND_WAIT)));

    private ReviewDialog(UiServices ui, Session session, String title, String verb, Form form) {
        this.ui = ui;

        this.form = form;
        model = new ReviewViewModel(ui.connection(), session, ui.background(), form);
        VBox body = new VBox(status, planView);
        form.view().ifPresent(view -> body.getChildren().add(0, view));
        Widgets.show(status, false);
        sheet = new Sheet(Words.printable(title), 800, body);
        runButton = Widgets.button(verb, model::run);
        runButton.setId("run-plan");

        form.firstField().ifPresent(sheet::focusFirst);
        form.onEdit(model::replan);
        model.state.addListener((property, before, state) -> show(before, state));
        model.notice.addListener((property, before, text) -> {
            status.setText(text);
            Widgets.show(status, !text.isEmpty());
        });
    }

    public static void open(UiServices ui, String title, String verb, Form form) {
        ui.connection().session().ifPresent(session -> {
            ReviewDialog dialog = new ReviewDialog(ui, session, title, verb, form);
            dialog.offerToRun();
            dialog.model.replan();
            ui.dialogs().show(dialog.sheet);
        });
    }

    public static void undo(UiServices ui, JournalEntry entry) {
        open(ui, Replay.undo(entry).title(), entry.kind().undoVerb(), () -> Replay.undo(entry));
    }

    public static void finish(UiServices ui, JournalEntry entry) {
        finish(ui, entry, "Finish");
    }

    public static void finish(UiServices ui, JournalEntry entry, String verb) {
        open(ui, Replay.finish(entry).title(), verb, () -> Replay.finish(entry));
    }

    private void offerToRun() {
        form.view().ifPresent(view -> view.setDisable(false));
        sheet.setButtons(
                sheet::close,
                Stream.of(
                                List.of(scope, Widgets.spacer(), sheet.cancelButton("Cancel")),
                                remedyButtons.values(),
                                List.of(exportButton, runButton))
                        .flatMap(Collection::stream)
                        .toArray(Region[]::new));
    }

    private void export() {
        sheet.close();
        ExportDialog.showFor(ui, model.exportable());
    }

    private Button remedyButton(String label, Remedy chosen) {
        return Widgets.button(label, () -> model.choose(chosen));
    }

    private void show(ReviewViewModel.State before, ReviewViewModel.State state) {
        scope.setText(model.scope());
        runButton.setDisable(!model.canRun());
        Widgets.show(exportButton, !model.exportable().isEmpty());
        remedyButtons.forEach((remedy, button) -> Widgets.show(button, model.offers(remedy)));
        if (state instanceof ReviewViewModel.Running running) {
            if (!(before instanceof ReviewViewModel.Running)) {
                offerToStop();
            }
            running.progress().ifPresent(planView::show);
            running.progress().ifPresent(this::showStep);
        } else if (state instanceof ReviewViewModel.Ended ended) {
            showResult(ended.ran());
        } else if (state instanceof ReviewViewModel.Ready ready) {
            if (before instanceof ReviewViewModel.Running) {
                offerToRun();
            }
            sheet.setTitle(Words.printable(ready.review().plan().title()));
            runButton.getStyleClass().remove(Styles.DANGER);
            if (ready.review().plan().jobs().stream().anyMatch(effect -> effect.kind() == JobEffect.Kind.ENDS)) {
                runButton.getStyleClass().add(Styles.DANGER);
            }
            planView.show(ready.review(), ui.connection().cluster().orElseGet(Cluster::unknown));
        } else if (state instanceof ReviewViewModel.Incomplete incomplete) {
            planView.showConsequences(
                    incomplete.preview(), ui.connection().cluster().orElseGet(Cluster::unknown), incomplete.hint());
        } else if (state instanceof ReviewViewModel.Message message) {
            planView.showMessage(message.text(), message.isError() ? "bad" : "");
        }
    }

    /** It is beside the buttons, so it stays in view however long the plan is. */
    private void showStep(JournalEntry entry) {

        progress.setProgress(
                (double) entry.doneSteps().size() / Math.max(1, entry.lines().size()));
        entry.currentStep().map(Words::printable).ifPresent(currentStep::setText);
    }

    private void offerToStop() {
        form.view().ifPresent(view -> view.setDisable(true));
        progress.setMinWidth(90);
        progress.setAccessibleText("Progress");
        sheet.setButtons(
                model::stop,
                progress,
                currentStep,
                Widgets.spacer(),
                new HBox(sheet.cancelButton("Stop after this step")));
    }

    private void showResult(Outcome.Ran ran) {
        ui.connection()
                .session()
                .ifPresent(session ->
                        Words.nonEmpty(session.changes().sharingProblem()).forEach(ui.notices()::warn));
        JournalEntry entry = ran.entry();
        if (entry.status() == JournalEntry.Status.WAITING) {
            sheet.close();
            return;
        }
        if (ran.report().isPresent()) {
            rolledBack(entry, ran.report().get());
            return;
        }
        Button undo = Widgets.button("Undo…", () -> {
            sheet.close();
            undo(ui, entry);
        });
        if (entry.status() == JournalEntry.Status.DONE
                && entry.steps().stream()
                        .flatMap(step -> step.fileEdit().stream())
                        .anyMatch(edit -> edit.hosts().contains(Deployment.LOCAL))
                && ui.actions().get(ActionId.DEPLOY).isEnabled()) {
            sheet.close();
            ui.notices()
                    .say(
                            "Written to the checkout.",
                            Widgets.button("Deploy…", () -> ui.actions().run(ActionId.DEPLOY)));
            return;
        }
        if (entry.status() == JournalEntry.Status.DONE) {
            sheet.close();
            ui.notices().say(Words.shortened(Words.printable(entry.title()), 120) + ": done.", undo);
            Widgets.show(
                    undo,
                    entry.attempted().stream()
                            .anyMatch(step -> step.risk().loss().isEmpty()));
            entry.remarks().forEach(remark -> ui.notices().warn(Words.printable(remark)));
            return;
        }

        planView.show(entry);
        sheet.setTitle(Words.printable(entry.title()) + ": " + entry.status().word());
        undo.setDisable(entry.attempted().isEmpty() && !entry.isPart());
        sheet.setButtons(
                sheet::close,
                undo,
                Widgets.button(entry.isPart() ? "Next step…" : "Try the rest again…", () -> {
                    sheet.close();
                    finish(ui, entry);
                }),
                Widgets.spacer(),
                sheet.cancelButton("Close"));
    }

    private void rolledBack(JournalEntry entry, Rollback.Report report) {
        JournalEntry rollback = report.rollback();
        boolean whole = rollback.status() == JournalEntry.Status.DONE;

        sheet.setTitle(
                Words.printable(entry.title()) + (report.undone() ? ": rolled back" : ": the rollback failed too"));

        planView.show(rollback);
        Button again = Widgets.button("Try the rollback again…", () -> {
            sheet.close();
            finish(ui, rollback);
        });
        Widgets.show(again, !whole);
        sheet.setButtons(sheet::close, again, Widgets.spacer(), sheet.cancelButton("Close"));
    }
}
