package gresdeck.app.ui.common;

import javafx.scene.layout.Region;

/** One entry of the side bar. */
public abstract class Screen {
    /** What stands beside it. */
    protected enum Side {
        INSPECTOR,
        NOTHING
    }

    protected final Workspace workspace;
    private final String title;
    private final Side side;

    protected Screen(Workspace workspace, String title, Side side) {
        this.workspace = workspace;
        this.title = title;
        this.side = side;
    }

    public abstract Region view();

    /** Gives the keys to the screen's main control. */
    public abstract void focus();

    public final String title() {
        return title;
    }

    public final boolean hasInspector() {
        return side == Side.INSPECTOR;
    }

    public final boolean isShowing() {
        return title.equals(workspace.screen.get());
    }
}
