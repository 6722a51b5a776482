package gresdeck.app.ui;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.ui.map.MapTexts;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that Slurm does not see, under AutoDetect. The cards, the fabric and the ports are stand-ins. */
class UnaskedFaultsLabTest extends WindowTestBase {
    private static final String PORT = "class/infiniband/mlx5_1/ports/1/";

    private Lab lab;

    @BeforeEach
    void startLab() {
        lab = Lab.startAutoDetect();
    }

    @AfterEach
    void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(List.of(line.split(" ")), lab.admin());
    }

    private String drawn(String node) {
        return MapTexts.card(
                robot.lookup("#map").query(), workspace.state.cluster().orElseThrow(), node);
    }

    @Test
    void aWindowThatIsLeftAloneShowsEachFaultAndNoneGetsBackIntoService() throws TimeoutException {
        assertThat(run("status").succeeded().out()).contains("Nothing needs you");
        assertThat(run("status --no-scan").failedWith(1))
                .contains("Not checked")
                .doesNotContain("Nothing needs you");
        open(lab.profile());
        await(() -> text("#reading-status").contains("8 of 8 nodes"));
        lab.xid("gpu01", "37", 48);
        lab.sh("gpu02", "sed -i 2d /run/lab-gpus/cards");
        lab.setHardware("mixed01", "fault", "lost 0");
        lab.setHardware("hgx01", "units/nvidia-fabricmanager", "failed");
        lab.setHardware("hgx02", PORT + "state", "1: DOWN");
        Map<String, String> expected = Map.of(
                "gpu01", "1 faulty: free, faulty, free, free",
                "gpu02", "1 lost: free, lost, free, free",
                "mixed01", "1 lost: free, lost, free",
                "hgx01", "no fabric: no fabric, no fabric, no fabric, no fabric",
                "hgx02", "port fault: port fault, port fault, port fault, port fault",
                "hgx03", "nvidia_h100_80gb_hbm3: free, free, free, free");
        expected.forEach((node, card) -> await(() -> drawn(node).equals(card)));
        closeWindow();
        window = null;

        assertThat(run("status --json").failedWith(1)).contains("\"sick-card\"", "\"no-fabric\"", "\"port-fault\"");
        assertThat(run("inventory hgx[01-03]").succeeded().out())
                .containsPattern("Ports +1 × 400 Gb/s, 2 × DOWN +2 × 400 Gb/s");
        run("drain gpu02,hgx[01-02] --reason test --yes").succeeded();
        Map.of("gpu02", "a card is missing", "hgx01", "Fabric Manager is not running", "hgx02", "Port mlx5_1 is DOWN")
                .forEach((node, cause) -> {
                    assertThat(run("verify " + node).failedWith(1)).contains("not fit for jobs", cause);
                    assertThat(run("undrain " + node + " --yes").failedWith(1)).contains(cause);
                });
        run("verify hgx02 --accept-links").succeeded();
    }

    @Test
    void aResetGetsPastMonitorsAndPersistenceAndOneByHandClearsAnXid() {
        lab.setHardware("gpu02", "units/nvidia-dcgm", "active");
        lab.setHardware("gpu02", "fault", "ecc 3");
        lab.xid("gpu02", "37", 48);
        run("repair gpu02 --wait --yes").succeeded();
        assertThat(lab.sh(
                                "gpu02",
                                "cat /run/lab-gpus/units/nvidia-dcgm; nvidia-smi --query-gpu=persistence_mode --format=csv,noheader | sort -u")
                        .lines())
                .containsExactly("active", "Enabled");

        lab.setHardware("gpu01", "fault", "held 1");
        lab.xid("gpu01", "37", 48);
        run("repair gpu01 --reset-by-hand --wait --yes").succeeded();
        assertThat(lab.showNode("gpu[01-02]")).doesNotContain("DRAIN");

        lab.xid("shard01", "17", 48);
        run("health shard01").failedWith(1);
        lab.sh(
                "shard01",
                "echo \"[$(cut -d' ' -f1 /proc/uptime)] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  580.178.04\" >>/dev/kmsg");
        run("health").succeeded();

        lab.setHardware("hgx01", "fault", "fabric");
        lab.setHardware("hgx02", PORT + "rate", "100 Gb/sec (4X EDR)");
        lab.setHardware("hgx03", "fault", "crc 2");
        lab.setHardware("hgx03", PORT + "counters/link_downed", "9");
        assertThat(run("health hgx[01-03]").failedWith(1))
                .contains(
                        "fabric is not ready (In Progress)",
                        "and was at 400 Gb/s earlier",
                        "NVLinks have counted",
                        "has gone down 9 times");
        assertThat(run("verify hgx01").failedWith(1)).contains("Fabric: failed", "NVLinks: skipped");
    }
}
