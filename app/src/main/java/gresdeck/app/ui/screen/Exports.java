package gresdeck.app.ui.screen;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.app.console.UserFiles;
import gresdeck.app.ui.tasks.Background;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Notices;
import java.io.File;
import java.util.Map;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.stage.FileChooser;

/** Sends text to the clipboard or to a file, and confirms it with a notice. */
public final class Exports {
    private final Background background;
    private final Dialogs dialogs;
    private final Notices notices;

    public Exports(Background background, Dialogs dialogs, Notices notices) {
        this.background = background;
        this.dialogs = dialogs;
        this.notices = notices;
    }

    public void copy(String text, String what) {
        Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
        notices.say("Copied " + what + ".");
    }

    public void saveAs(String suggestedName, String text) {
        saveAs(suggestedName, text.getBytes(UTF_8));
    }

    public void saveAs(String suggestedName, byte[] content) {
        FileChooser chooser = new FileChooser();
        chooser.setInitialFileName(suggestedName);
        File file = dialogs.keepingSize(chooser::showSaveDialog);
        if (file != null) {
            background.perform(
                    () -> UserFiles.export(file.toPath(), content), () -> notices.say("Saved " + file + "."));
        }
    }
}
