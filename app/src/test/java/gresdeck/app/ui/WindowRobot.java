package gresdeck.app.ui;

import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.event.EventHandler;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import org.testfx.api.FxRobot;
import org.testfx.robot.Motion;
import org.testfx.service.query.NodeQuery;
import org.testfx.service.query.PointQuery;
import org.testfx.service.query.impl.CallableBoundsPointQuery;
import org.testfx.util.NodeQueryUtils;
import org.testfx.util.WaitForAsyncUtils;

/**
 * Clicks on what it was told to, though a refresh may replace a pane's nodes or give a table's cells to other rows at any
 * time. It looks for its target again once the pointer has arrived, and repeats a click that has missed all the same.
 */
final class WindowRobot extends FxRobot {
    static final int PATIENCE_SECONDS = Integer.getInteger("window.patience", 90);
    private static final int TRIES = 5;
    private static final int DOUBLE_CLICK_MILLIS = 600;

    /** The query is looked up each time. Use it on the JavaFX thread. */
    private record Target(String name, Supplier<NodeQuery> query) {
        Optional<Node> node() {
            return query.get().match(NodeQueryUtils.isVisible()).tryQuery();
        }

        boolean isHitBy(MouseEvent press, Scene scene) {
            return node().filter(node -> Stream.iterate(
                                            press.getPickResult().getIntersectedNode(),
                                            Objects::nonNull,
                                            Node::getParent)
                                    .anyMatch(node::equals)
                            || (!scene.getRoot().isNeedsLayout()
                                    && node.localToScene(node.getBoundsInLocal())
                                            .contains(press.getSceneX(), press.getSceneY())))
                    .isPresent();
        }
    }

    @Override
    public FxRobot clickOn(String query, Motion motion, MouseButton... buttons) {
        Target target = anywhere(query);
        return aim(target, () -> clickOn(centreOf(target), motion, buttons));
    }

    @Override
    public FxRobot doubleClickOn(String query, Motion motion, MouseButton... buttons) {
        Target target = anywhere(query);
        return aim(target, () -> doubleClickOn(centreOf(target), motion, buttons));
    }

    @Override
    public FxRobot moveTo(String query, Motion motion) {
        return moveTo(centreOf(anywhere(query)), motion);
    }

    @Override
    public FxRobot drag(String query, MouseButton... buttons) {
        return drag(centreOf(anywhere(query)), buttons);
    }

    private Target anywhere(String query) {
        return new Target(query, () -> lookup(query));
    }

    void clickInside(String pane, String query) {
        Target target = new Target(query + " in " + pane, () -> lookup(pane).lookup(query));
        aim(target, () -> clickOn(centreOf(target)));
    }

    private FxRobot aim(Target target, Runnable click) {
        for (int tries = 1; tries < TRIES; tries++) {
            if (hits(target, click)) {
                return this;
            }
            sleep(DOUBLE_CLICK_MILLIS);
        }
        click.run();
        return this;
    }

    /** The window does not get a click that misses. */
    private boolean hits(Target target, Runnable click) {
        Scene scene = await(target, () -> target.node().map(Node::getScene));
        AtomicBoolean isFirstPress = new AtomicBoolean(true);
        AtomicBoolean missed = new AtomicBoolean();
        EventHandler<MouseEvent> guard = event -> {
            if (event.getEventType().equals(MouseEvent.MOUSE_PRESSED) && isFirstPress.getAndSet(false)) {
                missed.set(!target.isHitBy(event, scene));
            }
            if (missed.get() && event.getButton() != MouseButton.NONE) {
                event.consume();
            }
        };
        interactNoWait(() -> scene.addEventFilter(MouseEvent.ANY, guard));
        click.run();
        interactNoWait(() -> scene.removeEventFilter(MouseEvent.ANY, guard));
        return !missed.get();
    }

    private PointQuery centreOf(Target target) {
        return new CallableBoundsPointQuery(() -> await(
                        target, () -> target.node().map(node -> bounds(node).query())))
                .atPosition(Pos.CENTER);
    }

    private <T> T await(Target target, Callable<Optional<T>> value) {
        AtomicReference<Optional<T>> found = new AtomicReference<>();
        try {
            WaitForAsyncUtils.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS, () -> {
                found.set(WaitForAsyncUtils.waitForAsyncFx(30_000, () -> {
                    layOut();
                    return value.call();
                }));
                return found.get().isPresent();
            });
        } catch (TimeoutException e) {
            throw new AssertionError("The window does not show " + target.name(), e);
        }
        return found.get().orElseThrow();
    }

    /** What was just rebuilt has no skins and no positions yet. */
    private void layOut() {
        listWindows().forEach(window -> {
            Parent root = window.getScene().getRoot();
            root.applyCss();
            root.layout();
        });
    }
}
