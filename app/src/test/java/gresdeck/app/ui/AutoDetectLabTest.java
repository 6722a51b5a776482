package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.ChangeService;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.ui.map.MapProbe;
import gresdeck.app.ui.state.ActionId;
import gresdeck.model.change.mig.MigRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.Ranges;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The main job under AutoDetect=nvml, with Slurm's own plugin. Each test has nodes of its own, or leaves them as they were. */
class AutoDetectLabTest extends WindowTestBase {
    private static Lab lab;

    @BeforeAll
    static void startLab() {
        lab = Lab.startAutoDetect();
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(lab.admin(), List.of(line.split(" ")));
    }

    private static String idxOf(String job) {
        Matcher idx = Pattern.compile("IDX:([\\d,-]+)").matcher(lab.on("head", "scontrol", "-d", "show", "job", job));
        assertThat(idx.find()).isTrue();
        return idx.group(1);
    }

    private List<String> types(String node) {
        return Gresdeck.node(run("map --json").json(), node)
                .get("gpus")
                .valueStream()
                .map(gpu -> gpu.get("type").asString())
                .toList();
    }

    @Test
    void theMapAndTheAllocatorGiveEachIdxTheCardThatSlurmGives() {
        assertThat(types("mixed01")).containsExactly("a100", "rtx_3090", "a100");
        assertThat(types("mig01")).containsExactly("a100-sxm4-80gb", "3g.40gb", "1g.10gb", "1g.10gb");
        List<String> jobs = new ArrayList<>();
        for (String request : List.of(
                "-w mixed01 --gres=gpu:rtx_3090:1",
                "-w mixed01 --gres=gpu:a100:2",
                "-w mig01 --gres=gpu:1g.10gb:1",
                "-w gpu02 --gres=gpu:2 -c 8 --gres-flags=enforce-binding",
                "-w gpu02 --gres=gpu:2 -c 8 --gres-flags=enforce-binding")) {
            JsonNode answer = run("place --json -- " + request).json();
            jobs.add(lab.runJob("alice", request.split(" ")));
            assertThat(Ranges.fold(answer.at("/nodes/0/gpus")
                            .valueStream()
                            .map(JsonNode::asInt)
                            .toList()))
                    .as("%s: %s", request, answer)
                    .isEqualTo(idxOf(jobs.get(jobs.size() - 1)));
        }
        assertThat(run("place --json -- -w gpu02 --gres=gpu:1")
                        .json()
                        .get("outcome")
                        .asString())
                .isEqualTo("waits");
        jobs.forEach(lab::cancel);
    }

    @Test
    void typesFeaturesAndExportsFromTheCommandLine() {
        String original = lab.configText();
        assertThat(run("gres gpu02 --gpus 0,1 --share shard --yes").failedWith(2))
                .contains("--gpus");
        run("gres gpu02 --gpus 0 --type sxm4 --yes").succeeded();
        assertThat(run("export gres gpu02").succeeded().out())
                .containsPattern("Type=sxm4 File=/dev/nvidia2 Cores=8-15");
        String job = lab.runJob("alice", "--gres=gpu:sxm4:1");
        assertThat(idxOf(job)).isEqualTo("0");
        lab.cancel(job);
        run("undo --yes").succeeded();

        run("features mixed01 --add pcie --yes").succeeded();
        assertThat(run("export slurm mixed01").succeeded().out()).contains("pcie", "gpu:rtx_3090:1");
        assertThat(lab.showNode("mixed01")).containsPattern("ActiveFeatures=pcie");
        run("undo --yes").succeeded();
        assertThat(run("detect hgx02,shard01 --dry-run").succeeded().out())
                .as("valid types keep their names")
                .contains("Type=nvidia_h100_80gb_hbm3 ")
                .doesNotContain("Gres=");
        assertThat(lab.configText()).isEqualTo(original);
    }

    /** Slurm then shows the GPUs that the node has registered with, which looks like an edit that was not applied. */
    @Test
    void aLostCardStopsOnlyChangesOfThatNodesGpus() {
        String original = lab.configText();
        lab.sh("gpu02", "echo 'lost 1' >/run/lab-gpus/fault");
        try {
            assertThat(run("features mixed01 --add pcie --yes").failedWith(1))
                    .contains("gpu02: invalid with the old files too");
            run("finish --yes").succeeded();
            run("features mixed01 --add pcie --dry-run").succeeded();
            run("features gpu02 --add pcie --yes").succeeded();
            assertThat(lab.showNode("gpu02")).contains("AvailableFeatures=pcie");
            run("undo --yes").succeeded();
            run("node retire shard01 --yes").succeeded();
            run("undo --yes").succeeded();
            assertThat(run("mig gpu02 off --yes").failedWith(1)).contains("Blocked: gpu02");
            assertThat(lab.configText()).isEqualTo(original);
        } finally {
            lab.sh("gpu02", "rm /run/lab-gpus/fault; systemctl restart slurmd");
            lab.await("a valid node", () -> !lab.showNode("gpu02").contains("INVALID_REG"));
            lab.on("head", "scontrol", "update", "NodeName=gpu02", "State=RESUME");
            lab.awaitResponding("gpu02");
        }
    }

    @Test
    void aSavedSettingFollowsItsCardThroughAMigChange() {
        run("compute-mode hgx01 exclusive-process --gpus 1 --yes").succeeded();
        run("mps start hgx01 --gpus 2 --threads 40 --yes").succeeded();
        assertThat(lab.daemons("hgx01")).singleElement().asString().contains("40.0");
        run("undo --yes").succeeded();
        assertThat(run("mig hgx01 3g.40gb,2g.20gb,1g.10gb --gpus 0 --wait --yes")
                        .succeeded()
                        .out())
                .contains("0 → 3-5; 1 → 0", "+NodeName=hgx01 Gres=")
                .doesNotContain("must be part of the name");
        String job = lab.runJob("alice", "--gres=gpu:nvidia_h100_80gb_hbm3_2g.20gb:1");
        assertThat(types("hgx01").get(Integer.parseInt(idxOf(job)))).endsWith("2g.20gb");
        lab.cancel(job);

        lab.sh("hgx01", "rm /run/lab-gpus/mig.0 /run/lab-gpus/mode.1");
        run("health hgx01").failedWith(1);
        run("reapply hgx01 --yes").succeeded();
        assertThat(lab.modes("hgx01")).isEqualTo("DEDD");
        run("verify hgx01").succeeded();
        run("mig hgx01 off --gpus 3 --wait --yes").succeeded();
        assertThat(types("hgx01")).hasSize(4).containsOnly("nvidia_h100_80gb_hbm3");
    }

    /** Slurm then keeps its reboot flag, and shows only the cards that are left. */
    @Test
    void aNodeThatBootsWithoutACardPausesItsCampaign() throws IOException {
        Path script = Files.writeString(
                home.resolve("lose.sh"), "#!/bin/sh\ncd /run/lab-gpus; cp cards all; sed -i '$d' cards\n");
        String missing = "slurmd has found 3 of the 4 GPUs";

        assertThat(run("maintain hgx02 --reason bios --reboot --wait --yes --run " + script)
                        .failedWith(1))
                .contains("Cards: failed. " + missing, "paused");
        assertThat(run("health hgx02").failedWith(1)).contains(missing);
        assertThat(run("repair hgx02 --yes").failedWith(1)).contains("Reboot it by hand");

        lab.sh("hgx02", "mv /run/lab-gpus/all /run/lab-gpus/cards; systemctl restart slurmd");
        run("finish --retry --wait --yes").succeeded();
        assertThat(lab.showNode("hgx02")).doesNotContain("DRAIN");
    }

    /** The reconfigure has slurmd detect the new instances, which the files do not list yet. */
    @Test
    void aHalfDoneMigChangeFailsNoOtherRolloutAndItsLayoutOutlastsAReboot() {
        try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
            ChangeService changes = session.changes();
            RunControl control = new RunControl(entry -> {});
            MigRequest split = new MigRequest(Map.of("mig01", List.of(0)), List.of("7g.80gb"));
            JournalEntry drain = ((Outcome.Ran) changes.run(changes.review(split), control)).entry();
            changes.run(changes.review(Replay.finish(drain)), control);
        }
        assertThat(run("features mixed01 --add pcie --yes").succeeded().out()).contains("mig01 may register invalid");
        lab.await("an invalid node", () -> lab.showNode("mig01").contains("INVALID_REG"));
        run("undo --yes").succeeded();

        run("finish --wait --yes").succeeded();
        assertThat(types("mig01")).contains("7g.80gb");
        lab.awaitResponding("mig01");
        assertThat(run("reboot mig01 --reason kernel --wait --yes").succeeded().out())
                .as("the lab has no boot unit")
                .contains("done: mig01: restart slurmd");
        run("undo --wait --yes").succeeded();
        assertThat(types("mig01")).contains("a100-sxm4-80gb");
        assertThat(lab.showNode("mig01")).doesNotContain("DRAIN");
        lab.awaitResponding("mig01");
    }

    private void undoInWindow() {
        robot.clickOn("Journal").clickOn("#journal-undo");
        runPlan();
    }

    @Test
    void theMainJobFromTheWindow() throws TimeoutException {
        String original = lab.configText();
        open(lab.profile());
        await(() -> text("#reading-status").contains("8 of 8 nodes"));
        robot.clickOn(read(() -> MapProbe.cell(robot.lookup("#map").query(), "mixed01", 1)));
        await(() ->
                text("#inspector").contains("rtx_3090") && text("#inspector").contains("GeForce RTX 3090"));

        robot.drag(card("gpu01")).dropTo(".drop-zone");
        await(() -> text(".sheet").contains("gpu01"));
        robot.write("fan");
        runPlan();
        assertThat(lab.showNode("gpu01")).contains("DRAIN");
        await(() -> text("#lane-gpu01").contains("safe to work on"));
        undoInWindow();

        robot.clickOn("Jobs").clickOn("What if");
        type("#request", "sbatch --gres=gpu:rtx_3090:1");
        await(() -> text("#answers").contains("Starts on mixed01 IDX 1"));

        robot.clickOn("Map")
                .clickOn(read(() -> MapProbe.cell(robot.lookup("#map").query(), "gpu02", 0)));
        robot.clickOn("Maintenance").clickOn("Compute mode…").clickOn("Exclusive Process");
        runPlan();
        assertThat(lab.modes("gpu02")).isEqualTo("DDED");
        undoInWindow();
        robot.clickOn("Maintenance").clickOn("#more-gpu-actions").clickOn("Start MPS…");
        runPlan();
        assertThat(lab.daemons("gpu02")).hasSize(1);
        undoInWindow();

        robot.clickOn("Configuration");
        type("#gpu-type-1", "sxm4");
        robot.clickOn("#gpu-type-1")
                .push(KeyCode.ENTER)
                .clickOn("#feature")
                .write("nvlink")
                .push(KeyCode.ENTER);
        await(() -> text("#changes").contains("nvlink") && text("#changes").contains("sxm4"));
        robot.clickOn("#apply-edits");
        runPlan();
        assertThat(lab.configText()).contains("Type=sxm4 File=/dev/nvidia3");
        assertThat(lab.showNode("gpu02"))
                .contains("ActiveFeatures=nvlink", "gpu:sxm4:1")
                .doesNotContain("DRAIN");
        undoInWindow();
        assertThat(lab.configText()).isEqualTo(original);

        robot.interact(() -> workspace.state.select(List.of("hgx03")));
        robot.interact(() -> workspace.ui.actions().run(ActionId.MIG));
        await(() -> text(".sheet").contains("+ 7g.80gb"));
        robot.clickOn("+ 7g.80gb");
        runPlan();
        await(() -> workspace
                .state
                .cluster()
                .flatMap(cluster -> cluster.node("hgx03"))
                .filter(node -> node.gpuSummary().contains("7g.80gb") && !node.isOutOfService())
                .isPresent());
        lab.cancel(lab.runJob("alice", "-w", "hgx03", "--gres=gpu:1"));
        closeWindow();
        window = null;
        run("undo --yes").succeeded();
        assertThat(types("hgx03")).hasSize(4).containsOnly("nvidia_h100_80gb_hbm3");
    }
}
