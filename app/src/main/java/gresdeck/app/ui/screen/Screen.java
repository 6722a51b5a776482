package gresdeck.app.ui.screen;

import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.ViewState;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;

/** One entry of the side bar. */
public abstract class Screen {
    public final ScreenId id;
    protected final ViewState state;
    protected final UiServices ui;
    private final StackPane view = new StackPane();
    private Runnable focus = () -> {};

    protected Screen(ScreenId id, ViewState state, UiServices ui) {
        this.id = id;
        this.state = state;
        this.ui = ui;
    }

    /** Each layer covers the one before it. {@code focus} gives the keyboard focus to the main control. */
    protected final void setContent(Runnable focus, Region... layers) {
        this.focus = focus;
        view.getChildren().setAll(layers);
    }

    public final Region view() {
        return view;
    }

    public final void focus() {
        focus.run();
    }

    public final boolean isShowing() {
        return state.screen.get() == id;
    }

    public final void show() {
        state.screen.set(id);
    }
}
