package gresdeck.app.ui.common;

import gresdeck.app.console.LogFile;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import javafx.application.Platform;
import javafx.scene.control.TextArea;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts failures into words. An unexpected one is also logged, and gets a notice that offers its details. */
public final class Faults {
    private static final Logger LOG = LoggerFactory.getLogger(Faults.class);

    private final Workspace workspace;

    Faults(Workspace workspace) {
        this.workspace = workspace;
    }

    /** May be called on any thread. */
    public String explain(Throwable failure) {
        if (failure instanceof ExplainedException known) {
            return known.getMessage();
        }
        if (failure instanceof OutOfMemoryError) {
            return ExplainedException.outOfMemory();
        }
        LOG.error("Unexpected failure", failure);
        String details = LogFile.describe(failure);
        String message = "An unexpected error occurred: "
                + Words.shortened(Words.printable(details.lines().findFirst().orElse("")), 200) + ".";
        Platform.runLater(() -> workspace.notices.warn(
                message,
                Widgets.button(
                        "Details…",
                        () -> show(
                                "An unexpected error",
                                "This is a fault in Gresdeck. If a change was running, the journal shows how far it got.",
                                details,
                                Widgets.button("Show the log…", this::showLog)))));
        return message;
    }

    public void showLog() {
        workspace.background.run(
                workspace.deck::recentLog,
                log -> show(
                        "The log",
                        "The latest lines from " + workspace.deck.logFolder()
                                + ". They name hosts and users, but hold no passwords.",
                        log.isBlank() ? "Nothing has been logged." : log,
                        new Region()),
                workspace.notices::warn);
    }

    private void show(String title, String introduction, String text, Region extra) {
        TextArea area = Widgets.styled(new TextArea(Words.printableLines(text.replace("\t", "    "))), "mono");
        area.setId("details");
        area.setAccessibleText(title);
        area.setEditable(false);
        area.setPrefRowCount(20);
        Sheet sheet = new Sheet(title, 900, new VBox(Widgets.paragraph(introduction, "muted"), area));
        sheet.setButtons(
                sheet::close,
                Widgets.button("Copy", () -> workspace.copy(text, "the text")),
                extra,
                Widgets.spacer(),
                sheet.cancelButton("Close"));
        workspace.dialogs.show(sheet);
    }
}
