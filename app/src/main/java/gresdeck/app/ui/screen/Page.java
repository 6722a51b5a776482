package gresdeck.app.ui.screen;

import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import javafx.scene.Node;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;

/** What fills the window's middle. It is built when it is first needed. */
public abstract class Page {
    public final PageId id;
    protected final ViewState state;
    protected final UiServices ui;
    private final StackPane view = new StackPane();
    private final HBox tools = Widgets.row(8);
    private Runnable focus = () -> {};

    protected Page(PageId id, ViewState state, UiServices ui) {
        this.id = id;
        this.state = state;
        this.ui = ui;
    }

    /** Each layer covers the one before it. {@code focus} gives the keyboard focus to the main control. */
    protected final void setContent(Runnable focus, Region... layers) {
        this.focus = focus;
        view.getChildren().setAll(layers);
    }

    /** Controls for the right end of the screen's row of tabs. */
    protected final void setTools(Node... controls) {
        tools.getChildren().setAll(controls);
    }

    public final Region tools() {
        return tools;
    }

    public final Region view() {
        return view;
    }

    public final void focus() {
        focus.run();
    }

    public final boolean isShowing() {
        return state.page.get() == id;
    }

    public final void show() {
        state.page.set(id);
    }
}
