package gresdeck.app.ui.common;

import atlantafx.base.theme.Styles;
import gresdeck.model.text.Words;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.event.ActionEvent;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** Messages in a corner of the window. Good news fades; what needs attention stays until it is dismissed. */
public final class Notices {
    private static final int MOST = 4;

    private final VBox stack = Widgets.styled(new VBox(), "notices");

    Notices() {
        stack.setPickOnBounds(false);
        stack.setMaxSize(400, Region.USE_PREF_SIZE);
        StackPane.setAlignment(stack, Pos.BOTTOM_RIGHT);
    }

    public Node view() {
        return stack;
    }

    public void say(String text, Button... buttons) {
        Node notice = add(text, "plain", buttons);
        PauseTransition fade = new PauseTransition(javafx.util.Duration.seconds(buttons.length == 0 ? 4 : 12));
        fade.setOnFinished(event -> stack.getChildren().remove(notice));
        fade.play();
    }

    public void announce(String text, Button... buttons) {
        add(text, "good", buttons);
    }

    public boolean isShowing(String text) {
        return stack.getChildren().stream().anyMatch(notice -> text.equals(notice.getUserData()));
    }

    public void withdraw(String text) {
        stack.getChildren().removeIf(notice -> text.equals(notice.getUserData()));
    }

    /** A plain repeat does not displace a notice that offers something. */
    public void warn(String text, Button... buttons) {
        if (buttons.length > 0 || !isShowing(text)) {
            add(text, "bad", buttons);
        }
    }

    public void clear() {
        stack.getChildren().clear();
    }

    private Node add(String text, String tone, Button... buttons) {
        withdraw(text);
        HBox notice = Widgets.styled(
                new HBox(Widgets.growing(Widgets.paragraph(Words.shortened(text, 500)))), "notice", tone);
        notice.setUserData(text);
        Button dismiss = Widgets.styled(new Button("✕"), Styles.FLAT);
        dismiss.setAccessibleText("Dismiss");
        for (Button button :
                Stream.concat(Stream.of(buttons), Stream.of(dismiss)).toList()) {
            button.getStyleClass().add(Styles.SMALL);
            button.setMinWidth(Region.USE_PREF_SIZE);
            button.addEventHandler(
                    ActionEvent.ACTION, event -> stack.getChildren().remove(notice));
            notice.getChildren().add(button);
        }
        if (stack.getChildren().size() == MOST) {
            stack.getChildren().remove(0);
        }
        stack.getChildren().add(notice);
        return notice;
    }
}
