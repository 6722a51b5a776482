package gresdeck.app.ui;

import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import javafx.scene.layout.VBox;
import javafx.stage.Stage;

/** Asks before the window closes on work that would be lost or cut short. */
final class QuitGuard {
    private QuitGuard() {}

    static void install(Stage stage, Workspace workspace) {
        stage.setOnCloseRequest(request -> {
            request.consume();
            quit(stage, workspace);
        });
        workspace.actions.add("quit", "Cluster", "Quit", "Shortcut+Q", () -> quit(stage, workspace));
    }

    private static void quit(Stage stage, Workspace workspace) {
        boolean running =
                workspace.link.session().get().filter(Session::isChanging).isPresent();
        if (!running && workspace.draft.get().isEmpty()) {
            stage.close();
            return;
        }
        Sheet sheet = new Sheet(
                "Quit Gresdeck?",
                480,
                new VBox(Widgets.paragraph(
                        running
                                ? "A change is running, and would be cut short. The next start offers to finish or undo it."
                                : "The staged config edits have not been applied, and would be lost.")));
        sheet.setButtons(
                sheet::close,
                Widgets.button("Quit anyway", stage::close),
                Widgets.spacer(),
                sheet.cancelButton("Stay"));
        workspace.dialogs.show(sheet);
    }
}
