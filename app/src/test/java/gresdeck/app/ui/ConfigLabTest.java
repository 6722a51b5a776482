package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.model.access.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class ConfigLabTest extends WindowTestBase {
    private void openOn(Profile profile, String node) throws TimeoutException {
        open(profile);
        robot.clickOn(card(node)).clickOn("Configuration");
        await(() -> text(".pane-body").contains("/dev/nvidia0"));
    }

    private void stageType(String type) {
        type("#rename-to", type);
        robot.clickOn("#rename");
        await(() -> text("#changes").contains("a100 to " + type));
        robot.clickOn("#apply-edits");
    }

    @OnBothSlurms
    void aFeatureSurvivesAReconfigureUnlessARenameLiesInTheFiles(String version) throws TimeoutException {
        try (Lab lab = Lab.start(version)) {
            String job = lab.runJob("alice", "--gres=gpu:a100:1", "-w", "gpu01");
            openOn(lab.profile(), "gpu02");
            robot.clickOn("#feature").write("nvlink").push(KeyCode.ENTER);
            await(() -> text("#changes").contains("Add the feature nvlink on gpu02"));
            robot.clickOn("#apply-edits");
            runPlan();
            lab.on("head", "scontrol", "reconfigure");
            assertThat(lab.showNode("gpu02")).containsPattern("ActiveFeatures=.*nvlink");

            lab.on("head", "sh", "-c", "sed -i '/gpu.01/s/a100/theirs/' /etc/slurm/slurm.conf /etc/slurm/gres.conf");
            robot.clickOn("Map").type(KeyCode.F).write("other").push(KeyCode.ENTER);
            await(() -> text("#plan").contains("Blocked"));
            assertThat(read(() -> text("#plan"))).contains("unapplied edit", "job " + job + " (alice)", "gpu:theirs:4");
            assertThat(read(() -> robot.lookup("#run-plan").query().isDisabled()))
                    .isTrue();
            assertThat(lab.runsUndisturbed(job)).isTrue();
        }
    }

    @OnBothSlurms
    void aRenameUnderAJobIsBlockedThenWaitsAcrossARestartOfTheApp(String version) throws TimeoutException {
        try (Lab lab = Lab.start(version)) {
            String job = lab.runJob("alice", "--gres=gpu:1", "-w", "gpu02");
            openOn(lab.profile(), "gpu02");
            stageType("big");
            await(() -> text("#plan").contains("could kill or disturb job " + job + " (alice)"));
            assertThat(read(() -> robot.lookup("#run-plan").query().isDisabled()))
                    .isTrue();
            robot.clickOn("Drain and wait…");
            runPlan();
            assertThat(lab.showNode("gpu02")).contains("DRAIN", "gpu:a100:4");
            assertThat(lab.runsUndisturbed(job)).isTrue();

            closeWindow();
            lab.cancel(job);
            open(lab.profile());
            await(() -> text("#waiting-change").contains("can be applied now"));
            robot.clickOn("Apply…");
            runPlan();
            lab.runJob("bob", "--gres=gpu:big:1");
            await(() -> text("#waiting-change").isEmpty());
        }
    }

    @Test
    void detectSaysWhenTheFilesMatchAndAsksBeforeItDropsAGpu() throws TimeoutException {
        try (Lab lab = Lab.start("22.05")) {
            openOn(lab.profile(), "gpu03");
            robot.clickOn("Detect from hardware");
            await(() -> text(".notices").contains("The files match the 4 GPUs"));
            assertThat(read(workspace.staging.draft::get)).isEmpty();

            lab.sh("gpu03", "sed -i 2,4d /run/lab-gpus/cards");
            robot.clickOn("Detect from hardware");
            await(() -> text(".sheet").contains("no card answers for /dev/nvidia[1-3]"));
            robot.clickOn("Drop the missing GPUs");
            await(() -> text("#changes").contains("gpu:a100:1"));
        }
    }

    @Test
    void aRolloutThatWasCutShortIsUndoneWhileSlurmctldIsStopped() throws TimeoutException, IOException {
        try (Lab lab = Lab.startWith("24.11", home, "MessageTimeout=2\n", Map.of())) {
            String original = lab.configText();
            gresdeck.run("retype", "gpu02", "a100", "big", "--yes", lab.admin()).succeeded();
            lab.sh("head", "systemctl stop slurmctld");
            // Without its last three events, the entry is as a kill before the return to service leaves it.
            lab.run(List.of(
                    "sh",
                    "-c",
                    "for i in 1 2 3; do sed -i '$d' " + home + "/.local/state/gresdeck/journal/*.jsonl; done"));

            show(lab.profile());
            await(() -> robot.lookup("#recover-undo").tryQuery().isPresent());
            robot.clickOn("#recover-undo");
            runPlan();
            await(() -> workspace.state.cluster().isPresent());
            assertThat(lab.configText()).isEqualTo(original);
            assertThat(lab.showNode("gpu02")).contains("gpu:a100:4").doesNotContain("DRAIN");
        }
    }

    @OnBothSlurms
    void aRolloutThatLeavesANodeInvalidIsRolledBack(String version) throws TimeoutException, IOException {
        try (Lab lab = Lab.start(version)) {
            String original = lab.configText();
            // At the first reconfigure, gpu02 loses sight of its gres.conf until that is replaced again.
            Path tools = Files.createDirectory(lab.folder.resolve("tools"));
            Files.createSymbolicLink(tools.resolve("squeue"), Path.of("/usr/bin/squeue"));
            Files.writeString(tools.resolve("scontrol"), """
    #!/bin/sh
    if [ "$1" = reconfigure ] && mkdir LAB/once 2>/dev/null; then
      touch LAB/once/empty; nsenter -t "$(cat LAB/hosts/gpu02/pid)" -m -r mount --bind LAB/once/empty /etc/slurm/gres.conf
    fi
    exec /usr/bin/scontrol "$@"
    """.replace("LAB", lab.folder.toString()))
                    .toFile()
                    .setExecutable(true, false);
            Profile usual = lab.profile();
            openOn(
                    new Profile(
                            "lab",
                            usual.kind(),
                            usual.host(),
                            usual.sshConfig(),
                            List.of(),
                            tools.toString(),
                            0,
                            usual.rights()),
                    "gpu02");
            stageType("big");
            await(() -> robot.lookup("#run-plan")
                    .tryQuery()
                    .filter(button -> !button.isDisabled())
                    .isPresent());
            robot.clickOn("#run-plan");
            await(() -> text(".sheet-title").contains(": rolled back"));
            assertThat(read(() -> text(".sheet"))).contains("gpu02: registered invalid");
            assertThat(lab.configText()).isEqualTo(original);
            lab.runJob("bob", "--gres=gpu:a100:4", "-w", "gpu02");
        }
    }
}
