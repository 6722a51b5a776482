package gresdeck.app.ui;

import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import javafx.geometry.Bounds;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.input.MouseButton;
import org.testfx.api.FxRobot;
import org.testfx.robot.Motion;
import org.testfx.service.query.PointQuery;
import org.testfx.service.query.impl.CallableBoundsPointQuery;
import org.testfx.util.NodeQueryUtils;
import org.testfx.util.WaitForAsyncUtils;

/**
 * Looks for its target again once the pointer has arrived. TestFX follows the node that it found first, but a refresh
 * replaces a pane's nodes and gives a table's cells to other rows.
 */
final class WindowRobot extends FxRobot {
    static final int PATIENCE_SECONDS = Integer.getInteger("window.patience", 90);

    @Override
    public FxRobot clickOn(String query, Motion motion, MouseButton... buttons) {
        return clickOn(target(query), motion, buttons);
    }

    @Override
    public FxRobot doubleClickOn(String query, Motion motion, MouseButton... buttons) {
        return doubleClickOn(target(query), motion, buttons);
    }

    private PointQuery target(String query) {
        return new CallableBoundsPointQuery(() -> {
                    AtomicReference<Optional<Bounds>> found = new AtomicReference<>();
                    try {
                        WaitForAsyncUtils.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS, () -> {
                            found.set(WaitForAsyncUtils.waitForAsyncFx(30_000, () -> shown(query)));
                            return found.get().isPresent();
                        });
                    } catch (TimeoutException e) {
                        throw new AssertionError("The window does not show " + query, e);
                    }
                    return found.get().orElseThrow();
                })
                .atPosition(Pos.CENTER);
    }

    private Optional<Bounds> shown(String query) {
        // What was just rebuilt has no skins and no positions yet.
        listWindows().forEach(window -> {
            Parent root = window.getScene().getRoot();
            root.applyCss();
            root.layout();
        });
        return lookup(query)
                .match(NodeQueryUtils.isVisible())
                .<Node>tryQuery()
                .map(node -> bounds(node).query());
    }
}
