package gresdeck.app.ui.connect;

import gresdeck.app.ui.common.Dialogs;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.model.access.Prompter;
import gresdeck.model.text.Words;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** Asks for passphrases, codes and trust in host keys, in a dialog. The calling thread waits. */
public final class WindowPrompter implements Prompter {
    private final Supplier<Dialogs> dialogs;

    /** The supplier waits until the window is there: a login may start before that. */
    public WindowPrompter(Supplier<Dialogs> dialogs) {
        this.dialogs = dialogs;
    }

    @Override
    public Optional<String> ask(String question, boolean secret) {
        Dialogs shown = dialogs.get();
        CompletableFuture<Optional<String>> answer = new CompletableFuture<>();
        Platform.runLater(() -> {
            TextField field = secret ? new PasswordField() : new TextField();
            field.setId("answer");
            field.setAccessibleText(question);
            Sheet sheet = new Sheet(
                    "Authentication",
                    480,
                    new VBox(
                            Widgets.paragraph(question),
                            field,
                            Widgets.paragraph("Your answer is never saved.", "muted", "fine")));
            sheet.setButtons(
                    sheet::close, Widgets.spacer(), sheet.cancelButton("Cancel"), Widgets.button("Continue", () -> {
                        answer.complete(Optional.of(field.getText()));
                        sheet.close();
                    }));
            sheet.onClosed(() -> answer.complete(Optional.empty()));
            sheet.focusFirst(field);
            shown.show(sheet);
        });
        return answer.join();
    }

    @Override
    public boolean trustHostKey(String host, String keyType, String fingerprint) {
        Dialogs shown = dialogs.get();
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        Platform.runLater(() -> {
            Sheet sheet = new Sheet(
                    "Trust " + Words.printable(host) + "?",
                    540,
                    new VBox(
                            Widgets.paragraph("This host is not in your known_hosts. Compare the fingerprint of its "
                                    + keyType + " key with the one that your site publishes."),
                            Widgets.paragraph(fingerprint, "mono", "code")));
            Button cancel = sheet.cancelButton("Cancel");
            sheet.setButtons(sheet::close, Widgets.spacer(), cancel, Widgets.button("Trust and connect", () -> {
                answer.complete(true);
                sheet.close();
            }));
            sheet.onClosed(() -> answer.complete(false));
            sheet.focusFirst(cancel);
            shown.show(sheet);
        });
        return answer.join();
    }
}
