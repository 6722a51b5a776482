package gresdeck.app.ui;

import gresdeck.app.ui.common.Choices;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javafx.animation.PauseTransition;
import javafx.geometry.Rectangle2D;
import javafx.stage.Stage;

/** Gives the window the size that it last had, as far as the desktop allows. */
final class WindowSize {
    private static final Pattern SIZE = Pattern.compile("(\\d{3,5})x(\\d{3,5})");

    private final Rectangle2D desktop = javafx.stage.Screen.getPrimary().getVisualBounds();
    private final Stage stage;
    private double width = Math.min(desktop.getWidth(), 1920);
    private double height = Math.min(desktop.getHeight(), 1080);

    WindowSize(Stage stage, Choices choices) {
        this.stage = stage;
        stage.setMinWidth(Math.min(desktop.getWidth(), 1100));
        stage.setMinHeight(Math.min(desktop.getHeight(), 640));
        choices.keep("size", this::restore, this::describe);
        choices.keep(
                "maximized",
                text -> stage.setMaximized(text.equals("true")),
                () -> Boolean.toString(stage.isMaximized()));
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
        PauseTransition settled = new PauseTransition(javafx.util.Duration.millis(400));
        settled.setOnFinished(event -> {
            if (!stage.isMaximized() && stage.getWidth() <= stage.getMinWidth()) {
                apply.run();
            }
        });
        settled.play();
    }
}
