package gresdeck.app.ui;

import static java.util.stream.Collectors.joining;

import gresdeck.app.console.AppServices;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.app.ui.connect.WindowPrompter;
import gresdeck.app.ui.map.MapProbe;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.model.access.Profile;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Labeled;
import javafx.scene.control.TableRow;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import javafx.scene.text.Text;
import javafx.stage.Stage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.testfx.api.FxToolkit;
import org.testfx.util.WaitForAsyncUtils;

/** Opens the real window and drives it with a robot. */
abstract class WindowTestBase extends WithGresdeck {
    final WindowRobot robot = new WindowRobot();
    MainWindow window;
    Workspace workspace;

    void open(Profile profile) throws TimeoutException {
        show(profile);
        await(() -> workspace.state.cluster().isPresent());
    }

    /** Does not wait for a reading. */
    void show(Profile profile) throws TimeoutException {
        FxToolkit.registerPrimaryStage();
        robot.interact(() -> {
            Dialogs dialogs = new Dialogs();
            AppServices services = new AppServices(gresdeck.environment, new WindowPrompter(() -> dialogs));
            window = new MainWindow(new Stage(), services, dialogs, services.choices());
            workspace = window.workspace;
            window.show(profile, () -> workspace.services.open(profile));
        });
    }

    @AfterEach
    void closeWindow() {
        if (window != null) {
            try {
                robot.release(new KeyCode[0]).release(new MouseButton[0]);
            } finally {
                // A window that stayed open would catch the clicks of the tests that follow.
                Platform.runLater(window::close);
            }
            WaitForAsyncUtils.waitForFxEvents();
        }
    }

    <T> T read(Callable<T> value) {
        return WaitForAsyncUtils.waitForAsyncFx(30_000, () -> {
            // A background reading may just have rebuilt a pane, whose controls have no skins until the next frame.
            robot.listWindows().forEach(shown -> shown.getScene().getRoot().applyCss());
            return value.call();
        });
    }

    void await(Callable<Boolean> condition) {
        try {
            WaitForAsyncUtils.waitFor(WindowRobot.PATIENCE_SECONDS, TimeUnit.SECONDS, () -> read(condition));
        } catch (TimeoutException e) {
            Assertions.fail("The window did not get there. It shows:\n" + read(() -> text(".root")));
        }
        WaitForAsyncUtils.waitForFxEvents();
    }

    /** All visible text below the matching nodes. Call it on the JavaFX thread. */
    String text(String query) {
        return robot.lookup(query).queryAll().stream()
                .flatMap(WindowTestBase::texts)
                .collect(joining("\n"));
    }

    private static Stream<String> texts(Node node) {
        if (!node.isVisible()) {
            return Stream.empty();
        }
        if (node instanceof Labeled label && label.getGraphic() == null && !(node instanceof TableRow<?>)) {
            return Stream.ofNullable(label.getText());
        }
        return node instanceof Text text
                ? Stream.of(text.getText())
                : node instanceof Parent parent
                        ? parent.getChildrenUnmodifiable().stream().flatMap(WindowTestBase::texts)
                        : Stream.empty();
    }

    /** A point on the name of a node's card. */
    Point2D card(String node) {
        return read(() -> MapProbe.cardName(robot.lookup("#map").query(), node));
    }

    void clickInInspector(String label) {
        robot.clickInside("#inspector", label);
    }

    void go(PageId page) {
        robot.interact(() -> workspace.state.page.set(page));
    }

    void runPlan() {
        await(() -> robot.lookup("#run-plan")
                .tryQuery()
                .filter(button -> !button.isDisabled())
                .isPresent());
        robot.clickOn("#run-plan");
        await(() -> !workspace.ui.dialogs().isShowing());
    }

    void type(String field, String text) {
        await(() -> robot.lookup(field).tryQuery().isPresent());
        robot.interact(() -> robot.lookup(field).queryTextInputControl().setText(text));
    }
}
