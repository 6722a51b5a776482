package gresdeck.app.ui;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.LogFile;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.Words;
import javafx.application.Platform;
import javafx.scene.control.TextArea;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a failure into a message. An unexpected one is also logged, and gets a notice that offers its details. */
final class ErrorReporter {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorReporter.class);

    private final UiServices ui;
    private final AppServices services;

    ErrorReporter(UiServices ui, AppServices services) {
        this.ui = ui;
        this.services = services;
    }

    /** May be called on any thread. */
    String explain(Throwable failure) {
        if (failure instanceof ExplainedException known) {
            return known.getMessage();
        }
        if (failure instanceof OutOfMemoryError) {
            return ExplainedException.outOfMemory();
        }
        LOG.error("Unexpected failure", failure);
        String details = LogFile.describe(failure);
        String firstLine = details.lines().findFirst().orElse("");
        String message = "An unexpected error occurred: " + Widgets.clip(firstLine, 200) + ".";
        Platform.runLater(() -> ui.notices().warn(message, Widgets.button("Details…", () -> showDetails(details))));
        return message;
    }

    private void showDetails(String details) {
        String introduction = "This is a fault in Gresdeck. If a change was running, the journal shows how far it got.";
        show("An unexpected error", introduction, details, Widgets.button("Show the log…", this::showLog));
    }

    void showLog() {
        ui.background().run(services::recentLog, log -> {
            String introduction = "The latest lines from " + services.logFolder()
                    + ". They name hosts and users, but hold no passwords.";
            show("The log", introduction, log.isBlank() ? "Nothing has been logged." : log, new Region());
        });
    }

    private void show(String title, String introduction, String text, Region extra) {
        TextArea area = Widgets.textArea("details", title, 20);
        area.setText(Words.printableLines(text.replace("\t", "    ")));
        area.setEditable(false);
        Sheet sheet = new Sheet(title, 900, new VBox(Widgets.paragraph(introduction, "muted"), area));
        sheet.setButtons("Close");
        sheet.addLeft(Widgets.button("Copy", () -> ui.exports().copy(text, "the text")), extra);
        ui.dialogs().show(sheet);
    }
}
