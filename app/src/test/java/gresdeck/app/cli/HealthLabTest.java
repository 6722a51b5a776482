package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Slurm and OpenSSH, with stand-ins for nvidia-smi, dmesg and the reboot. */
class HealthLabTest extends WithGresdeck {
    private static Lab lab;

    @BeforeAll
    static void startLab(@TempDir Path scratch) {
        lab = Lab.start(
                "22.05",
                Lab.write(
                        scratch.resolve("cluster"),
                        Lab.settings()
                                + "RebootProgram=/usr/local/bin/lab-reboot\nResumeTimeout=5\nNodeName=g[1-2] CPUs=4"
                                + " Gres=gpu:a100:4\nPartitionName=gpu Nodes=ALL Default=YES\n",
                        "NodeName=g[1-2] Name=gpu Type=a100 File=/dev/nvidia[0-3]\n",
                        "g1 2=A100-SXM4 3=A100-SXM4 0=A100-SXM4 1=A100-SXM4\ng2 0=A100-SXM4 1=A100-SXM4"
                                + " 2=A100-SXM4 3=A100-SXM4\n"),
                Map.of());
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    @AfterEach
    void heal() {
        lab.resetGpus();
        lab.sh(
                "head",
                "squeue -h -o %A | xargs -r scancel; for node in g1 g2; do scontrol update NodeName=$node"
                        + " State=RESUME || :; done");
        lab.await(
                "idle nodes",
                () -> lab.on("head", "sinfo", "-h", "-o", "%t").lines().allMatch("idle"::equals));
    }

    private static void fault(String node, String fault) {
        lab.setHardware(node, "fault", fault);
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(List.of(line.split(" ")), lab.admin());
    }

    @Test
    void anXidReachesItsIdxAndJobAndALogThatIsNotReadIsNotHealthy() {
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        lab.xid("g1", "57", 13);
        lab.sh("g1", "touch /run/lab-gpus/dmesg_restrict");
        assertThat(run("health --json").json().get("events"))
                .singleElement()
                .asString()
                .contains("\"node\":\"g1\",\"xid\":13", "\"index\":0", "\"fault\":\"job\",\"jobs\":[\"" + job + "\"]");
        assertThat(gresdeck.run("verify", "g1", lab.as("labadmin")).failedWith(1))
                .contains("not verified", "Kernel log: skipped");
        lab.cancel(job);
        assertThat(run("health --json").json().at("/events/0/jobs/0").asString())
                .as("once the job has ended")
                .isEqualTo(job);
        run("verify g1").succeeded();
        assertThat(run("verify g1 --diag 1").failedWith(1)).contains("dcgmi: skipped", "drain the node");
    }

    @Test
    void aLostCardKeepsItsIdentityAndBlocksEveryWayBack() {
        String serial = run("card g2:1 --json").json().get("serial").asString();
        fault("g2", "lost 1");
        lab.xid("g2", "37", 79);
        run("fix unhealthy-gpu --yes").succeeded();
        assertThat(run("health g2").failedWith(1)).contains("out of service", "IDX 1: Xid 79", serial);
        assertThat(run("card " + serial + " --markdown").succeeded().out())
                .contains("g2 IDX 1", "in service → drained", "    [");
        for (String way : List.of("undrain g2 --yes", "resume g2 --yes", "undo --yes")) {
            assertThat(run(way).failedWith(1)).contains("faulty GPU", "--override");
        }
        assertThat(run("verify g2 --diag 1 --script /bin/true").failedWith(1))
                .contains("Cards: failed", "dcgmi is not on the node", "Script: passed");
        run("undrain g2 --override --yes").succeeded();
        assertThat(run("journal --json").out()).contains("Note the override");
    }

    @Test
    void aResetWaitsForTheJobAndRestoresTheSettings() {
        run("compute-mode g1 exclusive-process --gpus 3 --yes").succeeded();
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        fault("g1", "link 3");
        lab.xid("g1", "37", 74);
        assertThat(run("repair g1 --yes").succeeded().out()).contains("11 NVLinks are up", "waits for job " + job);
        assertThat(lab.runsUndisturbed(job)).isTrue();
        lab.cancel(job);
        assertThat(run("finish --wait --yes").succeeded().out()).contains("done: g1: verify");
        assertThat(lab.modes("g1")).isEqualTo("DDDE");
        assertThat(lab.showNode("g1")).doesNotContain("DRAIN");
        assertThat(lab.sh("g1", "cat /var/log/gresdeck/g1-*")).contains("): 74, pid=7");
        run("health").succeeded();
    }

    /** No copy of Gresdeck runs while the node comes back. */
    @Test
    void aNodeThatIsLateFromItsRebootTakesNoJobUnverified() {
        lab.sh("g2", "mv /var/spool/slurmd.service /var/spool/slurmd.kept");
        try {
            run("reboot g2 --reason bios --yes").succeeded();
            lab.await("the timeout", () -> lab.showNode("g2").contains("reboot timed out"));
            lab.on("head", "scontrol", "update", "NodeName=g2", "State=NoResp");
            assertThat(run("health").failedWith(1)).containsPattern("Not checked.*g2");
        } finally {
            lab.sh(
                    "g2",
                    "while pgrep -f '[s]leep 20; sh' >/dev/null; do sleep 1; done; cd /var/spool; mv slurmd.kept slurmd.service;"
                            + " sh -c \"$(cat slurmd.service) -b\" </dev/null >/dev/null 2>&1");
        }
        lab.await("the registration", () -> lab.showNode("g2").contains("State=IDLE"));
        assertThat(lab.showNode("g2")).contains("State=IDLE+FAIL");

        fault("g2", "ecc 0");
        assertThat(run("finish --wait --yes").failedWith(1)).contains("uncorrected ECC");
        assertThat(lab.showNode("g2")).contains("State=IDLE+DRAIN ");
        fault("g2", "none");
        run("finish --wait --yes").succeeded();
        assertThat(lab.showNode("g2")).doesNotContain("DRAIN", "FAIL");
    }

    @Test
    void aFailedResetOffersTheRebootAndSomeoneElsesDrainStays() {
        fault("g1", "stuck 0");
        fault("g2", "stuck 0");
        lab.on("head", "scontrol", "update", "NodeName=g2", "State=DRAIN", "Reason=fan");
        assertThat(run("repair g[1-2] --wait --yes").failedWith(1))
                .contains("in use by another process", "Finish the change to reboot");
        assertThat(lab.showNode("g1")).contains("DRAIN").doesNotContain("REBOOT");
        run("finish --wait --yes").succeeded();
        assertThat(lab.showNode("g1")).doesNotContain("DRAIN", "DOWN");
        assertThat(lab.showNode("g2"))
                .as("ReturnToService=2 would return a node that is only DOWN")
                .contains("DRAIN", "Reason=fan");
        run("reboot g2 --reason again --wait --yes").succeeded();
        assertThat(lab.showNode("g2")).contains("DRAIN", "Reason=fan");
    }
}
