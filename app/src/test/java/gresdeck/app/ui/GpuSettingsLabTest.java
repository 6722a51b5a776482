package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.ui.map.MapProbe;
import java.util.concurrent.TimeoutException;

class GpuSettingsLabTest extends WindowTestBase {
    @OnBothSlurms
    void settingAnIdxChangesItsCardAndNoOtherAndUndoRestoresIt(String version) throws TimeoutException {
        Lab lab = Lab.shared(version);
        lab.resetGpus();
        open(lab.profile());
        robot.clickOn(read(() -> MapProbe.cell(robot.lookup("#map").query(), "gpu02", 0)));
        await(() -> text("#inspector").contains("nvidia-smi index\n2"));
        robot.clickOn("Maintenance").clickOn("Compute mode…").clickOn("Exclusive Process");
        runPlan();
        assertThat(lab.on("gpu02", "nvidia-smi", "--query-gpu=compute_mode", "--format=csv,noheader")
                        .lines())
                .containsExactly("Default", "Default", "Exclusive_Process", "Default");
        await(() -> text("#gpu-table").contains("Exclusive Process"));

        robot.clickOn("Journal").clickOn("#journal-undo");
        runPlan();
        assertThat(lab.modes("gpu02")).isEqualTo("DDDD");

        robot.clickOn("Maintenance").clickOn("#more-gpu-actions").clickOn("Start MPS…");
        type("#mps-threads", "35");
        await(() -> text("#plan").contains("35 %"));
        runPlan();
        assertThat(lab.daemons("gpu02")).singleElement().asString().contains("35.0");
        lab.resetGpus();
        robot.clickOn("#reading-status");
        await(() -> text("#gpu-table").contains("off ≠ 35 %"));
        robot.clickOn("Restore saved…");
        runPlan();
        assertThat(lab.daemons("gpu02")).hasSize(1);
        lab.resetGpus();
    }
}
