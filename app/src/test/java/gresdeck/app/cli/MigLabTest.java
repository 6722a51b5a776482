package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Slurm and OpenSSH, with a stand-in for nvidia-smi. */
class MigLabTest extends WithGresdeck {
    private Lab lab;

    @AfterEach
    void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(List.of(line.split(" ")), lab.admin());
    }

    private void start(String version, Path scratch) {
        lab = Lab.start(
                version,
                Lab.write(
                        scratch.resolve("cluster"),
                        Lab.settings()
                                + "NodeName=g[1-2] CPUs=4 Gres=gpu:big:2\nPartitionName=gpu Nodes=ALL Default=YES\n",
                        "NodeName=g[1-2] Name=gpu Type=big File=/dev/nvidia[0-1]\n",
                        "g1 1=A100-SXM4-80GB 0=A100-SXM4-80GB\ng2 0=A100-SXM4-80GB 1=A100-SXM4-80GB\n"),
                Map.of());
    }

    private void fault(String fault) {
        lab.sh("g1", "echo " + fault + " >/run/lab-gpus/fault");
    }

    @OnBothSlurms
    void aJobRunsOnANewSliceAndOffBringsTheCardBack(String version, @TempDir Path scratch) {
        start(version, scratch);
        String first = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        fault("pending 1");
        assertThat(run("mig g1 1g.10gb,1g.10gb,2g.20gb,3g.40gb --gpus 1 --yes")
                        .succeeded()
                        .out())
                .contains("waits for job " + first);
        assertThat(lab.on("g1", "nvidia-smi", "-L")).doesNotContain("MIG");
        lab.cancel(first);
        run("finish --wait --yes").succeeded();
        String job = lab.runJob("alice", "--gres=gpu:2g.20gb:1");
        assertThat(run("map").out().lines())
                .anyMatch(line -> line.contains("2g.20gb") && line.contains("alice · " + job));
        lab.cancel(job);

        lab.sh("g1", "rm /run/lab-gpus/mig.1");
        run("verify g1").failedWith(1);
        run("reapply --yes").succeeded();
        run("verify g1").succeeded();

        lab.sh(
                "head",
                "cd /etc/slurm; for n in $(seq 10 21); do touch gres.conf.gresdeck-0000$n.bak; done; touch"
                        + " gres.conf.mine.bak");
        run("mig g1 off --wait --yes").succeeded();
        assertThat(lab.sh("head", "ls /etc/slurm/gres.conf.*.bak").lines())
                .as("ten backups, and the admin's own")
                .hasSize(11);
        assertThat(lab.showNode("g1")).contains("Gres=gpu:big:2").doesNotContain("DRAIN");
        assertThat(run("reapply --yes").out()).doesNotContain("MIG");
    }

    @Test
    void aFailureLeavesTheNodeDrainedUntilItIsFinishedOrUndone(@TempDir Path scratch) {
        start("24.11", scratch);
        fault("held 0");
        assertThat(run("mig g1 3g.40gb,4g.40gb --gpus 0 --yes").failedWith(1)).contains("only pending", "monitor");
        fault("halfway 0");
        assertThat(run("finish --yes").failedWith(1)).contains("Insufficient Resources");
        assertThat(lab.on("g1", "nvidia-smi", "-L")).doesNotContain("MIG");
        assertThat(lab.showNode("g1")).contains("DRAIN", "Gres=gpu:big:2");
        fault("none");
        run("finish --yes").succeeded();
        assertThat(lab.showNode("g1")).contains("gpu:4g.40gb:1").doesNotContain("DRAIN");
        run("undo --yes").succeeded();
        assertThat(lab.showNode("g1")).contains("Gres=gpu:big:2").doesNotContain("DRAIN");
        assertThat(run("undo --yes").failedWith(1)).contains("nothing to undo");
    }
}
