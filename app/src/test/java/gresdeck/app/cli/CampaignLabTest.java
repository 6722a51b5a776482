package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Slurm and OpenSSH, with stand-ins for nvidia-smi and the reboot. */
class CampaignLabTest extends WithGresdeck {
    private static Lab lab;

    @TempDir
    Path scripts;

    @BeforeAll
    static void startLab(@TempDir Path scratch) {
        lab = Lab.start(
                "24.11",
                Lab.write(
                        scratch.resolve("cluster"),
                        Lab.settings() + "RebootProgram=/usr/local/bin/lab-reboot\nNodeName=g[1-4] CPUs=4"
                                + " Gres=gpu:a100:1\nPartitionName=gpu Nodes=ALL Default=YES\n",
                        "NodeName=g[1-4] Name=gpu Type=a100 File=/dev/nvidia0\n",
                        "g1 0=A100\ng2 0=A100\ng3 0=A100\ng4 0=A100\n"),
                Map.of());
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @AfterEach
    void reset() {
        lab.resetGpus();
        lab.sh(
                "head",
                "rm -f /run/ran /run/go; squeue -h -o %A | xargs -r scancel; for node in g1 g2 g3 g4; do"
                        + " scontrol update NodeName=$node State=RESUME || :; done");
        lab.await(
                "idle nodes",
                () -> lab.on("head", "sinfo", "-h", "-o", "%t").lines().allMatch("idle"::equals));
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(List.of(line.split(" ")), lab.admin());
    }

    /** Each run notes its node, and how many nodes the campaign has drained. The lab's hosts share /run. */
    private Path script(String rest) throws IOException {
        return Files.writeString(
                Files.createTempFile(scripts, "", ".sh"),
                "\ufeff#!/bin/sh\r\necho $(hostname):$(sinfo -hN -t drain -o %E | grep -c update) >>/run/ran\r\n" + rest
                        + "\r\n");
    }

    private static List<String> ran() {
        return lab.sh("head", "cat /run/ran 2>/dev/null || :").lines().toList();
    }

    @Test
    void itKeepsToItsLimitAndLetsEveryJobFinish() throws IOException {
        String job =
                lab.submit("alice", "until [ -e /run/go ]; do sleep 1; done", "-w", "g1", "--gres=gpu:1", "-t", "90");
        lab.await("the job", () -> lab.jobState(job).equals("RUNNING"));
        lab.on("head", "scontrol", "update", "NodeName=g4", "State=DRAIN", "Reason=fan");
        run("power-limit g2 250 --yes").succeeded();
        assertThat(run("maintain g[1-4] --reason update --yes --run " + script("rm -f /run/lab-gpus/power.0"))
                        .succeeded()
                        .out())
                .contains("g4: left alone", "At most 1 (chosen)", "At most 2\n", "hostname", "waits for job " + job);
        assertThat(ran()).containsExactly("g2:1", "g3:1");
        assertThat(lab.on("g2", "nvidia-smi", "--query-gpu=power.limit", "--format=csv,noheader"))
                .startsWith("250");
        assertThat(run("maintain g1 --reason other --yes").failedWith(1)).contains("is working on g1");
        lab.on("head", "touch", "/run/go");
        assertThat(run("finish --wait --yes").succeeded().out()).contains("3 of 4 nodes done");
        assertThat(ran()).endsWith("g1:1");
        assertThat(lab.jobState(job)).isEqualTo("COMPLETED");
        assertThat(lab.on("head", "sinfo", "-hR", "-o", "%N %E").strip()).isEqualTo("g4 fan");
    }

    @Test
    void aFailedScriptPausesItUntilTheAdminDecides() throws IOException {
        assertThat(run("maintain g[1-4] --reason update --wait --yes --run " + script("echo 'no space'; exit 3"))
                        .failedWith(1))
                .contains("exited with 3: no space", "paused");
        assertThat(lab.showNode("g1")).contains("Reason=update; The script exited with 3");
        assertThat(run("finish --wait --yes").failedWith(1)).contains("--retry");
        assertThat(ran()).containsExactly("g1:1");
        assertThat(run("campaigns --output").succeeded().out()).contains("[paused]", "g1| no space");
        run("finish --retry --wait --yes --run "
                        + script("case $(hostname) in g2) exit 1 ;; g3) echo lost 0 >/run/lab-gpus/fault ;; esac"))
                .failedWith(1);
        assertThat(run("finish --skip --wait --yes").failedWith(1)).contains("g3: Cards: failed");
        run("undo --yes").succeeded();
        assertThat(ran()).containsExactly("g1:1", "g1:1", "g2:1", "g3:2");
        assertThat(lab.on("head", "sinfo", "-hNR", "-o", "%N").lines()).containsExactly("g2", "g3");
    }

    @Test
    void aCorrectedScriptRunsAfterAFailedVerificationAndAfterSomeoneElsesResume() throws IOException {
        run("maintain g1 --reason update --wait --yes --run " + script("echo lost 0 >/run/lab-gpus/fault"))
                .failedWith(1);
        run("finish --retry --wait --yes --run " + script("echo second >>/run/ran"))
                .failedWith(1);
        lab.resetGpus();
        lab.on("head", "scontrol", "update", "NodeName=g1", "State=RESUME");
        lab.await("g1", () -> lab.showNode("g1").contains("State=IDLE "));
        run("finish --retry --wait --yes --run " + script("echo third >>/run/ran"))
                .succeeded();
        assertThat(ran()).containsExactly("g1:1", "g1:1", "second", "g1:1", "third");
    }

    @Test
    void otherChangesKeepOffANodeWhoseScriptRunsUntilASecondStop() throws IOException {
        run("power-limit g2 250 --yes").succeeded();
        run("maintain g1 --reason update --yes --run " + script("while [ -e /run/ran ]; do sleep 1; done"))
                .succeeded();
        for (String other : List.of("undrain g1", "mig g1 7g.80gb", "reboot g1 --reason x", "power-limit g1 250")) {
            assertThat(run(other + " --yes").failedWith(1)).as(other).contains("is working on g1");
        }
        run("undo --yes").succeeded();
        assertThat(run("undo --yes").succeeded().out())
                .contains("g1 is given up")
                .doesNotContain("g2");
        run("undrain g1 --yes").succeeded();
    }

    @Test
    void killedInEachStageItEndsWithEachScriptRunOnce() throws IOException, InterruptedException {
        List<String> command = List.of(("maintain g[1-2] --at-most 2 --reason update --reboot --wait --yes --run "
                        + script("until [ -e /run/go ]; do sleep 1; done"))
                .split(" "));
        for (String step : List.of("move-member", "start-script", "", "reboot-node", "verify-node")) {
            Process copy = gresdeck.start(command, lab.admin());
            try {
                if (step.isEmpty()) {
                    lab.await("both scripts", () -> ran().size() == 2 && journalHas("", "\"phase\":\"SCRIPT\""));
                    assertThat(gresdeck.run(command, lab.admin()).failedWith(1)).contains("another copy of Gresdeck");
                } else {
                    while (!journalHas(step, "STARTED")) {
                        assertThat(copy.isAlive()).as(step).isTrue();
                        Thread.sleep(20);
                    }
                }
            } finally {
                copy.destroyForcibly().waitFor();
            }
            if (step.isEmpty()) {
                lab.on("head", "touch", "/run/go");
            }
        }
        gresdeck.run(command, lab.admin()).succeeded();
        assertThat(ran()).containsExactlyInAnyOrder("g1:2", "g2:2");
        assertThat(lab.on("head", "sinfo", "-hR").strip()).isEmpty();
    }

    private boolean journalHas(String step, String text) {
        Path folder = home.resolve(".local/state/gresdeck/journal");
        return Stream.ofNullable(folder.toFile().listFiles((parent, name) -> name.endsWith(".jsonl")))
                .flatMap(Stream::of)
                .map(file -> contentOf(file, UTF_8))
                .anyMatch(content -> content.contains(step) && content.contains(text));
    }

    @Test
    void aReservationNamesItsJobsAndIsChangedDeletedAndRestored() {
        String job = lab.runJob("alice", "-w", "g1", "-t", "120");
        assertThat(run("reserve g[1-2] --name fw --start now+1h --duration 90m --yes")
                        .succeeded()
                        .out())
                .contains("overlaps job " + job, "The earliest start that none overlaps");
        assertThat(lab.on("head", "scontrol", "show", "reservation"))
                .contains("Nodes=g[1-2]", "Duration=01:30:00", "MAINT");
        assertThat(run("reserve g[1-3] --name fw --start now+3h --duration 2:00:00 --yes")
                        .succeeded()
                        .out())
                .contains("No running job overlaps");
        String changed = lab.on("head", "scontrol", "show", "reservation");
        run("reserve --name fw --delete --yes").succeeded();
        run("undo --yes").succeeded();
        assertThat(lab.on("head", "scontrol", "show", "reservation"))
                .isEqualTo(changed)
                .contains("Nodes=g[1-3]");
        run("undo --yes").succeeded();
        run("undo --yes").succeeded();
        run("reserve g4 --name soon --start now --duration 1h --yes").succeeded();
        run("reserve g4 --name soon --start now --duration 2h --yes").succeeded();
        String inside = lab.runJob("root", "--reservation=soon", "-t", "60");
        assertThat(run("reserve g4 --name soon --start now --duration 1m --yes").failedWith(1))
                .contains("would end job " + inside);
        lab.cancel(inside);
        lab.sh(
                "head",
                "scontrol create reservation ReservationName=all Users=root StartTime=now+5hours Duration=60 PartitionName=gpu"
                        + " Nodes=ALL Flags=MAINT,PART_NODES Comment='two words' MaxStartDelay=5");
        String whole = lab.on("head", "scontrol", "show", "reservation", "all");
        run("reserve --name all --delete --yes").succeeded();
        run("undo --yes").succeeded();
        assertThat(lab.on("head", "scontrol", "show", "reservation", "all")).isEqualTo(whole);
        lab.on("head", "scontrol", "delete", "ReservationName=all");
        run("reserve --name soon --delete --yes").succeeded();
        assertThat(lab.on("head", "scontrol", "show", "reservation")).contains("No reservations");
        assertThat(lab.runsUndisturbed(job)).isTrue();
    }

    @Test
    void settingsAreCheckedSavedAndReappliedInAnOrderThatWorks() {
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        assertThat(run("power-limit g1 250 --yes").failedWith(1)).contains("in use by job " + job);
        assertThat(run("power-limit g2 450 --yes").failedWith(2)).contains("100 to 400 W");
        lab.sh("g2", "echo Disabled >/run/lab-gpus/persistence; echo 570.1 >/run/lab-gpus/driver");
        assertThat(run("power-limit g2 250 --yes").failedWith(1)).contains("persistence mode is off");
        run("persistence g[1-2] on --yes").succeeded();
        run("power-limit g2 250 --yes").succeeded();
        assertThat(run("inventory").succeeded().out().lines().skip(1).limit(2))
                .satisfiesExactly(
                        driver -> assertThat(driver)
                                .contains("570.1", "580.178.04")
                                .endsWith("g2"),
                        power -> assertThat(power).contains("250 W"));
        lab.sh("g2", "rm /run/lab-gpus/pm.0 /run/lab-gpus/power.0");
        run("reapply --yes").succeeded();
        Supplier<String> limit = () -> lab.on("g2", "nvidia-smi", "--query-gpu=power.limit", "--format=csv,noheader");
        assertThat(limit.get()).startsWith("250");
        run("power-limit g2 default --yes").succeeded();
        assertThat(limit.get()).startsWith("400");
        run("undo --yes").succeeded();
        assertThat(limit.get()).startsWith("250");
    }

    @Test
    void badInputDrainsNothing() {
        assertThat(run("maintain g1 --reason update --run /no/such.sh --yes").failedWith(2))
                .contains("/no/such.sh");
        assertThat(run("maintain g1 --reason update --at-most 0 --yes").failedWith(2))
                .contains("cannot be 0");
        assertThat(run("reserve g1 --name x --start 2020-01-01 --duration 1h --yes")
                        .failedWith(2))
                .contains("in the past");
        assertThat(run("mig g1 9g.99gb --yes").failedWith(2)).contains("no MIG profile", "3g.40gb");
        assertThat(run("mig g1 4g.40gb,3g.40gb,1g.10gb --yes").failedWith(2)).contains("do not fit");
        assertThat(lab.on("head", "sinfo", "-hR").strip()).isEmpty();
    }
}
