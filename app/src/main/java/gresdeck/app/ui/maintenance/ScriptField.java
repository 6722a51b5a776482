package gresdeck.app.ui.maintenance;

import gresdeck.app.console.UserFiles;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.fact.Answer;
import gresdeck.model.text.BadInputException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.TextField;
import javafx.scene.layout.Region;
import javafx.stage.FileChooser;

/** Names a local script, and reads it in the background. */
final class ScriptField {
    final TextField path = Widgets.field("campaign-script", "A local file, such as ~/update-driver.sh");
    final Region view;

    /** An empty text where no file is named. */
    final ObjectProperty<Answer<String>> text = new SimpleObjectProperty<>(Answer.of(""));

    ScriptField(UiServices ui, String caption) {
        LatestTask reading = new LatestTask(ui.background());
        Button browse = Widgets.button(
                "Choose…",
                () -> Optional.ofNullable(
                                new FileChooser().showOpenDialog(ui.dialogs().window()))
                        .ifPresent(file -> path.setText(file.getPath())));
        path.setAccessibleText(caption);
        view = Widgets.captioned(caption, Widgets.row(8, Widgets.growing(path), browse));
        path.textProperty().subscribe((before, typed) -> {
            String name =
                    typed.strip().replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home")));
            text.set(Answer.unknown("Reading the script…"));
            reading.run(
                    () -> name.isEmpty() ? "" : UserFiles.readScript(Path.of(name)),
                    read -> text.set(Answer.of(read)),
                    message -> text.set(Answer.unknown(message)));
        });
    }

    String script() {
        return text.get()
                .value()
                .orElseThrow(() -> new BadInputException(text.get().whyUnknown()));
    }
}
