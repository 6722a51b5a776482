package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Gpu;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.Slider;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class DailyWorkWindowTest extends WindowTestBase {
    private void act(String action) {
        robot.interact(() -> workspace.ui.actions().run(action));
    }

    @Test
    void stragglersLeadToACampaignThatTheWindowCarriesOn() throws TimeoutException {
        open(Profile.DEMO);
        robot.clickOn("Maintenance");
        await(() -> text("#inventory").contains("h[11-13]"));
        robot.clickOn("570.172.08").clickOn("#maintain-stragglers");
        await(() -> text(".sheet").contains("Maintain h[11-13]"));
        robot.type(KeyCode.ESCAPE).interact(() -> workspace.state.select(List.of("a07")));
        act("maintain");
        type("#campaign-reason", "driver");
        await(() -> text("#plan").contains("At most 1 (chosen)"));
        runPlan();
        robot.clickOn("Campaigns");
        await(() -> text("#campaigns").contains("1 of 1 node done"));
    }

    @Test
    void aJobIsCancelledFromTheLedgerOrTheQueue() throws TimeoutException {
        open(Profile.DEMO);
        robot.clickOn("Usage");
        await(() -> text("#waste").contains("GPU-hours idle"));
        robot.clickOn("Jobs").clickOn("Queue").clickOn("deadline-run").clickOn("#action-job-cancel");
        await(() -> text("#plan").contains("Cannot be undone"));
        runPlan();
        await(() -> !text("#queue").contains("deadline-run"));
    }

    @Test
    void thePastIsMarkedAndReadOnly() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.select(List.of("h01")));
        act("rewind");
        robot.interact(
                () -> robot.lookup("#time-bar .slider").queryAs(Slider.class).setValue(0.5));
        await(() -> text("#time-bar").contains("Not recorded. sacct"));
        assertThat(read(() -> workspace.ui.actions().get("drain").isEnabled())).isFalse();
        assertThat(read(() -> workspace.state.nodes().get(0).count(Gpu.Use.FREE)))
                .isZero();
        robot.clickOn("Back to now");
        assertThat(read(() -> workspace.ui.actions().get("drain").isEnabled())).isTrue();
        act("timeline");
        await(() -> text("#timeline").contains("sacct, IDX unknown"));
    }

    @Test
    void thePictureOffersOnlyWhatStillFits() throws TimeoutException {
        open(Profile.DEMO);
        robot.interact(() -> workspace.state.select(List.of("h01")));
        act("mig");
        await(() -> text(".sheet").contains("+ 4g.40gb"));
        robot.clickOn("+ 4g.40gb");
        assertThat(robot.lookup("+ 7g.80gb").queryButton().isDisabled()).isTrue();
        assertThat(robot.lookup("+ 3g.40gb").queryButton().isDisabled()).isFalse();
        await(() -> text("#plan").contains("MIG off → 1 × 4g.40gb"));
    }
}
