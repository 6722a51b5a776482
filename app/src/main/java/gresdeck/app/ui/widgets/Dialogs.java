package gresdeck.app.ui.widgets;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Function;
import javafx.application.Platform;
import javafx.scene.Node;
import javafx.scene.Scene;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.StackPane;
import javafx.stage.DirectoryChooser;
import javafx.stage.Stage;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;

/** Shows dialogs inside the window. They stack, because a password may be needed in the middle of a review. */
public final class Dialogs {
    private final StackPane layer = new StackPane();
    private final Deque<Sheet> open = new ArrayDeque<>();

    public Dialogs() {
        layer.setPickOnBounds(false);
        layer.sceneProperty()
                .flatMap(Scene::focusOwnerProperty)
                .subscribe((before, focused) -> keepFocusInside(focused));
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
        // A list consumes Escape and Enter before they reach the handler above.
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

    /** Empty if the admin cancels. */
    public Optional<Path> chooseFolder() {
        return Optional.ofNullable(keepingSize(new DirectoryChooser()::showDialog))
                .map(File::toPath);
    }

    /** Some window managers un-maximise the owner of a file dialog. */
    public <T extends @Nullable Object> T keepingSize(Function<Window, T> fileDialog) {
        Stage stage = (Stage) window();
        boolean wasMaximized = stage.isMaximized();
        T chosen = fileDialog.apply(stage);
        if (wasMaximized) {
            Platform.runLater(() -> {
                stage.setMaximized(false);
                stage.setMaximized(true);
            });
        }
        return chosen;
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
