package gresdeck.app.ui.state;

import javafx.beans.value.ObservableValue;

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
}
