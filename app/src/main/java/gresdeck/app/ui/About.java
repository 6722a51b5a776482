package gresdeck.app.ui;

import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import java.util.Objects;
import javafx.scene.layout.VBox;

/** The version, and where to read on. */
final class About {
    private About() {}

    static void show(Workspace workspace) {
        String version = Objects.requireNonNullElse(About.class.getPackage().getImplementationVersion(), "");
        Sheet sheet = new Sheet(
                "Gresdeck " + version,
                560,
                new VBox(
                        Widgets.row(
                                16,
                                Logo.mark(48),
                                Widgets.paragraph("A console for Slurm GPU clusters, under the Apache License 2.0.")),
                        Widgets.paragraph(
                                "The manual and the third-party notices are in /usr/share/doc/gresdeck, or in share/doc/gresdeck of an unpacked archive. A checkout has the manual in docs.",
                                "muted")));
        sheet.setButtons(
                sheet::close,
                workspace.actions.button("shortcuts", "Keyboard shortcuts"),
                Widgets.spacer(),
                sheet.cancelButton("Close"));
        workspace.dialogs.show(sheet);
    }
}
