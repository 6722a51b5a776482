package gresdeck.app.ui.common;

import javafx.scene.Node;

/** One entry of the side bar. */
public interface Screen {
    String title();

    Node view();

    /** Whether the inspector belongs beside it. */
    default boolean hasInspector() {
        return true;
    }
}
