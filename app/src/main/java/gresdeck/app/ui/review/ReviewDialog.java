package gresdeck.app.ui.review;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Latest;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.RollbackReport;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressIndicator;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Every change from the window passes through here: the plan is shown, run on a click, and its result reported. */
public final class ReviewDialog {
    /** The questions above the plan. */
    public interface Form {
        /** Throws {@link BadInputException} with a hint while the answers are not complete. */
        Wish wish();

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

        /** A stand-in wish whose consequences are shown while the answers are not complete. */
        default Optional<Wish> preview() {
            return Optional.empty();
        }
    }

    private final Workspace workspace;
    private final Session session;
    private final Form form;
    private final Sheet sheet;
    private final PlanView planView = new PlanView();
    private final Label status = Widgets.callout("", "warning");
    private final Button runButton;
    private final Label scope = Widgets.label("", "muted");
    private @Nullable Review reviewed;
    private final Latest planning;
    private boolean planned;
    private boolean whenIdle;
    private Wish.SetGpus.Busy busy = Wish.SetGpus.Busy.BLOCK;
    private final Button skipButton = Widgets.button("Leave them out", () -> treatBusy(Wish.SetGpus.Busy.SKIP));
    private final HBox busyButtons = Widgets.row(
            8,
            skipButton,
            Widgets.styled(
                    Widgets.button("Override", () -> treatBusy(Wish.SetGpus.Busy.OVERRIDE)),
                    Styles.DANGER,
                    Styles.BUTTON_OUTLINED));
    private final Button waitButton = Widgets.button("Drain and wait…", () -> {
        whenIdle = true;
        replan();
    });

    private ReviewDialog(Workspace workspace, Session session, String title, String verb, Form form) {
        this.workspace = workspace;
        this.session = session;
        this.form = form;
        planning = new Latest(workspace.background);
        VBox body = new VBox(status, planView);
        form.view().ifPresent(view -> body.getChildren().add(0, view));
        Widgets.show(status, false);
        sheet = new Sheet(Words.printable(title), 800, body);
        runButton = Widgets.button(verb, this::run);
        runButton.setId("run-plan");
        showScope(List.of());
        form.firstField().ifPresent(sheet::focusFirst);
        form.onEdit(this::replan);
    }

    public static void open(Workspace workspace, String title, String verb, Form form) {
        workspace.link.session().get().ifPresent(session -> {
            ReviewDialog dialog = new ReviewDialog(workspace, session, title, verb, form);
            dialog.offerToRun();
            dialog.replan();
            workspace.dialogs.show(dialog.sheet);
        });
    }

    public static void undo(Workspace workspace, JournalEntry entry) {
        open(workspace, "Undo: " + entry.title(), "Undo", () -> new Wish.Undo(entry));
    }

    public static void finish(Workspace workspace, JournalEntry entry) {
        open(workspace, "Finish: " + entry.title(), "Finish", () -> new Wish.Finish(entry));
    }

    private void offerToRun() {
        form.view().ifPresent(view -> view.setDisable(false));
        sheet.setButtons(
                sheet::close,
                scope,
                Widgets.spacer(),
                sheet.cancelButton("Cancel"),
                busyButtons,
                waitButton,
                runButton);
    }

    /** What reaches furthest stays in view, however long the plan is. */
    private void showScope(List<Step> steps) {
        scope.setText("on " + Words.printable(session.profile().name())
                + steps.stream()
                        .map(step -> step instanceof Step.Restart restart
                                ? " · restarts " + restart.daemon()
                                : step instanceof Step.Reconfigure ? " · reconfigures the cluster" : "")
                        .distinct()
                        .collect(joining()));
    }

    private void treatBusy(Wish.SetGpus.Busy how) {
        busy = how;
        replan();
    }

    private void replan() {
        Widgets.show(busyButtons, false);
        planning.forget();
        reviewed = null;
        runButton.setDisable(true);
        Widgets.show(waitButton, false);
        try {
            Wish wish = form.wish();
            plan(
                    whenIdle && wish instanceof Wish.Configure edits
                            ? new Wish.Configure(edits.edits(), edits.features(), true)
                            : wish.whereBusy(busy),
                    this::present);
        } catch (BadInputException incomplete) {
            form.preview()
                    .ifPresentOrElse(
                            wish -> plan(
                                    wish, review -> planView.showConsequences(review.plan(), incomplete.getMessage())),
                            () -> planView.showMessage(incomplete.getMessage(), ""));
        }
    }

    private void plan(Wish wish, Consumer<Review> then) {
        Optional<Cluster> shown = workspace.cluster();
        boolean isFirst = !planned;
        planned = true;
        if (isFirst) {
            planView.showMessage("Making the plan…", "");
        }
        planning.run(
                () -> isFirst
                        ? session.review(
                                wish,
                                shown.filter(cluster -> wish instanceof Wish.Drain)
                                        .orElseGet(() -> session.readFor(wish)))
                        : session.preview(
                                wish,
                                shown.filter(cluster -> wish.replayed().isEmpty())
                                        .orElseGet(() -> session.readFor(wish))),
                then,
                message -> planView.showMessage(message, "bad"));
    }

    private void present(Review review) {
        reviewed = review;
        showScope(review.plan().steps());
        sheet.setTitle(Words.printable(review.plan().title()));
        planView.show(review);
        Widgets.show(busyButtons, review.plan().canOverride());
        Widgets.show(skipButton, review.plan().canSkipBusy());
        Widgets.show(waitButton, review.plan().canWait() && review.wish() instanceof Wish.Configure);
        runButton.setDisable(review.plan().isBlocked() || !review.hasWork());
    }

    private void run() {
        Review review = reviewed;
        if (review == null) {
            return;
        }
        RunControl control = new RunControl(entry -> Platform.runLater(() -> planView.show(entry)));
        Widgets.show(status, false);
        form.view().ifPresent(view -> view.setDisable(true));
        ProgressIndicator spinner = new ProgressIndicator();
        spinner.setPrefSize(20, 20);
        sheet.setButtons(
                control::cancel,
                spinner,
                Widgets.label("Running…", "muted"),
                Widgets.spacer(),
                new HBox(sheet.cancelButton("Stop after this step")));
        workspace.background.run(() -> session.run(review, control), this::ended, message -> {
            workspace.link.reloadHistory();
            say(message);
            offerToRun();
        });
    }

    private void ended(Outcome outcome) {
        workspace.link.reloadHistory();
        if (outcome instanceof Outcome.NotRun notRun) {
            say(
                    "The cluster has changed since that plan was made, so nothing was run. This is the plan as things stand now.");
            offerToRun();
            present(notRun.fresh());
            return;
        }
        Outcome.Ran ran = (Outcome.Ran) outcome;
        JournalEntry entry = ran.entry();
        if (entry.changesConfig()) {
            workspace.link.refresh();
        }
        if (entry.status() == JournalEntry.Status.DONE || entry.status() == JournalEntry.Status.WAITING) {
            form.accepted();
        }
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
            undo(workspace, entry);
        });
        if (entry.status() == JournalEntry.Status.DONE) {
            sheet.close();
            workspace.notices.say(Words.shortened(Words.printable(entry.title()), 120) + ": done and read back.", undo);
            entry.remarks().forEach(remark -> workspace.notices.warn(Words.printable(remark)));
            return;
        }
        if (entry.isConfirmed()) {
            say("The change is live, but not every node was returned to service.");
        }
        planView.show(entry);
        sheet.setTitle(Words.printable(entry.title()) + ": " + entry.status().word());
        undo.setDisable(entry.attempted().isEmpty());
        sheet.setButtons(
                sheet::close,
                undo,
                Widgets.button("Try the rest again…", () -> {
                    sheet.close();
                    finish(workspace, entry);
                }),
                Widgets.spacer(),
                sheet.cancelButton("Close"));
    }

    private void rolledBack(JournalEntry entry, RollbackReport report) {
        JournalEntry rollback = report.rollback();
        boolean whole = rollback.status() == JournalEntry.Status.DONE;
        String cause = entry.lines().stream()
                .map(JournalEntry.Line::detail)
                .filter(detail -> !detail.isEmpty())
                .distinct()
                .collect(joining(" "));
        sheet.setTitle(
                Words.printable(entry.title()) + (report.undone() ? ": rolled back" : ": the rollback failed too"));
        say(Words.printable(cause + " " + report.sentence())
                + (whole ? "" : " Mend the cause below, then try the rollback again."));
        planView.show(rollback);
        Button again = Widgets.button("Try the rollback again…", () -> {
            sheet.close();
            finish(workspace, rollback);
        });
        Widgets.show(again, !whole);
        sheet.setButtons(sheet::close, again, Widgets.spacer(), sheet.cancelButton("Close"));
    }

    private void say(String message) {
        status.setText(message);
        Widgets.show(status, true);
    }
}
