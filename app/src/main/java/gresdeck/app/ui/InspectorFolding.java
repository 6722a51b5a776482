package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import javafx.application.Platform;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.scene.layout.Region;

/** The map keeps its side panel, so that a click moves no node. Other pages show it only while something is selected. */
final class InspectorFolding {
    private InspectorFolding() {}

    static void install(Region inspector, Region pages, ViewState state, UiServices ui) {
        BooleanProperty folded = new SimpleBooleanProperty();
        ui.preferences().keepSwitch("overview-folded", folded);
        ui.actions()
                .define(ActionId.INSPECTOR, "View", "Hide or show the overview beside the map")
                .key("I")
                .does(() -> folded.set(!folded.get()));
        Runnable update = () -> {
            // Nothing must move under a pointer that is pressed.
            if (!pages.isPressed()) {
                Widgets.show(
                        inspector,
                        state.page.get().hasInspector()
                                && state.hasCluster()
                                && ((state.page.get() == PageId.MAP && !folded.get())
                                        || !state.selection.get().equals(Selection.NONE)));
            }
        };
        follow(update, state.page, state.clusterProperty(), state.selection, folded);
        onChange(() -> Platform.runLater(update), pages.pressedProperty());
    }
}
