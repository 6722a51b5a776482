package gresdeck.app.ui.widgets;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.state.Listeners;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.AccessibleRole;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextArea;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** One dialog: a title, a body that scrolls if needed, and buttons with Cancel before the action. */
public final class Sheet {
    private final Label title = Widgets.label("", "sheet-title");
    private final HBox buttons = Widgets.styled(new HBox(), "sheet-buttons");
    private final VBox view = Widgets.styled(new VBox(), "sheet");
    private final List<Runnable> whenClosed = new ArrayList<>();
    private final ScrollPane scroll;
    private Runnable onEscape = this::close;
    private @Nullable Button primary;
    private @Nullable Node firstFocus;
    private boolean closed;

    public Sheet(String heading, double width, Node body) {
        title.setText(heading);
        scroll = Widgets.scrolling(body);
        scroll.setMinHeight(0);
        // A scroll pane ignores the width when it measures its content, so it would miss wrapped lines.
        Runnable fit = () -> scroll.setPrefViewportHeight(body.getLayoutBounds().getHeight() + 1);
        Listeners.onChange(() -> Platform.runLater(fit), body.layoutBoundsProperty());
        body.getStyleClass().add("sheet-body");
        view.getChildren().addAll(title, scroll, buttons);
        view.setMaxSize(width, Region.USE_PREF_SIZE);
        view.setMinHeight(0);
        view.setAccessibleRole(AccessibleRole.DIALOG);
        view.accessibleTextProperty().bind(title.textProperty());
    }

    public void setTitle(String text) {
        title.setText(text);
    }

    /** Enter presses the last button, and Escape runs the given action. */
    public void setButtons(Runnable escape, Node... nodes) {
        onEscape = escape;
        buttons.getChildren().setAll(nodes);
        primary = nodes.length > 0 && nodes[nodes.length - 1] instanceof Button last ? last : null;
        if (primary != null && !primary.getStyleClass().contains(Styles.ACCENT)) {
            primary.getStyleClass().add(Styles.ACCENT);
        }
    }

    /** Sets a button that closes the dialog, followed by the actions. */
    public void setButtons(String cancelText, Node... actions) {
        setButtons(
                this::close,
                Stream.concat(Stream.of(Widgets.spacer(), cancelButton(cancelText)), Stream.of(actions))
                        .toArray(Node[]::new));
    }

    /** Adds secondary controls at the left end. Call it after the buttons are set. */
    public void addLeft(Node... nodes) {
        buttons.getChildren().addAll(0, List.of(nodes));
    }

    /** A button that closes the dialog and then runs the action. */
    public Button closingButton(String text, Runnable action) {
        return Widgets.button(text, () -> {
            close();
            action.run();
        });
    }

    public Button cancelButton(String text) {
        return Widgets.button(text, () -> onEscape.run());
    }

    public void focusFirst(Node node) {
        firstFocus = node;
    }

    public void onClosed(Runnable action) {
        whenClosed.add(action);
    }

    public void close() {
        if (!closed) {
            closed = true;
            whenClosed.forEach(Runnable::run);
        }
    }

    Region view() {
        return view;
    }

    void focus() {
        (firstFocus != null && !firstFocus.isDisabled() ? firstFocus : view).requestFocus();
    }

    /** Page Up and Page Down scroll the body, unless the focused control scrolls itself. */
    void page(KeyEvent key) {
        int direction = key.getCode() == KeyCode.PAGE_DOWN ? 1 : key.getCode() == KeyCode.PAGE_UP ? -1 : 0;
        double shown = scroll.getViewportBounds().getHeight();
        double hidden = scroll.getContent().getLayoutBounds().getHeight() - shown;
        if (direction != 0
                && hidden > 0
                && !(key.getTarget() instanceof TextArea || key.getTarget() instanceof ListView<?>)) {
            scroll.setVvalue(Math.max(0, Math.min(1, scroll.getVvalue() + direction * 0.9 * shown / hidden)));
            key.consume();
        }
    }

    void handle(KeyEvent key) {
        if (key.getCode() == KeyCode.ESCAPE) {
            onEscape.run();
            key.consume();
        } else if (key.getCode() == KeyCode.ENTER && primary != null && !(key.getTarget() instanceof Button)) {
            primary.fire();
            key.consume();
        }
    }
}
