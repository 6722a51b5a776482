package gresdeck.app.ui;

import gresdeck.app.ui.config.Staging;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.Words;
import java.util.List;
import javafx.stage.Stage;

/** Asks for confirmation before quitting during a change, or with staged edits. */
final class QuitGuard {
    private QuitGuard() {}

    static void install(Stage stage, UiServices ui, Staging staging) {
        stage.setOnCloseRequest(request -> {
            request.consume();
            quit(stage, ui, staging);
        });
        ui.actions().define("quit", "Cluster", "Quit").key("Shortcut+Q").does(() -> quit(stage, ui, staging));
    }

    private static void quit(Stage stage, UiServices ui, Staging staging) {
        boolean running = ui.connection()
                .session()
                .filter(session -> session.changes().isChanging())
                .isPresent();
        List<String> staged = staging.clustersWithEdits();
        if (!running && staged.isEmpty()) {
            stage.close();
            return;
        }
        TextPane losses = new TextPane(8);
        if (running) {
            losses.addText("A change is running, and would be cut short. The next start offers to finish or undo it.");
        }
        if (!staged.isEmpty()) {
            losses.addText("The staged config edits for " + Words.printable(String.join(", ", staged))
                    + " have not been applied, and would be lost.");
        }
        Sheet sheet = new Sheet("Quit Gresdeck?", 480, losses);
        sheet.setButtons("Stay");
        sheet.addLeft(Widgets.button("Quit anyway", stage::close));
        ui.dialogs().show(sheet);
    }
}
