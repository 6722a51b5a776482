package gresdeck.app.ui.connect;

import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Prompter;
import gresdeck.model.text.Words;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** Asks in a dialog for passphrases, one-time codes and trust in host keys. The calling thread waits. */
public final class WindowPrompter implements Prompter {
    private final Supplier<Dialogs> dialogs;

    /** The supplier blocks until the window exists, because a login may start before that. */
    public WindowPrompter(Supplier<Dialogs> dialogs) {
        this.dialogs = dialogs;
    }

    @Override
    public Optional<String> ask(String question, boolean secret) {
        return await(answer -> {
            TextField field = secret ? new PasswordField() : new TextField();
            field.setId("answer");
            field.setAccessibleText(question);
            Label note = Widgets.paragraph("Your answer is never saved.", "muted", "fine");
            Sheet sheet = new Sheet("Authentication", 480, new VBox(Widgets.paragraph(question), field, note));
            sheet.setButtons("Cancel", Widgets.button("Continue", () -> answer.accept(field.getText())));
            sheet.focusFirst(field);
            return sheet;
        });
    }

    @Override
    public boolean trustHostKey(String host, String keyType, String fingerprint) {
        Optional<Boolean> trusted = await(answer -> {
            Label advice = Widgets.paragraph("This host is not in your known_hosts. Compare the fingerprint of its "
                    + keyType + " key with the one that your site publishes.");
            VBox body = new VBox(advice, Widgets.paragraph(fingerprint, "mono", "code"));
            Sheet sheet = new Sheet("Trust " + Words.printable(host) + "?", 540, body);
            Button cancel = sheet.cancelButton("Cancel");
            sheet.setButtons(
                    sheet::close,
                    Widgets.spacer(),
                    cancel,
                    Widgets.button("Trust and connect", () -> answer.accept(true)));
            sheet.focusFirst(cancel);
            return sheet;
        });
        return trusted.isPresent();
    }

    /** Shows the dialog until it gives an answer. Empty if it is closed without one. */
    private <T> Optional<T> await(Function<Consumer<T>, Sheet> dialog) {
        Dialogs shown = dialogs.get();
        CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
        Platform.runLater(() -> {
            Sheet sheet = dialog.apply(value -> answer.complete(Optional.of(value)));
            sheet.onClosed(() -> answer.complete(Optional.empty()));
            var unused = answer.thenRun(sheet::close);
            shown.show(sheet);
        });
        return answer.join();
    }
}
