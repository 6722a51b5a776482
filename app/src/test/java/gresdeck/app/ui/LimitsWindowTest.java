package gresdeck.app.ui;

import gresdeck.app.testing.Checkout;
import gresdeck.model.access.Profile;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javafx.scene.control.Label;
import org.junit.jupiter.api.Test;

class LimitsWindowTest extends WindowTestBase {
    @Test
    void aLimitLeadsToWhyItsJobWaits() throws TimeoutException {
        open(Profile.files(List.of(Checkout.testdata("production-24.11"))));
        robot.clickOn("Jobs").clickOn("Limits");
        await(() -> text(".limit-details").contains("QOS normal allows each user 24 h100 GPUs"));
        robot.clickOn("job 18 (alice)");
        await(() -> robot.lookup(".callout").queryAllAs(Label.class).stream()
                .anyMatch(label -> label.getText().contains("enough is free by")));
    }
}
