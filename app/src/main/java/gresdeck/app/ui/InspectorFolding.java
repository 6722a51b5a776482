package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.layout.Region;

/** In a narrow window, the inspector shows only while something is selected, or while the admin has pinned it. */
final class InspectorFolding {
    private static final int WIDE_WINDOW = 1400;

    private InspectorFolding() {}

    static void install(Region inspector, Region window, Region screens, ViewState state, Actions actions) {
        BooleanProperty pinned = new SimpleBooleanProperty();
        actions.define("inspector", "View", "Pin or unpin the inspector")
                .key("I")
                .does(() -> pinned.set(!pinned.get()));
        Runnable update = () -> {
            // The map must not move under a pointer that is pressed.
            if (!screens.isPressed()) {
                Widgets.show(
                        inspector,
                        state.screen.get().hasInspector()
                                && state.hasCluster()
                                && (pinned.get()
                                        || window.getWidth() >= WIDE_WINDOW
                                        || !state.selection.get().equals(Selection.NONE)));
            }
        };
        follow(update, state.screen, state.clusterProperty(), state.selection, pinned, window.widthProperty());
        onChange(() -> Platform.runLater(update), screens.pressedProperty());
    }
}
