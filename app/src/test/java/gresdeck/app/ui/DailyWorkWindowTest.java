package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Gpu;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.Slider;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class DailyWorkWindowTest extends WindowTestBase {
    private void act(ActionId action) {
        robot.interact(() -> workspace.ui.actions().run(action));
    }

    @Test
    void stragglersLeadToACampaignThatTheWindowCarriesOn() throws TimeoutException {
        open(Profile.DEMO);
        robot.clickOn("Maintenance").clickOn("Versions");
        await(() -> text("#inventory").contains("h[11-13]"));
        robot.clickOn("570.172.08").clickOn("#maintain-stragglers");
        await(() -> text(".sheet").contains("Maintain h[11-13]"));
        robot.type(KeyCode.ESCAPE).interact(() -> workspace.state.select(List.of("a07")));
        act(ActionId.MAINTAIN);
        type("#campaign-reason", "driver");
        await(() -> text("#plan").contains("At most 1 (chosen)"));
        runPlan();
        robot.clickOn("Campaigns");
        await(() -> text("#campaigns").contains("1 of 1 node done"));
    }

    @Test
    void aJobIsCancelledFromTheQueue() throws TimeoutException {
        open(Profile.DEMO);
        robot.clickOn("Jobs");
        // Not by a click, since the demo's queue moves.
        robot.interact(() ->
                workspace.state.selection.set(Selection.ofJob(workspace.state.cluster().orElseThrow().jobs().stream()
                        .filter(job -> job.name().equals("deadline-run"))
                        .findFirst()
                        .orElseThrow())));
        robot.clickOn("#action-job-cancel");
        await(() -> text("#plan").contains("Cannot be undone"));
        runPlan();
        await(() -> !text("#queue").contains("deadline-run"));
    }

    @Test
    void aLimitIsRaisedFromTheOverview() throws TimeoutException {
        open(Profile.DEMO);
        clickInInspector("Edit…");
        type("#limit-value", "20");
        await(() -> text("#plan").contains("14 → 20"));
        runPlan();
        go(PageId.LIMITS);
        await(() -> text("#limits").contains("of 20 GPUs"));
    }

    @Test
    void usageShowsHoursWaitsAndOutages() throws TimeoutException {
        open(Profile.DEMO);
        robot.clickOn("Usage");
        await(() -> text("#usage").contains("% of capacity"));
        robot.clickOn("Waits");
        await(() -> text("#usage").contains("measured, not a forecast"));
        robot.clickOn("Outages");
        await(() -> text("#usage").contains("firmware update"));
    }

    @Test
    void thePastIsMarkedAndReadOnly() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.select(List.of("h01")));
        act(ActionId.REWIND);
        robot.interact(
                () -> robot.lookup("#time-bar .slider").queryAs(Slider.class).setValue(0.5));
        await(() -> text("#time-bar").contains("Not recorded. sacct"));
        assertThat(read(() -> workspace.ui.actions().get(ActionId.DRAIN).isEnabled()))
                .isFalse();
        assertThat(read(() -> workspace.state.nodes().get(0).count(Gpu.Use.FREE)))
                .isZero();
        robot.clickOn("Back to now");
        assertThat(read(() -> workspace.ui.actions().get(ActionId.DRAIN).isEnabled()))
                .isTrue();
        act(ActionId.TIMELINE);
        await(() -> text("#timeline").contains("sacct, IDX unknown"));
    }

    @Test
    void thePictureOffersOnlyWhatStillFits() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.select(List.of("h01")));
        act(ActionId.MIG);
        await(() -> text(".sheet").contains("+ 4g.40gb"));
        robot.clickOn("+ 4g.40gb");
        assertThat(robot.lookup("+ 7g.80gb").queryButton().isDisabled()).isTrue();
        assertThat(robot.lookup("+ 3g.40gb").queryButton().isDisabled()).isFalse();
        await(() -> text("#plan").contains("MIG off → 1 × 4g.40gb"));
    }
}
