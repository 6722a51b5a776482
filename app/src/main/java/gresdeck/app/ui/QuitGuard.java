package gresdeck.app.ui;

import gresdeck.app.ui.config.Staging;
import gresdeck.app.ui.review.ProcedureNotices;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javafx.stage.Stage;

/** Asks for confirmation before quitting during a change, while the window drives a procedure, or with staged edits. */
final class QuitGuard {
    private QuitGuard() {}

    static void install(Stage stage, UiServices ui, Staging staging) {
        stage.setOnCloseRequest(request -> {
            request.consume();
            quit(stage, ui, staging);
        });
        ui.actions().define(ActionId.QUIT, "Cluster", "Quit").key("Shortcut+Q").does(() -> quit(stage, ui, staging));
    }

    private static void quit(Stage stage, UiServices ui, Staging staging) {
        boolean running = ui.connection().isChanging();
        List<JournalEntry> driven = ui.connection().driven();
        List<String> staged = staging.clustersWithEdits();
        if (!running && driven.isEmpty() && staged.isEmpty()) {
            stage.close();
            return;
        }
        TextPane losses = new TextPane(8);
        if (running) {
            losses.addText(
                    "A change is running. Gresdeck lets it finish before it quits. If you cut it short, the next start offers to finish or undo it.");
        }
        if (!driven.isEmpty()) {
            losses.addText(
                    ProcedureNotices.resting(driven)
                            + " until you open Gresdeck again. To have changes go on without you, run 'gresdeck watch --drive' on a server, with a shared journal.");
        }
        if (!staged.isEmpty()) {
            losses.addText("The staged config edits for " + Words.printable(String.join(", ", staged))
                    + " have not been applied, and would be lost.");
        }
        Sheet sheet = new Sheet("Quit Gresdeck?", 480, losses);
        sheet.setButtons("Stay");
        if (running) {
            sheet.addLeft(Widgets.button("quit-now", "Cut it short", stage::close));
        }
        sheet.addLeft(Widgets.button("quit-anyway", running ? "Quit once it has run" : "Quit anyway", () -> {
            sheet.close();
            Sheet waiting = new Sheet(
                    "Quitting",
                    480,
                    new TextPane(8, Widgets.paragraph("Gresdeck quits once the running change has ended.")));
            waiting.setButtons(() -> {}, Widgets.spacer(), Widgets.button("Cut it short", stage::close));
            ui.dialogs().show(waiting);
            ui.connection().session().ifPresent(session -> session.driver().stop());
            closeOnceIdle(stage, ui);
        }));
        ui.dialogs().show(sheet);
    }

    private static void closeOnceIdle(Stage stage, UiServices ui) {
        if (ui.connection().isChanging()) {
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, ui.background()::onUiThread)
                    .execute(() -> closeOnceIdle(stage, ui));
        } else {
            stage.close();
        }
    }
}
