package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.ActionId;
import gresdeck.model.access.Profile;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import javafx.geometry.Point2D;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DoctorWindowTest extends WindowTestBase {
    private List<String> rulesOf(String node) {
        return workspace.health.doctor().about(node).stream()
                .map(found -> found.finding().rule())
                .toList();
    }

    @BeforeEach
    void openDemo() throws TimeoutException {
        open(Profile.DEMO);
        await(() -> workspace.health.doctor().report.get().isPresent());
    }

    @Test
    void aFindingLeadsFromTheInspectorToItsFixWhichClearsIt() {
        robot.clickOn(card("a05"));
        clickInInspector("Drained, and perhaps forgotten");
        await(() -> text("#finding").contains("firmware update"));
        robot.clickOn("#review-fix");
        runPlan();
        await(() -> rulesOf("a05").isEmpty());
    }

    @Test
    void aMutedFindingLeavesTheMapAndStaysMutedOnTheCommandLine() {
        robot.clickOn(card("h07")).push(KeyCode.CONTROL, KeyCode.DIGIT3);
        await(() -> text("#finding").contains("h07 has 7 free GPUs"));
        robot.clickOn("#mute");
        await(() -> rulesOf("h07").isEmpty());
        assertThat(gresdeck.run("doctor", "--json", "--demo", "--no-scan")
                        .json()
                        .at("/muted/0/rule")
                        .asString())
                .isEqualTo("stranded-by-memory");
        assertThat(gresdeck.run("doctor", "--json", "--demo", "--no-scan", "--unmute", "stranded-by-memory:h07")
                        .json()
                        .get("muted"))
                .isEmpty();
    }

    @Test
    void typesAreOrderedByDragAndPreviewed() {
        robot.interact(() -> workspace.ui.actions().run(ActionId.WEAKEST_FIRST));
        await(() -> text(".sheet").contains("With this order: "));
        Function<String, Point2D> row = type ->
                read(() -> robot.point(robot.from(robot.lookup("#type-order").<javafx.scene.Node>query())
                                .lookup(type)
                                .<javafx.scene.Node>query())
                        .query());
        robot.drag(row.apply("gv100")).dropTo(row.apply("h100"));
        await(() -> text(".sheet").contains("With this order: 2 × gv100"));
    }
}
