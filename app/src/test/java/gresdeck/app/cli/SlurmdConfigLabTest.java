package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Finding the config that a slurmd runs with, and asking it about its GPUs, on sites that make that hard. */
class SlurmdConfigLabTest extends WithGresdeck {
    private static final String SWAPPED =
            "NodeName=gpu01 Name=gpu Type=a100 File=/dev/nvidia[2-3]\\nNodeName=gpu01 Name=gpu Type=a100"
                    + " File=/dev/nvidia[0-1]\\n";

    private List<String> files(String node, List<String> source) {
        return gresdeck.run("gpus", node, "--json", source)
                .json()
                .at("/nodes/0/gpus")
                .valueStream()
                .map(gpu -> gpu.get("file").asString().replace("/dev/nvidia", "") + "@" + gpu.get("vendorIndex"))
                .toList();
    }

    @Test
    void underAuthSlurmNothingNeedsRootAndRootBreaksNothing() throws IOException {
        try (Lab lab = Lab.startWith("24.11", home, "", Map.of("LAB_AUTH", "slurm", "LAB_CONFIG", "copy"))) {
            String traces = "find /run/slurm /var/spool/slurmd -printf '%p %i %C@\\n' | grep -v cred_state";
            String before = lab.sh("gpu02", traces);
            assertThat(before).contains("sack.socket");
            for (List<String> source : List.of(lab.as("alice"), lab.admin(), lab.as("root"))) {
                assertThat(files("gpu02", source)).containsExactly("0@2", "1@3", "2@0", "3@1");
            }
            assertThat(lab.sh("gpu02", traces)).isEqualTo(before);

            lab.on("gpu02", "chmod", "600", "/etc/slurm/gres.conf");
            assertThat(gresdeck.run("gpus", "gpu02", lab.as("alice")).failedWith(1))
                    .contains("/etc/slurm/gres.conf", "permission denied", "--sudo");
            assertThat(files("gpu02", lab.admin())).containsExactly("0@2", "1@3", "2@0", "3@1");
            assertThat(gresdeck.run("retype", "gpu02", "a100", "big", "--yes", lab.as("root"))
                            .succeeded()
                            .out())
                    .doesNotContain("untested");
            gresdeck.run("install-prolog", "gpu02", "--yes", lab.admin()).succeeded();
            before = lab.sh("gpu02", "stat -c %i /run/slurm/sack.socket");
            lab.runJob("alice", "--gres=gpu:big:1", "-C", "gpu_ex_pro");
            lab.await("the Prolog", () -> lab.modes("gpu02").equals("EDDD"));
            assertThat(lab.sh("gpu02", "stat -c %i /run/slurm/sack.socket")).isEqualTo(before);
            assertThat(lab.on("gpu02", "timeout", "20", "sinfo", "-h")).contains("gpu02");

            lab.sh("head", "sed -i s/SLURM_CONFIG_FETCH/UNSET/ /etc/slurm/gresdeck-prolog.sh");
            assertThat(gresdeck.run("check", lab.admin()).out()).contains("The Prolog is from an earlier Gresdeck");

            lab.sh("gpu01", "echo 'Name=gpu Colour=red' >>/etc/slurm/gres.conf");
            assertThat(gresdeck.run("gpus", "gpu01", lab.admin()).failedWith(1)).contains("unrecognized key: Colour");
        }
    }

    @Test
    void withoutAPidFileAnOldCopyIsNotTakenForTheRunningConfig() {
        try (Lab lab = Lab.start("24.11", "configless")) {
            lab.sh(
                    "gpu01",
                    "cd /etc/slurm; cp /var/spool/slurmd/conf-cache/*.conf .; printf '" + SWAPPED
                            + "' >gres.conf; touch -d yesterday *; mv /var/spool/slurmd.pid /var/spool/old.pid");
            gresdeck.run("compute-mode", "gpu01", "prohibited", "--gpus", "0", "--yes", lab.admin())
                    .succeeded();
            assertThat(lab.modes("gpu01")).isEqualTo("PDDD");
            assertThat(gresdeck.run("retype", "gpu01", "a100", "big", "--dry-run", lab.admin())
                            .succeeded()
                            .out())
                    .contains("get the files: configless.");

            lab.sh("gpu01", """
                mkdir -p /var/spool/etc/slurm-llnl; mount --bind /var/spool/etc/slurm-llnl /usr/local/etc
                cp /var/spool/slurmd/conf-cache/*.conf /usr/local/etc; touch -d yesterday /var/spool/slurmd/conf-cache/*
                mv /var/spool/old.pid /var/spool/slurmd.pid; echo slurmd >/var/spool/slurmd.service; systemctl restart slurmd
                """);
            assertThat(gresdeck.run("compute-mode", "gpu01", "prohibited", "--gpus", "1", "--yes", lab.admin())
                            .failedWith(1))
                    .contains("/etc/slurm/slurm.conf or with /usr/local/etc/slurm.conf, and the two differ");
            assertThat(lab.modes("gpu01")).isEqualTo("PDDD");
        }
    }

    @OnBothSlurms
    void aDynamicNodeIsReadAndServedByTheProlog(String version) throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings() + "MaxNodeCount=9\nTreeWidth=65533\nNodeName=n1\nPartitionName=p Nodes=ALL"
                        + " Default=YES DefMemPerCPU=1\n",
                "NodeName=dyn Name=gpu Type=a100 File=/dev/nvidia[0-1]\n",
                "n1\ndyn 1=A100 0=A100\n");
        try (Lab lab = Lab.startBroken(version, cluster)) {
            lab.await("n1", () -> lab.showNode("n1").contains("State=IDLE"));
            gresdeck.run("install-prolog", "n1", "--yes", lab.admin()).succeeded();
            lab.sh(
                    "dyn",
                    "echo \"slurmd -Z --conf 'CPUs=2 RealMemory=99 Gres=gpu:a100:2 Feature=gpu_pro'\""
                            + " >/var/spool/slurmd.service; systemctl start slurmd");
            lab.await(
                    "the node to join",
                    () -> lab.on("head", "sinfo", "-h", "-N", "-t", "idle").contains("dyn"));
            assertThat(files("dyn", lab.admin())).containsExactly("0@1", "1@0");
            lab.runJob("alice", "--gres=gpu:1", "-C", "gpu_pro");
            lab.await("the Prolog", () -> lab.modes("dyn").equals("PD"));
        }
    }
}
