package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.ui.map.MapTexts;
import gresdeck.app.ui.state.PageId;
import gresdeck.model.cluster.Cluster;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class CardTroubleLabTest extends WindowTestBase {
    private String drawn(String node) {
        return MapTexts.card(
                robot.lookup("#map").query(), workspace.state.cluster().orElseThrow(), node);
    }

    private void scan(String node) {
        Cluster cluster = read(workspace.state::cluster).orElseThrow();
        read(workspace.health.readings()::watch).orElseThrow().examine(cluster, cluster.require(List.of(node)));
    }

    @Test
    void whatIfFindsALostCardAndTheMapKeepsItUntilItIsBack() throws TimeoutException {
        Lab lab = Lab.shared("24.11");
        try {
            lab.on("gpu03", "sh", "-c", "echo lost 1 >/run/lab-gpus/fault");
            assertThat(gresdeck.run("place", lab.admin(), "--", "-w", "gpu03", "--gres=gpu:4")
                            .out())
                    .contains("gpu03 IDX 1: lost.");
            open(lab.profile());
            robot.interact(() -> workspace.state.page.set(PageId.WHAT_IF));
            type("#request", "sbatch -w gpu03 --gres=gpu:4");
            await(() -> text("#answers").contains("is likely to fail. gpu03 IDX 1: lost."));
            robot.interact(() -> workspace.state.page.set(PageId.MAP));
            assertThat(read(() -> drawn("gpu03"))).isEqualTo("1 lost: free, lost, free, free");
            assertThat(read(() -> text(".tile"))).contains("13\nfree of 14");
        } finally {
            lab.resetGpus();
        }
        // Nothing is selected, so only the mark can have the node read again.
        await(() -> drawn("gpu03").equals("a100: free, free, free, free"));
    }

    @Test
    void aDrainedNodeWithAStrayProcessIsNotSafeToWorkOnUntilThatHasGone() throws TimeoutException {
        Lab lab = Lab.shared("24.11");
        try {
            lab.on("head", "scontrol", "update", "NodeName=shard01", "State=DRAIN", "Reason=fan");
            lab.on("shard01", "sh", "-c", "echo 0 $(cat /var/spool/slurmd.pid) 20000 >/run/lab-gpus/procs");
            open(lab.profile());
            scan("shard01");
            await(() -> text("#lane-shard01").contains("No job, but a GPU is in use"));
            assertThat(read(() -> text(".root"))).doesNotContain("safe to work on");
        } finally {
            lab.resetGpus();
        }
        scan("shard01");
        await(() -> text(".notice").contains("shard01 has emptied: safe to work on."));
    }
}
