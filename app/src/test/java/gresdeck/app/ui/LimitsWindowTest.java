package gresdeck.app.ui;

import gresdeck.app.testing.Checkout;
import gresdeck.model.access.Profile;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.Label;
import org.junit.jupiter.api.Test;

class LimitsWindowTest extends WindowTestBase {
    @Test
    void theScheduleDrawsPlannedJobsAndTheQueueMarksThoseThatNeverStart() throws TimeoutException {
        open(Profile.files(List.of(Checkout.testdata("production-24.11"))));
        robot.clickOn("Jobs").clickOn("Schedule");
        await(() -> text("#schedule-summary").equals("17 planned · 5 never starting · 2 with an unknown start"));
        await(() -> robot.lookup("#schedule .list-cell").queryAll().stream()
                .anyMatch(row ->
                        String.valueOf(row.getAccessibleText()).matches("h05\\. .*Job 37 \\(bob\\) would run from.*")));
        robot.clickOn("Queue");
        await(() -> !robot.lookup("never").queryAll().isEmpty());

        robot.clickOn("What if").clickOn("#what-if-more").write("h05:3");
        await(() -> text("#answers").contains("waiting jobs would start earlier, and none later"));
    }

    @Test
    void aLimitLeadsToWhyItsJobWaits() throws TimeoutException {
        open(Profile.files(List.of(Checkout.testdata("production-24.11"))));
        robot.clickOn("Jobs").clickOn("Limits");
        await(() -> text("#limits").contains("18 (alice)"));
        robot.clickOn("18 (alice)");
        await(() -> text(".pane-foot").contains("QOS normal allows each user 24 h100 GPUs"));
        robot.clickOn("job 18 (alice)");
        await(() -> robot.lookup(".callout").queryAllAs(Label.class).stream()
                .anyMatch(label -> label.getText().contains("QOS normal allows each user 24 h100 GPUs")));
    }
}
