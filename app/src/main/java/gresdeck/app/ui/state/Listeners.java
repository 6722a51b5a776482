package gresdeck.app.ui.state;

import javafx.application.Platform;
import javafx.beans.value.ObservableValue;
import javafx.scene.Parent;

/** Runs an action when any of several values changes. */
public final class Listeners {
    private Listeners() {}

    public static void onChange(Runnable action, ObservableValue<?>... values) {
        for (ObservableValue<?> value : values) {
            value.addListener((property, before, after) -> action.run());
        }
    }

    /** Like {@link #onChange}, and also runs the action now. */
    public static void follow(Runnable action, ObservableValue<?>... values) {
        onChange(action, values);
        action.run();
    }

    /** Wraps the rebuild of a pane so that it costs no click: a control that is replaced under the pressed button never fires. */
    public static Runnable betweenClicks(Parent pane, Runnable rebuild) {
        return new Runnable() {
            private boolean postponed;

            {
                // Later, since the pane stops being pressed before its control gets the release.
                onChange(() -> Platform.runLater(this::catchUp), pane.pressedProperty());
            }

            private void catchUp() {
                if (postponed) {
                    run();
                }
            }

            @Override
            public void run() {
                postponed = pane.isPressed();
                if (postponed) {
                    return;
                }
                rebuild.run();
                // Until the next frame the new controls have no positions, and a click would miss them.
                if (pane.isHover()) {
                    pane.applyCss();
                    pane.layout();
                }
            }
        };
    }
}
