package gresdeck.app.ui;

import gresdeck.app.console.Session;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.text.Words;
import java.util.List;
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
        List<String> staged = workspace.clustersWithEdits.get();
        if (!running && staged.isEmpty()) {
            stage.close();
            return;
        }
        VBox losses = new VBox(8);
        if (running) {
            losses.getChildren()
                    .add(
                            Widgets.paragraph(
                                    "A change is running, and would be cut short. The next start offers to finish or undo it."));
        }
        if (!staged.isEmpty()) {
            losses.getChildren()
                    .add(Widgets.paragraph("The staged config edits for " + Words.printable(String.join(", ", staged))
                            + " have not been applied, and would be lost."));
        }
        Sheet sheet = new Sheet("Quit Gresdeck?", 480, losses);
        sheet.setButtons(
                sheet::close,
                Widgets.button("Quit anyway", stage::close),
                Widgets.spacer(),
                sheet.cancelButton("Stay"));
        workspace.dialogs.show(sheet);
    }
}
