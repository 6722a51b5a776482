package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Gpu;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class RepairWindowTest extends WindowTestBase {
    @Test
    void aFindingLeadsThroughTheRepairToAVerifiedReturn() throws TimeoutException {
        gresdeck.run("drain", "cloud02", "--reason", "noisy", "--yes", "--demo").succeeded();
        open(Profile.DEMO);
        robot.clickOn(card("cloud02"));
        await(() -> text("#inspector").contains("Xids since the boot"));
        clickInInspector("A faulty GPU");
        await(() -> text("#finding").contains("Xid 48"));
        robot.clickOn("#repair-finding");
        runPlan();
        await(() -> workspace
                .state
                .cluster()
                .flatMap(cluster -> cluster.node("cloud02"))
                .filter(node -> node.count(Gpu.Use.FREE) == 4)
                .isPresent());
        assertThat(gresdeck.run("card", "cloud02:3", "--demo").succeeded().out())
                .contains("double-bit ECC", "on cloud02: reset GPU-");
    }
}
