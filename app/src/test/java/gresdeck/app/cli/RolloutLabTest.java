package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothClients;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.Repeats;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.change.config.WriteFile;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.JournalEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RolloutLabTest extends WithGresdeck {
    static Stream<Arguments> sites() {
        return Stream.of(
                        "22.05,shared,a shared folder",
                        "24.11,copy,a copy on each node",
                        "22.05,configless,configless",
                        "22.05,copy,a copy on each node",
                        "24.11,shared,a shared folder",
                        "24.11,configless,configless")
                .limit(Repeats.ALL ? 6 : 3)
                .map(site -> Arguments.of((Object[]) site.split(",")));
    }

    @ParameterizedTest
    @MethodSource("sites")
    void everyWayOfDistributingIsFoundAndServed(String version, String way, String words) throws IOException {
        try (Lab lab = Lab.start(version, way)) {
            lab.on("head", "sh", "-c", "chown alice:bob /etc/slurm/gres.conf; chmod 664 /etc/slurm/gres.conf");
            String original = lab.configText();
            String bystander = lab.runJob("bob", "--gres=gpu:a100:2", "-w", "gpu01");
            String cpuJob = lab.runJob("bob", "-w", "gpu02");

            assertThat(gresdeck.run("retype", "gpu[02-03]", "a100", "big", "--yes", lab.admin())
                            .succeeded()
                            .out())
                    .contains("get the files: " + words + ".");
            String job = lab.runJob("alice", "--gres=gpu:big:1");
            assertThat(lab.on("head", "stat", "-c", "%U:%G %a", "/etc/slurm/gres.conf"))
                    .isEqualTo("alice:bob 664\n");
            assertThat(lab.on("head", "sh", "-c", "cat /etc/slurm/slurm.conf.*.bak /etc/slurm/gres.conf.*.bak"))
                    .isEqualTo(original);
            // 22.05 does not show that a slurmd has read its own copy again, and the check says so in a note.
            assertThat(gresdeck.run("check", lab.admin()).succeeded().out())
                    .contains((version + way).equals("22.05copy") ? "8 nodes: 1 note." : "nothing wrong");
            assertThat(gresdeck.run("undo", "--yes", lab.admin()).failedWith(1)).contains("job " + job + " (alice)");

            lab.cancel(job);
            gresdeck.run("undo", "--yes", lab.admin()).succeeded();
            assertThat(lab.configText()).isEqualTo(original);
            assertThat(lab.showNode("gpu[02-03]")).contains("Gres=gpu:a100:4").doesNotContain("big", "DRAIN");
            assertThat(List.of(bystander, cpuJob)).allMatch(lab::runsUndisturbed);
        }
    }

    @OnBothSlurms
    void sharingSplitsAndCoresReachRealJobs(String version) throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings().replace(",mps,shard", "") + "NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=99"
                        + " Gres=gpu:4\nPartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1\n",
                "Name=gpu File=/dev/nvidia[0-3]\n",
                "n1 0=A 1=A 2=A 3=A\nn2 0=A 1=A 2=A 3=A\n");
        try (Lab lab = Lab.start(version, cluster, Map.of("LAB_CONFIG", "copy"))) {
            lab.on("head", "rm", "/etc/slurm/gres.conf");
            String bystander = lab.runJob("bob", "--gres=gpu:1", "-w", "n2");
            gresdeck.run("retype", "n1", "untyped", "a", "--yes", lab.admin()).succeeded();
            gresdeck.run(
                            "gres",
                            "n1",
                            "--gpus",
                            "2-3",
                            "--type",
                            "b",
                            "--cores",
                            "2-3",
                            "--share",
                            "shard",
                            "--count",
                            "3",
                            "--yes",
                            lab.admin())
                    .succeeded();
            lab.runJob("alice", "--gres=gpu:b:2");
            lab.runJob("alice", "--gres=shard:3");
            assertThat(lab.runsUndisturbed(bystander)).isTrue();
        }
    }

    @OnBothSlurms
    void featuresGoWhereTheyAreSentAndDriftShows(String version) {
        try (Lab lab = Lab.startSmall(version, "shared", home)) {
            gresdeck.run(
                            "features",
                            "gpu01",
                            "--add",
                            "live",
                            "--remove",
                            "ampere",
                            "--to",
                            "running",
                            "--yes",
                            lab.admin())
                    .succeeded();
            gresdeck.run("features", "gpu02", "--add", "written", "--to", "files", "--yes", lab.admin())
                    .succeeded();
            assertThat(lab.showNode("gpu[01-02]")).contains("live").doesNotContain("written");
            assertThat(gresdeck.run("check", lab.admin()).succeeded().out())
                    .contains("drops the feature live and adds the feature ampere", "adds the feature written");

            String waiting = lab.submit("bob", "true", "-C", "live", "--hold");
            assertThat(gresdeck.run("features", "gpu03", "--add", "x", "--yes", lab.admin())
                            .failedWith(1))
                    .contains("job " + waiting + " (bob)");
            gresdeck.run("undo", "--yes", lab.admin()).succeeded();
            gresdeck.run("undo", "--yes", lab.admin()).succeeded();
            assertThat(gresdeck.run("check", lab.admin()).succeeded().out()).contains("nothing wrong");
        }
    }

    @Test
    void aReconfigureNeitherReturnsADownNodeNorLiftsAPartitionsLimitsUnseen() throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings()
                        + "NodeName=n[1-2]\nPartitionName=plain Nodes=ALL\nPartitionName=DEFAULT"
                        + " MaxTime=90:30 Hidden=true\n"
                        + "PartitionName=odd Nodes=n1 AllowGroups=root,bob MaxNodes=1 DenyAccounts=b,a"
                        + " DefaultTime=1:0:0 DefMemPerGPU=100 OverSubscribe=FORCE GraceTime=5 PriorityTier=3\n",
                "",
                "n1\nn2\n");
        try (Lab lab = Lab.start("24.11", cluster, Map.of())) {
            assertThat(gresdeck.run("check", lab.admin()).succeeded().out()).contains("nothing wrong");
            lab.on("head", "scontrol", "update", "PartitionName=plain", "AllowGroups=root", "MaxTime=1-0");
            lab.sh("head", "scontrol update PartitionName=odd Nodes=n[1-2] MaxMemPerNode=1 GraceTime=9 LLN=YES");
            lab.on("head", "scontrol", "update", "NodeName=n2", "State=DOWN", "Reason=bad riser");
            assertThat(gresdeck.run("features", "n1", "--add", "x", "--yes", lab.admin())
                            .failedWith(1))
                    .contains(
                            "would put n2 back into service",
                            "AllowGroups from root to ALL, MaxTime from 1-00:00:00 to UNLIMITED",
                            "GraceTime from 9 to 5, LLN from YES to NO, MaxMemPerNode from 1 to UNLIMITED");
            lab.on("head", "scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=bad riser");
            gresdeck.run("features", "n1", "--add", "x", "--yes", lab.admin()).succeeded();
            assertThat(lab.showNode("n2")).contains("DRAIN", "bad riser");

            lab.sh(
                    "head",
                    "cp -r /etc/slurm " + lab.folder
                            + "/checkout; sed -i /plain/s/ALL/n1/ /etc/slurm/slurm.conf; scontrol reconfigure");
            assertThat(gresdeck.run("check", "--config-dir", lab.folder.resolve("checkout"), lab.admin())
                            .out())
                    .contains("Partition plain: gains n2")
                    .doesNotContain("nothing wrong");
        }
    }

    @Test
    void unappliedEditsThatWouldEndOrStrandJobsBlockAFeatureEdit() {
        try (Lab lab = Lab.startSmall("24.11", "shared", home)) {
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "printf 'NodeSet=amp Feature=ampere\\nPartitionName=amp Nodes=amp\\n'"
                            + " >>/etc/slurm/slurm.conf; scontrol reconfigure");
            String job = lab.runJob("alice", "--gres=gpu:2", "-w", "gpu01");
            String held = lab.submit("bob", "true", "-p", "amp", "--hold");
            assertThat(gresdeck.run("features", "gpu[01-03]", "--remove", "ampere", "--yes", lab.admin())
                            .failedWith(1))
                    .contains("leaves the partition amp", "no node left for job " + held);
            Map.of(
                            "DownNodes=gpu01 Reason=x",
                            "could kill job " + job,
                            "Prolog=/no/such",
                            "Prolog=/no/such",
                            "JobAcctGatherType=jobacct_gather/linus",
                            "linus")
                    .forEach((line, cause) -> {
                        lab.on("head", "sh", "-c", "echo " + line + " >>/etc/slurm/slurm.conf");
                        assertThat(gresdeck.run("features", "cpu01", "--add", "x", "--yes", lab.admin())
                                        .failedWith(1))
                                .containsPattern("Blocked: .*" + cause);
                        lab.on("head", "sed", "-i", "$d", "/etc/slurm/slurm.conf");
                    });
            lab.on("head", "sh", "-c", "echo MaxJobCount=abc >>/etc/slurm/slurm.conf");
            assertThat(gresdeck.run("check", lab.admin()).failedWith(1))
                    .containsPattern("slurm.conf:\\d+: MaxJobCount");
            assertThat(lab.folder.resolve("hosts/head/slurmctld.log")).content().doesNotContain("Killing JobId");
        }
    }

    @Test
    void aFullDiskOrSomeoneElsesEditLeavesEveryFileWhole() {
        try (Lab lab = Lab.startSmall("24.11", "copy", home)) {
            String original = lab.configText();
            lab.on(
                    "gpu03",
                    "sh",
                    "-c",
                    "mkdir /var/spool/x; mount -t tmpfs -o size=16k small /var/spool/x; cp -a"
                            + " /etc/slurm/*.conf /var/spool/x; mount --bind /var/spool/x /etc/slurm; cat /dev/zero"
                            + " >/etc/slurm/fill; true");
            assertThat(gresdeck.run("retype", "gpu01", "a100", "big", "--yes", lab.admin())
                            .failedWith(1))
                    .contains("gpu03", "No space left", "rolled back");
            assertThat(Stream.of("head", "gpu01", "gpu03").map(lab::configText)).containsOnly(original);
            lab.on("gpu03", "umount", "/etc/slurm");

            Outcome.Ran ran =
                    renameWhile(lab, () -> lab.on("gpu02", "sh", "-c", "echo '# theirs' >>/etc/slurm/gres.conf"));
            assertThat(ran.entry().lines().toString()).contains("changed by someone else");
            assertThat(ran.rollback().orElseThrow().status()).isEqualTo(JournalEntry.Status.DONE);
            assertThat(lab.configText("gpu02")).isEqualTo(original + "# theirs\n");
            assertThat(lab.configText("gpu01")).isEqualTo(original);
            assertThat(lab.showNode("gpu01")).doesNotContain("DRAIN");
        }
    }

    @OnBothClients
    void aConnectionThatDropsBetweenTwoFilesLeadsToARollback(boolean systemSsh) throws IOException {
        try (Lab lab = Lab.startSmall("24.11", "copy", home).over(systemSsh)) {
            String original = lab.configText();
            // The first time that gpu02 is about to get its gres.conf, every connection of the admin is cut instead.
            Files.writeString(lab.folder.resolve("bin/mv"), """
                    #!/bin/sh
                    if [ "$(hostname) $3" = "gpu02 /etc/slurm/gres.conf" ] && mkdir /home/dropped 2>/dev/null; then
                      for _ in $(seq 100); do grep -q big /etc/slurm/slurm.conf || sleep 0.1; done
                      cat /etc/slurm/slurm.conf >/home/dropped/slurm.conf
                      pkill -9 -f '^sshd.*labadmin'
                      exit 1
                    fi
                    exec /usr/bin/mv "$@"
                    """).toFile().setExecutable(true, false);

            Outcome.Ran ran = renameWhile(lab, () -> {});

            assertThat(lab.folder.resolve("home/dropped/slurm.conf")).content().contains("gpu:big:4");
            assertThat(ran.entry().status()).isEqualTo(JournalEntry.Status.FAILED);
            assertThat(ran.rollback().orElseThrow().status()).as("%s", ran).isEqualTo(JournalEntry.Status.DONE);
            assertThat(Stream.of("head", "gpu01", "gpu02", "gpu03", "cpu01").map(lab::configText))
                    .containsOnly(original);
            assertThat(lab.showNode("gpu01")).contains("gpu:a100:4").doesNotContain("DRAIN");
        }
    }

    /** Lets something happen just before the first file is written. */
    private Outcome.Ran renameWhile(Lab lab, Runnable event) {
        AtomicBoolean happened = new AtomicBoolean();
        try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
            Review review = session.changes()
                    .review(
                            new ConfigRequest(
                                    List.of(new ConfigEdit.Rename(List.of("gpu01"), "a100", "big")),
                                    ConfigRequest.FeatureTarget.BOTH,
                                    false),
                            session.reader().read());
            return (Outcome.Ran) session.changes().run(review, new RunControl(entry -> {
                if (entry.attempted().stream().anyMatch(WriteFile.class::isInstance) && !happened.getAndSet(true)) {
                    event.run();
                }
            }));
        }
    }

    @Test
    void nothingLiveIsTouchedIfValidationFails() {
        try (Lab lab = Lab.startSmall("22.05", "shared", home)) {
            String original = lab.configText();
            assertThat(gresdeck.run(
                                    "retype",
                                    "gpu01",
                                    "a100",
                                    "big",
                                    "--restart-command",
                                    "no-such-tool {daemon}",
                                    "--yes",
                                    lab.admin())
                            .failedWith(1))
                    .contains("--restart-command", "nothing was changed");
            lab.on("gpu01", "rm", "/dev/nvidia3");
            assertThat(gresdeck.run("retype", "gpu01", "a100", "big", "--yes", lab.admin())
                            .failedWith(1))
                    .contains("/dev/nvidia3", "nothing was changed");
            assertThat(lab.configText()).isEqualTo(original);
        }
    }

    @Test
    void nodesAreReachedWithTheHeadsOwnSshAndKeysWhereTheAdminsAreRefused() throws IOException {
        try (Lab lab = Lab.startSmall("24.11", "copy", home)) {
            String keys = Files.readString(lab.folder.resolve("known_hosts"));
            Files.writeString(lab.folder.resolve("etc/ssh/ssh_known_hosts"), keys);
            Files.writeString(lab.folder.resolve("known_hosts"), keys.substring(keys.indexOf('[')));
            lab.on(
                    "head",
                    "runuser",
                    "-u",
                    "labadmin",
                    "--",
                    "ssh-keygen",
                    "-q",
                    "-t",
                    "ed25519",
                    "-N",
                    "",
                    "-f",
                    "/home/labadmin/id_ed25519");
            lab.on("head", "runuser", "-u", "labadmin", "--", "sh", "-c", "cd; mkdir -p .ssh; mv id_ed25519* .ssh");
            lab.on("gpu02", "mount", "--bind", "/home/labadmin/.ssh/id_ed25519.pub", "/etc/ssh/lab_keys");
            gresdeck.run("retype", "gpu02", "a100", "big", "--yes", lab.admin()).succeeded();
            assertThat(lab.configText("gpu02")).contains("Type=big").isEqualTo(lab.configText("gpu01"));
        }
    }
}
