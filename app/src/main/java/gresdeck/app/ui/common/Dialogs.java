package gresdeck.app.ui.common;

import java.util.ArrayDeque;
import java.util.Deque;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.StackPane;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;

/** Dialogs inside the window, stacked, since a password may be asked for in the middle of a review. */
public final class Dialogs {
    private final StackPane layer = new StackPane();
    private final Deque<Sheet> open = new ArrayDeque<>();

    public Dialogs() {
        layer.setPickOnBounds(false);
        layer.sceneProperty().addListener((property, before, scene) -> {
            if (scene != null) {
                scene.focusOwnerProperty().addListener((owner, old, focused) -> keepFocusInside(focused));
            }
        });
    }

    public Node layer() {
        return layer;
    }

    public Window window() {
        return layer.getScene().getWindow();
    }

    public boolean isShowing() {
        return !open.isEmpty();
    }

    public void show(Sheet sheet) {
        Node focusedBefore = layer.getScene().getFocusOwner();
        StackPane scrim = Widgets.styled(new StackPane(sheet.view()), "scrim");
        scrim.addEventHandler(KeyEvent.KEY_PRESSED, sheet::handle);
        scrim.addEventFilter(KeyEvent.KEY_PRESSED, sheet::page);
        // A list would keep Escape and Enter to itself.
        scrim.addEventFilter(KeyEvent.KEY_PRESSED, key -> {
            if (key.getTarget() instanceof ListView<?>) {
                sheet.handle(key);
            }
        });
        sheet.onClosed(() -> {
            open.remove(sheet);
            layer.getChildren().remove(scrim);
            if (focusedBefore != null) {
                focusedBefore.requestFocus();
            }
        });
        open.push(sheet);
        layer.getChildren().add(scrim);
        scrim.applyCss();
        sheet.focus();
    }

    private void keepFocusInside(@Nullable Node focused) {
        Sheet top = open.peek();
        Node ancestor = focused;
        while (top != null && ancestor != null && ancestor != top.view()) {
            ancestor = ancestor.getParent();
        }
        if (top != null && ancestor == null) {
            Platform.runLater(() -> {
                if (open.peek() == top) {
                    top.focus();
                }
            });
        }
    }
}
