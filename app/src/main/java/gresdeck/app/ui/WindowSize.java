package gresdeck.app.ui;

import gresdeck.app.ui.state.Preferences;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javafx.animation.PauseTransition;
import javafx.geometry.Rectangle2D;
import javafx.stage.Screen;
import javafx.stage.Stage;
import javafx.util.Duration;

/** Restores the window's last size, limited to the size of the desktop. */
final class WindowSize {
    private static final Pattern SIZE = Pattern.compile("(\\d{3,5})x(\\d{3,5})");

    private final Rectangle2D desktop = Screen.getPrimary().getVisualBounds();
    private final Stage stage;
    private double width = Math.min(desktop.getWidth(), 1920);
    private double height = Math.min(desktop.getHeight(), 1080);

    WindowSize(Stage stage, Preferences preferences) {
        this.stage = stage;
        stage.setMinWidth(Math.min(desktop.getWidth(), 1100));
        stage.setMinHeight(Math.min(desktop.getHeight(), 640));
        preferences.keep("size", this::restore, this::describe);
        Consumer<String> maximize = text -> stage.setMaximized(text.equals("true"));
        preferences.keep("maximized", maximize, () -> Boolean.toString(stage.isMaximized()));
    }

    private void restore(String text) {
        Matcher size = SIZE.matcher(text);
        if (size.matches()) {
            width = Math.max(stage.getMinWidth(), Math.min(desktop.getWidth(), Integer.parseInt(size.group(1))));
            height = Math.max(stage.getMinHeight(), Math.min(desktop.getHeight(), Integer.parseInt(size.group(2))));
        }
    }

    private String describe() {
        if (stage.isShowing() && !stage.isMaximized() && stage.getWidth() >= stage.getMinWidth()) {
            width = stage.getWidth();
            height = stage.getHeight();
        }
        return (int) width + "x" + (int) height;
    }

    void show() {
        double wantedWidth = width;
        double wantedHeight = height;
        Runnable apply = () -> {
            stage.setWidth(wantedWidth);
            stage.setHeight(wantedHeight);
        };
        apply.run();
        stage.show();
        // Openbox shrinks a program's first window as it appears.
        PauseTransition settled = new PauseTransition(Duration.millis(400));
        settled.setOnFinished(event -> {
            if (!stage.isMaximized() && stage.getWidth() <= stage.getMinWidth()) {
                apply.run();
            }
        });
        settled.play();
    }
}
