package gresdeck.app.ui;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.model.access.Profile;
import gresdeck.model.change.repair.RepairRequest;
import gresdeck.model.health.ReturnTests;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Procedures among several copies of Gresdeck, on a site with blocks, a short SlurmdTimeout and ReturnToService=2. */
class ProcedureLabTest extends WindowTestBase {
    private static final String TEAM = "/home/labadmin/team";
    private static Lab lab;

    @TempDir
    Path elsewhere;

    @BeforeAll
    static void startLab(@TempDir Path scratch) throws IOException {
        Path cluster = Lab.write(
                scratch.resolve("cluster"),
                Lab.settings()
                        + "RebootProgram=/usr/local/bin/lab-reboot\nResumeTimeout=8\n"
                        + "SlurmdTimeout=10\nTopologyPlugin=topology/block\nNodeName=g[1-4] CPUs=4 Gres=gpu:big:2\n"
                        + "PartitionName=gpu Nodes=ALL Default=YES DefMemPerCPU=1\n",
                "NodeName=g[1-4] Name=gpu Type=big File=/dev/nvidia[0-1]\n",
                Stream.of(1, 2, 3, 4)
                        .map(n -> "g" + n + " 0=A100-SXM4-80GB 1=A100-SXM4-80GB\n")
                        .collect(joining()));
        Files.writeString(
                cluster.resolve("topology.conf"),
                "BlockName=odd Nodes=g[1,3]\nBlockName=even Nodes=g[2,4]\nBlockSizes=2\n");
        lab = Lab.start("24.11", cluster, Map.of());
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @AfterEach
    void reset() {
        lab.sh(
                "head",
                "rm -rf /run/ran " + TEAM
                        + "; squeue -h -o %A | xargs -r scancel; scontrol update NodeName=g[1-4] State=RESUME || :");
        lab.await(
                "idle nodes",
                () -> lab.on("head", "sinfo", "-h", "-o", "%t").lines().allMatch("idle"::equals));
    }

    private static List<String> shared() {
        return Stream.concat(lab.admin().stream(), Stream.of("--shared-journal", TEAM))
                .toList();
    }

    private static Gresdeck.Result run(Gresdeck copy, List<String> source, String line) {
        return copy.run(List.of(line.split(" ")), source);
    }

    private Path script(String rest) throws IOException {
        return Files.writeString(
                Files.createTempFile(elsewhere, "", ".sh"), "#!/bin/sh\nhostname >>/run/ran\n" + rest + "\n");
    }

    private static List<String> ran() {
        return lab.sh("head", "cat /run/ran 2>/dev/null || :").lines().toList();
    }

    private static String drained() {
        return lab.on("head", "sinfo", "-hNR", "-o", "%N").strip();
    }

    private void openCampaigns() throws TimeoutException {
        open(lab.profile().with(lab.profile().rights(), new Profile.Site(false, "", "", "", TEAM, "", 0, true)));
        robot.interact(() -> workspace.state.page.set(PageId.CAMPAIGNS));
    }

    @Test
    void aServerFinishesWhatTheWindowBeganWithThatAdminsSettings()
            throws TimeoutException, IOException, InterruptedException {
        run(gresdeck, lab.admin(), "power-limit g1 250 --yes").succeeded();
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1", "-t", "90");
        openCampaigns();
        robot.interact(() -> workspace.state.select(List.of("g1", "g3")));
        robot.interact(() -> workspace.ui.actions().run(ActionId.MAINTAIN));
        type("#campaign-reason", "update");
        type("#campaign-script", script("rm -f /run/lab-gpus/power.*").toString());
        await(() -> text("#plan").contains("hostname") && text("#plan").contains("only while your window is open"));
        runPlan();
        await(() -> text("#campaigns").contains("1 of 2 nodes done, 1 out"));
        robot.interact(() -> workspace.ui.actions().run(ActionId.QUIT));
        assertThat(read(() -> text(".sheet"))).contains("'Maintain g[1,3]: update' rests");
        closeWindow();

        Process server = new Gresdeck(elsewhere).start(List.of("watch", "--drive"), shared());
        try {
            lab.await(
                    "the server",
                    () -> !lab.sh("head", "cat " + TEAM + "/driver 2>/dev/null || :")
                            .isEmpty());
            assertThat(run(gresdeck, shared(), "maintain g2 --reason other --dry-run")
                            .succeeded()
                            .out())
                    .contains("of labadmin carries it on");
            lab.cancel(job);
            lab.await("the return", () -> drained().isEmpty());
            lab.await(
                    "the end", () -> run(gresdeck, shared(), "campaigns").out().contains("[done]"));
        } finally {
            server.destroy();
            server.waitFor();
        }

        assertThat(ran()).containsExactly("g3", "g1");
        assertThat(lab.sh("g1", "cat /run/lab-gpus/power.*")).isEqualTo("250250");
        assertThat(lab.sh("head", "ls " + TEAM)).doesNotContain("driver");
        openCampaigns();
        await(() -> text("#campaigns").contains("2 of 2 nodes done"));
    }

    @Test
    void anotherAdminStopsOrTakesOverAnAbandonedCampaign() throws IOException {
        Gresdeck other = new Gresdeck(elsewhere);
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        String maintain = "maintain g1 --reason update --yes --run " + script("");
        run(gresdeck, shared(), maintain).succeeded();
        assertThat(run(other, lab.admin(), "maintain g[1-2] --reason update --yes")
                        .failedWith(1))
                .contains("another copy of Gresdeck");
        assertThat(run(gresdeck, lab.admin(), "finish --yes").failedWith(1)).contains("shared through " + TEAM);
        assertThat(run(gresdeck, lab.admin(), "status --no-scan").failedWith(1)).contains("It may have gone on since");
        assertThat(run(other, shared(), "reboot g1 --reason x --yes").failedWith(1))
                .contains("is working on g1");
        assertThat(run(other, shared(), "undo --yes " + lastEntry(other))
                        .succeeded()
                        .out())
                .contains("You take it over");
        assertThat(drained()).isEmpty();

        lab.awaitResponding("g1");
        run(gresdeck, shared(), maintain).succeeded();
        lab.cancel(job);
        String entry = lastEntry(other);
        Stream.of(gresdeck, other)
                .map(copy -> CompletableFuture.supplyAsync(
                        () -> run(copy, shared(), "finish --wait --yes " + entry), task -> new Thread(task).start()))
                .toList()
                .forEach(finish -> finish.join().succeeded());

        assertThat(ran()).containsExactly("g1");
        assertThat(drained()).isEmpty();
    }

    /** The laptop sleeps in the middle of a part, whose test of the node takes a while. */
    @Test
    void aCopyThatWakesAfterATakeoverRunsNoFurtherStep() throws IOException, InterruptedException {
        lab.sh("head", "printf '#!/bin/sh\\necho test >>/run/ran; sleep 2\\n' >/run/slow; chmod +x /run/slow");
        Process sleeper = gresdeck.start(
                List.of("maintain g1 --reason update --script /run/slow --wait --yes".split(" ")), shared());
        try {
            lab.await("the test", () -> !ran().isEmpty());
            lab.run(List.of("kill", "-STOP", Long.toString(sleeper.pid())));
            lab.sh("head", "find " + TEAM + " -type f -exec touch -d '-2 min' {} +");
            Gresdeck other = new Gresdeck(elsewhere);
            run(other, shared(), "finish --wait --yes " + lastEntry(other)).succeeded();
            assertThat(drained()).isEmpty();
            lab.sh("head", "scontrol update NodeName=g1 State=DRAIN Reason=update");

            lab.run(List.of("kill", "-CONT", Long.toString(sleeper.pid())));
            sleeper.waitFor();
        } finally {
            sleeper.destroyForcibly();
        }
        assertThat(drained()).isEqualTo("g1");
        assertThat(run(gresdeck, shared(), "campaigns").out()).contains("[done]");
    }

    private static String lastEntry(Gresdeck copy) {
        return run(copy, shared(), "campaigns --json")
                .json()
                .at("/campaigns/0/entry")
                .asString();
    }

    @Test
    void itGoesRackByRackReleasesItsReservationAndOutlastsAStoppedSlurmd() throws IOException {
        Path script = script(
                "scontrol -o show reservation fw | grep -o ' Nodes=[^ ]*' >>/run/ran\n"
                        + "[ $(hostname) != g4 ] || { systemctl stop slurmd; until sinfo -hn g4 -o %E | grep -q 'Not resp'; do sleep 1; done; systemctl start slurmd; }");

        assertThat(run(
                                gresdeck,
                                lab.admin(),
                                "maintain g[1-4] --reason update --reserve 1h --reservation fw --script /bin/true --target 580 --wait --yes --run "
                                        + script)
                        .succeeded()
                        .out())
                .contains("rack by rack, through 2 blocks", "4 of 4 nodes done");

        assertThat(ran())
                .containsExactly(
                        "g1", " Nodes=g[1-4]", "g3", " Nodes=g[2-4]", "g2", " Nodes=g[2,4]", "g4", " Nodes=g4");
        assertThat(lab.on("head", "scontrol", "show", "reservation")).contains("No reservations");
        assertThat(run(gresdeck, lab.admin(), "maintain g1 --reason test --script /bin/false --wait --yes")
                        .failedWith(1))
                .contains("Script: failed");
        assertThat(drained()).isEqualTo("g1");
        assertThat(run(gresdeck, lab.admin(), "undrain g1 --dry-run").out())
                .containsPattern(".*has failed on g1.*Script: failed");
    }

    @Test
    void aRebootWaitsForAJobThatStartsJustBeforeItsDrain() {
        List<String> jobs = new ArrayList<>();
        try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
            Review review = session.changes()
                    .review(new RepairRequest(List.of("g4"), "kernel", true, false, false, ReturnTests.NONE));
            assertThat(review.plan().blockers()).isEmpty();
            session.changes().run(review, new RunControl(entry -> {
                if (jobs.isEmpty()) {
                    jobs.add(lab.runJob("alice", "-w", "g4"));
                }
            }));
        }

        assertThat(run(gresdeck, lab.admin(), "journal").out()).contains("[waiting]");
        assertThat(run(gresdeck, lab.admin(), "finish --yes").succeeded().out())
                .contains("waits for job " + jobs.get(0));
        assertThat(lab.runsUndisturbed(jobs.get(0))).isTrue();
        lab.cancel(jobs.get(0));
        assertThat(run(gresdeck, lab.admin(), "finish --wait --yes").succeeded().out())
                .contains("done: g4: reboot");
        assertThat(drained()).isEmpty();
    }

    @Test
    void aNodeThatNeverComesBackFromItsRebootCanBeSkipped() throws IOException, TimeoutException {
        Path script = script("mv /var/spool/slurmd.service /var/spool/slurmd.kept");
        String maintain = "maintain g3 --reason bios --reboot --yes --run " + script;
        try {
            run(gresdeck, shared(), maintain + " --start now+1h").succeeded();
            assertThat(run(gresdeck, shared(), maintain).failedWith(1)).contains("is working on g3");
            assertThat(run(gresdeck, shared(), "finish --skip --dry-run").out()).contains("none is skipped");
            run(gresdeck, shared(), "undo --yes").succeeded();

            run(gresdeck, shared(), maintain).succeeded();
            openCampaigns();
            lab.await("the timeout", () -> lab.showNode("g3").contains("reboot timed out"));
            await(() -> text("#campaigns").contains("Skip…"));
            robot.clickOn("#campaign-skip");
            runPlan();
            await(() -> text("#campaigns").contains("1 skipped"));
            assertThat(drained()).isEqualTo("g3");
        } finally {
            lab.sh(
                    "g3",
                    "while pgrep -f '[s]leep 20; sh' >/dev/null; do sleep 1; done; mv /var/spool/slurmd.kept /var/spool/slurmd.service; systemctl start slurmd");
        }
    }

    @Test
    void theLatestSettingOfAnyAdminCountsAndAResetIsInEachOnesRecord() throws IOException {
        Gresdeck other = new Gresdeck(elsewhere);
        String wipe = " --reason update --wait --yes --run " + script("rm -f /run/lab-gpus/power.*");
        run(gresdeck, shared(), "power-limit g4 300 --yes").succeeded();
        run(other, shared(), "power-limit g4 150 --gpus 0 --yes").succeeded();

        for (Gresdeck admin : List.of(gresdeck, other)) {
            run(admin, shared(), "maintain g4" + wipe).succeeded();
            assertThat(lab.sh("g4", "cat /run/lab-gpus/power.*")).isEqualTo("150300");
            lab.awaitResponding("g4");
        }

        run(other, shared(), "compute-mode g4 prohibited --yes").succeeded();
        String entry = run(other, shared(), "journal").out().split(" ", 2)[0];
        for (Gresdeck admin : List.of(gresdeck, other)) {
            lab.sh("g4", "rm /run/lab-gpus/mode.*");
            assertThat(run(admin, shared(), "reapply g4 --yes").succeeded().out())
                    .contains("Prohibited");
        }
        lab.sh("g4", "nvidia-smi -i 0 -c EXCLUSIVE_PROCESS; rm /run/lab-gpus/power.*");
        assertThat(run(other, shared(), "undo --yes " + entry).succeeded().out())
                .contains("changed since");
        for (List<String> source : List.of(shared(), lab.admin())) {
            assertThat(run(gresdeck, source, "reapply g4 --dry-run").succeeded().out())
                    .as("what has been seen counts also without the shared journal")
                    .contains("150 W")
                    .doesNotContain("Prohibited");
        }

        lab.setHardware("g4", "fault", "ecc 0");
        run(other, shared(), "repair g4 --wait --yes").succeeded();
        assertThat(run(gresdeck, shared(), "card g4:0").succeeded().out()).contains("on g4: reset GPU-");
        assertThat(run(gresdeck, shared(), "card g4:1").succeeded().out()).doesNotContain("reset GPU-");
    }

    @Test
    void aRepairsNodeReturnsOnlyOnceDcgmiPasses() {
        String report =
                "{\"DCGM Diagnostic\":{\"test_categories\":[{\"tests\":[{\"name\":\"memory\",\"results\":[{\"status\":\"%s\"}]}]}]}}";
        lab.on(
                "g3",
                "sh",
                "-ec",
                "printf '#!/bin/sh\\ncat /run/report\\n' >/usr/local/sbin/dcgmi; chmod +x /usr/local/sbin/dcgmi; echo \"$1\" >/run/report",
                "-",
                report.formatted("Fail"));
        lab.setHardware("g3", "fault", "ecc 0");

        assertThat(run(gresdeck, lab.admin(), "repair g3 --diag 2 --wait --yes").failedWith(1))
                .contains("memory");
        assertThat(drained()).isEqualTo("g3");

        lab.on("g3", "sh", "-c", "echo \"$1\" >/run/report", "-", report.formatted("Pass"));
        run(gresdeck, lab.admin(), "finish --wait --yes").succeeded();
        assertThat(drained()).isEmpty();
    }

    @Test
    void aMigChangeThatHasWaitedKeepsWhatAnotherDidToTheOtherCard() {
        String job = lab.runJob("alice", "-w", "g2", "--gres=gpu:1");
        run(gresdeck, lab.admin(), "mig g2 3g.40gb,3g.40gb --gpus 0 --yes").succeeded();
        lab.cancel(job);
        run(new Gresdeck(elsewhere), lab.admin(), "mig g2 2g.20gb,2g.20gb --gpus 1 --wait --yes")
                .succeeded();

        run(gresdeck, lab.admin(), "finish --wait --yes").succeeded();

        assertThat(lab.showNode("g2"))
                .contains("gpu:3g.40gb:2", "gpu:2g.20gb:2")
                .doesNotContain("gpu:big", "DRAIN");
    }
}
