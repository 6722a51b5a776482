package gresdeck.app.ui;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import java.util.Objects;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** Shows the version, and where the manual is. */
final class About {
    private About() {}

    static void show(Actions actions, Dialogs dialogs) {
        String version = Objects.requireNonNullElse(About.class.getPackage().getImplementationVersion(), "");
        Label summary = Widgets.paragraph("A console for Slurm GPU clusters, under the Apache License 2.0.");
        Label manual = Widgets.paragraph(
                "The manual and the third-party notices are in /usr/share/doc/gresdeck, or in"
                        + " share/doc/gresdeck of an unpacked archive. A checkout has the manual in docs.",
                "muted");
        Sheet sheet = new Sheet("Gresdeck " + version, 560, new VBox(Widgets.row(16, Logo.mark(48), summary), manual));
        sheet.setButtons("Close");
        sheet.addLeft(actions.button(ActionId.SHORTCUTS, "Keyboard shortcuts"));
        dialogs.show(sheet);
    }
}
