package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.change.config.Activation;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Rollouts where the config files are also in other hands. */
class SiteFilesLabTest extends WithGresdeck {
    /** Else each scontrol waits ten seconds for a slurmctld that is not running. */
    private static final String IMPATIENT = "MessageTimeout=2\n";

    private Lab startWithTopology(String version) throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings() + IMPATIENT
                        + "TopologyPlugin=topology/tree\nNodeName=n[1-2] CPUs=2 RealMemory=99 Gres=gpu:a:1\n"
                        + "PartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1\n",
                "NodeName=n[1-2] Name=gpu Type=a File=/dev/nvidia0\n",
                "n1 0=A\nn2 0=A\n");
        Files.writeString(cluster.resolve("topology.conf"), "SwitchName=s0 Nodes=n[1-2]\n");
        return Lab.start(version, cluster, Map.of());
    }

    @OnBothSlurms
    void anEditToAnyFileIsNamedAndATypoNeverReachesSlurmctld(String version) throws IOException {
        try (Lab lab = startWithTopology(version)) {
            String original = lab.configText();
            assertThat(gresdeck.run("features", "n1", "--add", "x", "--dry-run", lab.admin())
                            .succeeded()
                            .out())
                    .doesNotContain("Warning");
            lab.sh("head", "sed -i s/Nodes/Node/ /etc/slurm/topology.conf");
            assertThat(gresdeck.run("features", "n1", "--add", "x", "--yes", lab.admin())
                            .failedWith(1))
                    .contains(
                            "Warning: topology.conf has been edited",
                            "unrecognized key: Node",
                            "/etc/slurm/topology.conf",
                            "nothing was changed");
            lab.sh(
                    "head",
                    "sed -i s/Node/Nodes/ /etc/slurm/topology.conf; echo Colour=red >/etc/slurm/acct_gather.conf");
            assertThat(gresdeck.run("retype", "n1", "a", "b", "--yes", lab.as("root"))
                            .failedWith(1))
                    .contains(
                            "Warning: acct_gather.conf has been edited",
                            "unrecognized key: Colour",
                            "nothing was changed");
            assertThat(lab.configText()).isEqualTo(original);
            assertThat(lab.showNode("n1")).doesNotContain("DRAIN");

            lab.on("head", "rm", "/etc/slurm/acct_gather.conf");
            lab.sh("head", "sed -i '1i # Ansible managed: do not edit' /etc/slurm/slurm.conf");
            assertThat(gresdeck.run("features", "n1", "--add", "x", "--yes", lab.admin())
                            .succeeded()
                            .out())
                    .contains("slurm.conf seems to be generated", "--patch")
                    .doesNotContain("untested");
        }
    }

    @OnBothSlurms
    void rollbackUndoAndFinishStartAStoppedSlurmctld(String version) throws IOException {
        try (Lab lab = startWithTopology(version)) {
            String original = lab.configText();
            try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
                Review review = session.changes()
                        .review(
                                new ConfigRequest(
                                        List.of(new ConfigEdit.Rename(List.of("n1"), "a", "b")),
                                        ConfigRequest.FeatureTarget.BOTH,
                                        false),
                                session.reader().read());
                AtomicBoolean stopped = new AtomicBoolean();
                Outcome.Ran ran = (Outcome.Ran) session.changes().run(review, new RunControl(entry -> {
                    if (entry.attempted().stream().anyMatch(Activation.Reconfigure.class::isInstance)
                            && !stopped.getAndSet(true)) {
                        lab.on("head", "systemctl", "stop", "slurmctld");
                    }
                }));
                assertThat(ran.report().orElseThrow().sentence())
                        .as(ran.toString())
                        .endsWith("files and nodes are as they were.");
            }
            assertRuns(lab, "a", original);

            gresdeck.run("retype", "n1", "a", "b", "--yes", lab.admin()).succeeded();
            String renamed = lab.configText();
            String entry =
                    gresdeck.run("journal", "--json").json().at("/entries/0/id").asString();
            String job = lab.runJob("alice", "--gres=gpu:b:1");
            lab.on("head", "systemctl", "stop", "slurmctld");
            assertThat(gresdeck.run("undo", "--yes", lab.admin()).failedWith(1))
                    .contains("n1 may be running jobs", "--override");
            lab.on("head", "systemctl", "start", "slurmctld");
            lab.cancel(job);
            lab.on("head", "systemctl", "stop", "slurmctld");
            gresdeck.run("undo", "--yes", lab.admin()).succeeded();
            assertRuns(lab, "a", original);

            lab.sh("head", "systemctl stop slurmctld; sed -i s/Nodes/Node/ /etc/slurm/topology.conf");
            assertThat(gresdeck.run("finish", entry, "--yes", lab.admin()).failedWith(1))
                    .contains("slurmctld did not stay running", "unrecognized key: Node", "not known");
            assertThat(lab.configText()).isEqualTo(original);
            lab.sh("head", "sed -i s/Node/Nodes/ /etc/slurm/topology.conf");
            gresdeck.run("finish", entry, "--yes", lab.admin()).succeeded();
            assertRuns(lab, "b", renamed);
        }
    }

    private static void assertRuns(Lab lab, String type, String files) {
        assertThat(lab.configText()).isEqualTo(files);
        assertThat(lab.showNode("n1")).contains("Gres=gpu:" + type + ":1").doesNotContain("DRAIN");
    }

    @Test
    void theControllersUnappliedSettingsAreSeenFromAnyLoginHost() {
        try (Lab lab = Lab.start("24.11", "copy")) {
            lab.on(
                    "head",
                    "/usr/sbin/sshd",
                    "-f",
                    lab.folder.resolve("sshd_config").toString());
            lab.sh("head", "sed 's/^/head,/' " + lab.folder.resolve("known_hosts") + " >/etc/ssh/ssh_known_hosts");
            List<String> added = List.of(
                    "MaxMemPerNode=1000",
                    "JobRequeue=0",
                    "DefMemPerGPU=500",
                    "HealthCheckProgram=/bin/true",
                    "PrologFlags=Alloc",
                    "EnforcePartLimits=ALL",
                    "PriorityMaxAge=1-0");
            lab.sh("head", "printf '%s\\n' " + String.join(" ", added) + " >>/etc/slurm/slurm.conf");
            assertThat(gresdeck.run("features", "gpu01", "--add", "ib", "--dry-run", lab.admin())
                            .succeeded()
                            .out())
                    .contains("(" + String.join(", ", added) + ")", "may be partial");

            lab.sh("head", "echo Prolog=/missing >>/etc/slurm/slurm.conf");
            assertThat(gresdeck.run(
                                    "features",
                                    "gpu01",
                                    "--add",
                                    "ib",
                                    "--yes",
                                    "--ssh",
                                    "gpu03",
                                    "-F",
                                    throughDoor(lab),
                                    "--sudo")
                            .failedWith(1))
                    .containsPattern("Blocked: .*Prolog=/missing");
        }
    }

    /** SSH settings in which "head" is the controller as the nodes reach it, and the way in has another name. */
    private Path throughDoor(Lab lab) {
        Path config = home.resolve("ssh_config");
        lab.run(List.of("sh", "-c", "sed 's/head/door/' " + lab.sshConfig() + " >" + config));
        return config;
    }

    @Test
    void featuresOfAPluginNeitherFailARolloutNorCountAsDrift() throws IOException {
        Path helper = Files.createTempFile(Path.of("/tmp"), "gresdeck-helper", "");
        Files.writeString(helper, "#!/bin/sh\necho mig_off\n").toFile().setExecutable(true, false);
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings() + "NodeFeaturesPlugins=node_features/helpers\nRebootProgram=/bin/true\n"
                        + "NodeName=n1 Gres=gpu:a:1 Features=old\nPartitionName=p Nodes=ALL\n",
                "Name=gpu Type=a File=/dev/nvidia0\n",
                "n1 0=A\n");
        Files.writeString(cluster.resolve("helpers.conf"), "Feature=mig_off,mig_on Helper=" + helper + "\n");
        try (Lab lab = Lab.start("24.11", cluster, Map.of())) {
            assertThat(lab.showNode("n1")).contains("mig_on");
            assertThat(gresdeck.run("check", lab.admin()).succeeded().out()).contains("nothing wrong");
            gresdeck.run("retype", "n1", "a", "b", "--yes", lab.admin()).succeeded();
            gresdeck.run("features", "n1", "--add", "new", "--remove", "old", "--yes", lab.admin())
                    .succeeded();
            assertThat(lab.showNode("n1")).contains("gpu:b:1", "new", "mig_on").doesNotContain("DRAIN", "old");
        } finally {
            Files.delete(helper);
        }
    }

    @Test
    void aFolderThatRootMayNotWriteIsFoundBeforeAnyNodeIsDrained() throws IOException {
        try (Lab lab = startWithTopology("24.11")) {
            lab.sh("head", "mount --bind -o ro /etc/slurm /etc/slurm");
            assertThat(gresdeck.run("retype", "n1", "a", "b", "--yes", lab.admin())
                            .failedWith(1))
                    .contains(
                            "/etc/slurm/slurm.conf cannot be replaced",
                            "Read-only file system",
                            "root_squash",
                            "nothing was changed");
            assertThat(lab.folder.resolve("hosts/head/slurmctld.log")).content().doesNotContain("gresdeck: GPU");
        }
    }
}
