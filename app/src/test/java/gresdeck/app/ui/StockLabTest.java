package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Repeats;
import gresdeck.app.ui.map.MapProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * The whole main job on stock Debian 13, with systemd, cgroup v2, auth/slurm and a configless node. It is one test,
 * since the guests are emulated and take minutes to boot.
 */
class StockLabTest extends WindowTestBase {
    private Lab lab;

    @AfterEach
    void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @Test
    void theMainJobLeavesANodeThatRunsJobs() throws TimeoutException, IOException {
        assumeTrue(Repeats.ALL, "the stock lab takes a quarter of an hour, and runs under dev/test --all");
        lab = Lab.startStock();
        eachIdxLeadsToItsCardAndReadingChangesNothing();
        theWindowDrainsSetsAModeAndUndoes();
        mpsReachesItsCard();
        editsRollOutAndAreExported();
        thePrologSetsAndRestoresAMode();
        aLostCardBlocksUndrainAndACampaignRebootsIt();
        assertThat(lab.on(
                        "head",
                        "runuser",
                        "-u",
                        "alice",
                        "--",
                        "timeout",
                        "120",
                        "srun",
                        "--gres=gpu:big:1",
                        "hostname"))
                .contains("gpu01");
        assertThat(lab.showNode("gpu01")).doesNotContain("DRAIN", "DOWN");
        theBusyNodeIsRetiredAndAddedAgain();
    }

    /** Slurm needs at least one node, so a FUTURE one comes first. */
    private void theBusyNodeIsRetiredAndAddedAgain() throws IOException {
        Path folder = lab.copyConfig(home.resolve("wanted"));
        Files.writeString(
                folder.resolve("slurm.conf"),
                "NodeName=later NodeAddr=127.0.0.1 State=FUTURE\n",
                StandardOpenOption.APPEND);
        gresdeck.run("apply", folder, "--yes", lab.admin()).succeeded();
        String job = lab.submit("alice", "until [ -e /tmp/retired ]; do sleep 1; done", "--gres=gpu:1");
        lab.await("the job", () -> lab.runsUndisturbed(job));
        assertThat(gresdeck.run("partition", "delete", "gpu", "--yes", lab.admin())
                        .failedWith(1))
                .contains("job " + job);

        CompletableFuture<Gresdeck.Result> retire = CompletableFuture.supplyAsync(
                () -> gresdeck.run("node", "retire", "gpu01", "--wait", "--yes", lab.admin()),
                task -> new Thread(task).start());
        lab.await("the drain", () -> lab.showNode("gpu01").contains("DRAIN"));
        lab.on("gpu01", "touch", "/tmp/retired");
        retire.join().succeeded();
        assertThat(lab.jobState(job)).isEqualTo("COMPLETED");

        gresdeck.run("node", "add", "gpu01", "--partition", "gpu", "--yes", lab.admin())
                .succeeded();
        assertThat(lab.on(
                        "head",
                        "runuser",
                        "-u",
                        "alice",
                        "--",
                        "timeout",
                        "120",
                        "srun",
                        "--gres=gpu:a100:1",
                        "hostname"))
                .contains("gpu01");
    }

    private void eachIdxLeadsToItsCardAndReadingChangesNothing() {
        String untouched = "stat -c %i /run/slurm/sack.socket; systemctl show slurmd -p MainPID; find /sys/fs/cgroup"
                + " -name '*slurm*' | sort";
        String before = lab.sh("gpu01", untouched);
        List<String> uuids = lab.on("gpu01", "nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader")
                .lines()
                .toList();
        for (List<String> login : List.of(lab.as("labadmin"), lab.admin(), lab.as("root"))) {
            assertThat(gresdeck.run("gpus", "gpu01", "--json", login)
                            .json()
                            .at("/nodes/0/gpus")
                            .valueStream()
                            .map(gpu -> gpu.get("uuid").asString()))
                    .as("%s", login)
                    .containsExactly(uuids.get(2), uuids.get(3), uuids.get(0), uuids.get(1));
        }
        assertThat(lab.sh("gpu01", untouched)).isEqualTo(before);
    }

    private void theWindowDrainsSetsAModeAndUndoes() throws TimeoutException {
        open(lab.profile());
        robot.drag(card("gpu01")).dropTo(".drop-zone");
        await(() -> text("#plan").contains("will take no new jobs"));
        robot.write("fan");
        runPlan();
        assertThat(lab.showNode("gpu01")).contains("DRAIN", "Reason=fan");
        robot.clickOn("Journal").clickOn("#journal-undo");
        runPlan();
        assertThat(lab.showNode("gpu01")).doesNotContain("DRAIN");

        robot.clickOn("Map")
                .clickOn(read(() -> MapProbe.cell(robot.lookup("#map").query(), "gpu01", 1)));
        robot.clickOn("Maintenance").clickOn("Compute mode…").clickOn("Prohibited");
        runPlan();
        assertThat(lab.modes("gpu01")).isEqualTo("DPDD");
        closeWindow();
        window = null;
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        assertThat(lab.modes("gpu01")).isEqualTo("DDDD");
    }

    private void mpsReachesItsCard() {
        gresdeck.run("mps", "start", "gpu01", "--gpus", "3", "--threads", "40", "--yes", lab.admin())
                .succeeded();
        String uuid = lab.on("gpu01", "nvidia-smi", "-i", "1", "--query-gpu=uuid", "--format=csv,noheader")
                .strip();
        assertThat(lab.daemons("gpu01")).singleElement().asString().contains(uuid, "40.0");
    }

    private void editsRollOutAndAreExported() {
        gresdeck.run("features", "gpu01", "--add", "nvlink", "--yes", lab.admin())
                .succeeded();
        gresdeck.run("retype", "gpu01", "a100", "big", "--yes", lab.admin()).succeeded();
        assertThat(lab.showNode("gpu01")).contains("nvlink", "Gres=gpu:big:4").doesNotContain("DRAIN");
        assertThat(gresdeck.run("export", "gres", lab.admin()).succeeded().out())
                .contains("Type=big");
    }

    private void thePrologSetsAndRestoresAMode() {
        gresdeck.run("install-prolog", "gpu01", "--yes", lab.admin()).succeeded();
        String job = lab.submit(
                "alice",
                "touch /tmp/started; until [ -e /tmp/enough ]; do sleep 1; done",
                "--gres=gpu:1",
                "-C",
                "gpu_ex_pro");
        lab.await("the job to start", () -> lab.on("gpu01", "ls", "/tmp").contains("started"));
        assertThat(lab.modes("gpu01")).isEqualTo("EDDD");
        lab.sh("gpu01", "echo 'NVRM: Xid (PCI:0000:57:00): 13, pid=7, name=python, exception' >/dev/kmsg");
        assertThat(gresdeck.run("health", "--json", lab.admin()).json().get("events"))
                .singleElement()
                .asString()
                .contains("\"index\":0", "\"jobs\":[\"" + job + "\"]");
        lab.on("gpu01", "touch", "/tmp/enough");
        lab.await("the job to complete", () -> lab.jobState(job).equals("COMPLETED"));
        assertThat(lab.modes("gpu01")).isEqualTo("DDDD");
    }

    private void aLostCardBlocksUndrainAndACampaignRebootsIt() throws IOException {
        gresdeck.run("compute-mode", "gpu01", "exclusive-process", "--gpus", "1", "--yes", lab.admin())
                .succeeded();
        String boot = lab.on("gpu01", "cat", "/proc/sys/kernel/random/boot_id");
        lab.sh(
                "gpu01",
                "echo 'NVRM: Xid (PCI:0000:17:00): 79, GPU has fallen off the bus.' >/dev/kmsg; echo lost 2"
                        + " >/run/lab-gpus/fault");
        gresdeck.run("drain", "gpu01", "--reason", "lost", "--yes", lab.admin()).succeeded();
        assertThat(gresdeck.run("undrain", "gpu01", "--yes", lab.admin()).failedWith(1))
                .contains("IDX 2: Xid 79");
        gresdeck.run("undrain", "gpu01", "--override", "--yes", lab.admin()).succeeded();
        lab.awaitResponding("gpu01");
        Path script = Files.writeString(home.resolve("update.sh"), "#!/bin/sh\nsleep 10; id -u >>/var/tmp/updated\n");
        gresdeck.run(
                        "maintain",
                        "gpu01",
                        "--reason",
                        "lost",
                        "--run",
                        script,
                        "--reboot",
                        "--wait",
                        "--yes",
                        lab.admin())
                .succeeded();
        assertThat(lab.on("gpu01", "cat", "/var/tmp/updated").strip()).isEqualTo("0");
        assertThat(lab.on("gpu01", "cat", "/proc/sys/kernel/random/boot_id")).isNotEqualTo(boot);
        assertThat(lab.modes("gpu01")).isEqualTo("DEDD");
    }
}
