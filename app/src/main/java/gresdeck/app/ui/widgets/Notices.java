package gresdeck.app.ui.widgets;

import atlantafx.base.theme.Styles;
import gresdeck.model.text.Words;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.event.ActionEvent;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.util.Duration;
import org.jspecify.annotations.Nullable;

/** Messages in a corner of the window. An informational one fades; the others stay until they are dismissed. */
public final class Notices {
    private static final int MAX_NOTICES = 4;

    private final VBox stack = Widgets.styled(new VBox(), "notices");

    public Notices() {
        stack.setPickOnBounds(false);
        stack.setMaxSize(400, Region.USE_PREF_SIZE);
        StackPane.setAlignment(stack, Pos.BOTTOM_RIGHT);
    }

    public Node view() {
        return stack;
    }

    /** Shows a message that fades. */
    public void say(String text, Button... buttons) {
        Node notice = add(text, "plain", buttons);
        PauseTransition fade = new PauseTransition(Duration.seconds(buttons.length == 0 ? 4 : 12));
        fade.setOnFinished(event -> dismiss(notice));
        fade.play();
    }

    /** Shows good news that stays. The result can be passed to {@link #isShowing} and {@link #dismiss}. */
    public Node announce(String text, Button... buttons) {
        return add(text, "good", buttons);
    }

    public boolean isShowing(@Nullable Node notice) {
        return stack.getChildren().contains(notice);
    }

    public void dismiss(@Nullable Node notice) {
        stack.getChildren().remove(notice);
    }

    /** A repeat without buttons is dropped, so that it does not replace a notice that has some. */
    public void warn(String text, Button... buttons) {
        if (buttons.length > 0 || withText(text) == null) {
            add(text, "bad", buttons);
        }
    }

    public void clear() {
        stack.getChildren().clear();
    }

    private @Nullable Node withText(String text) {
        return stack.getChildren().stream()
                .filter(notice -> text.equals(notice.getUserData()))
                .findFirst()
                .orElse(null);
    }

    private Node add(String text, String tone, Button... buttons) {
        dismiss(withText(text));
        Label message = Widgets.growing(Widgets.paragraph(Words.shortened(text, 500)));
        HBox notice = Widgets.styled(new HBox(message), "notice", tone);
        notice.setUserData(text);
        Button dismiss = Widgets.styled(new Button("✕"), Styles.FLAT);
        dismiss.setAccessibleText("Dismiss");
        for (Button button :
                Stream.concat(Stream.of(buttons), Stream.of(dismiss)).toList()) {
            button.getStyleClass().add(Styles.SMALL);
            button.setMinWidth(Region.USE_PREF_SIZE);
            button.addEventHandler(ActionEvent.ACTION, event -> dismiss(notice));
            notice.getChildren().add(button);
        }
        if (stack.getChildren().size() == MAX_NOTICES) {
            stack.getChildren().remove(0);
        }
        stack.getChildren().add(notice);
        return notice;
    }
}
