package gresdeck.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.Repeats;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Adding and retiring nodes, partitions, and folders of files, on real Slurm. */
class WholeConfigLabTest extends WithGresdeck {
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

    private String states() {
        return lab.sh("head", "sinfo -hN -o '%N %t' | sort -u | xargs").strip();
    }

    private static void edit(Path file, String old, String fresh) throws IOException {
        assertThat(file).content().contains(old);
        Files.writeString(file, Files.readString(file).replace(old, fresh));
    }

    static Stream<Arguments> sites() {
        return Stream.of(
                        "22.05 copy",
                        "24.11 configless",
                        "22.05 shared",
                        "22.05 configless",
                        "24.11 shared",
                        "24.11 copy")
                .limit(Repeats.ALL ? 6 : 2)
                .map(site -> Arguments.of((Object[]) site.split(" ")));
    }

    @ParameterizedTest
    @MethodSource("sites")
    void aNodeIsAddedABusyOneIsRetiredAndAPartitionWithJobsStays(String version, String way) throws IOException {
        lab = Lab.startGrowing(version, way);
        String original = lab.configText();
        String busy = lab.runJob("alice", "-p", "batch", "-w", "g3", "--gres=gpu:1");
        String bystander = lab.runJob("bob", "-w", "g1", "--gres=gpu:2");

        run("node add n2 --partition gpu --switch s2 --yes").succeeded();
        String first = lab.runJob("bob", "--gres=gpu:l40s:1");
        assertThat(lab.on("head", "scontrol", "show", "topology")).containsPattern("SwitchName=s2 .*n2");
        assertThat(run("undo --yes").failedWith(1)).contains("Removing n2 would kill job " + first);

        Path folder = lab.copyConfig(home.resolve("wanted"));
        edit(folder.resolve("slurm.conf"), "PartitionName=batch", "PartitionName=renamed");
        for (String route : List.of(
                "partition delete batch",
                "partition set batch PartitionName=renamed",
                "apply " + folder,
                "apply " + folder + " --wait --override")) {
            assertThat(run(route + " --yes").failedWith(1)).as(route).contains("Slurm would end job " + busy);
        }

        String named = lab.submit("bob", "true", "--hold", "-w", "g3");
        assertThat(run("node retire g3 --wait --yes").failedWith(1))
                .contains("job " + named + " (bob), which asks for");
        lab.cancel(named);
        CompletableFuture<Gresdeck.Result> retire = CompletableFuture.supplyAsync(
                () -> run("node retire g3 --wait --yes"), task -> new Thread(task).start());
        lab.await("the drain", () -> states().contains("g3 drng"));
        assertThat(lab.runsUndisturbed(busy)).isTrue();
        lab.cancel(busy);
        retire.join().succeeded();
        assertThat(states()).doesNotContain("g3");
        assertThat(lab.sh("head", "cat /etc/slurm/*.conf"))
                .contains("g[1-2,4]", "Nodes=g4,n2")
                .doesNotContain("g[1-4]", "g[3-4]");
        assertThat(List.of(bystander, first)).allMatch(lab::runsUndisturbed);

        run("undo --yes").succeeded();
        lab.runJob("alice", "-w", "g3", "--gres=gpu:a100:2");
        lab.cancel(first);
        run("undo --yes").succeeded();
        assertThat(lab.configText()).isEqualTo(original);
        assertThat(lab.runsUndisturbed(bystander)).isTrue();
    }

    @OnBothSlurms
    void badInputChangesNothingAndAnUnfitNodeTakesNoJob(String version) throws IOException {
        lab = Lab.startGrowing(version, "shared");
        String original = lab.configText();
        assertThat(run("node add n9 --like g1 --yes").failedWith(1)).contains("A new node must be checked", "n9");
        assertThat(run("node add n9 --switch s1 --yes").failedWith(2)).contains("The hardware of n9 could not be read");
        Path folder = lab.copyConfig(home.resolve("wanted"));
        Files.writeString(folder.resolve("slurm.conf"), "Prolog=/etc/slurm/missing.sh\n", StandardOpenOption.APPEND);
        assertThat(run("apply " + folder + " --yes").failedWith(1)).contains("missing.sh is missing");
        assertThat(lab.configText()).isEqualTo(original);

        lab.xid("n1", "17", 79);
        String waiting = lab.submit("alice", "exec sleep 9999", "-N", "4", "--gres=gpu:2", "--exclude=g1", "--hold");
        assertThat(run("node add n1 --like g1 --yes").failedWith(1)).contains("Xid 79", "The change is live");
        lab.on("head", "scontrol", "release", waiting);
        assertThat(states()).contains("n1 drain");
        lab.sh("n1", ": >/dev/kmsg");
        run("finish --yes").succeeded();
        lab.await("the job", () -> lab.jobState(waiting).equals("RUNNING"));
    }

    @OnBothSlurms
    void anIncludeByItsPathIsAppliedAndADrainThatSomeoneLiftsIsMadeAgain(String version) throws IOException {
        lab = Lab.startGrowing(version, "shared");
        lab.sh(
                "head",
                "cd /etc/slurm; grep ^NodeName slurm.conf >nodes.conf; sed -i '/^NodeName=DEFAULT/d; s|^NodeName=.*|Include /etc/slurm/nodes.conf|' slurm.conf; scontrol reconfigure");
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        Path folder = lab.copyConfig(home.resolve("wanted"));
        edit(
                folder.resolve("nodes.conf"),
                "NodeName=g[1-4] ",
                "NodeName=g1 RealMemory=1900 Gres=gpu:a100:2 Features=ampere\nNodeName=g[2-4] ");

        CompletableFuture<Gresdeck.Result> apply = CompletableFuture.supplyAsync(
                () -> run("apply " + folder + " --wait --yes"), task -> new Thread(task).start());
        lab.await("the wait", () -> run("journal").out().contains("waiting"));
        lab.on("head", "scontrol", "update", "NodeName=g1", "State=RESUME");
        lab.await("the second drain", () -> states().contains("g1 drng"));
        lab.cancel(job);

        assertThat(apply.join().succeeded().out())
                .contains("Someone else has returned g1 to service meanwhile. This drains it again.");
        assertThat(lab.showNode("g1")).contains("RealMemory=1900").doesNotContain("DRAIN");
        assertThat(run("status --no-scan").out()).doesNotContain("has stopped", "waits for");

        lab.runJob("alice", "-w", "g1", "--gres=gpu:2", "-t", "60");
        String wide = lab.submit("bob", "true", "-N", "4", "--gres=gpu:2", "-t", "5");
        edit(folder.resolve("topology.conf"), "SwitchName=top Switches=s[1-2]", "");
        edit(folder.resolve("slurm.conf"), "Nodes=g[3-4]", "Nodes=\"\"");
        assertThat(run("apply " + folder + " --dry-run").succeeded().out())
                .contains("No switch would lie above s1, s2", "The partition batch would have no node left.")
                .containsPattern("job " + wide + " .* could not start at all.*BadConstraints");
    }

    @Test
    void configlessNodesGetEveryIncludeAndPreemptionIsNotStartedByAnEdit() throws IOException {
        lab = Lab.startGrowing("24.11", "configless");
        String original = lab.configText();
        Path folder = lab.copyConfig(home.resolve("wanted"));
        Path slurm = folder.resolve("slurm.conf");
        String urgent = "PartitionName=urgent Nodes=g2 PriorityTier=5 MaxTime=10\n";
        Files.writeString(Files.createDirectory(folder.resolve("sub")).resolve("urgent.conf"), urgent);
        Files.writeString(folder.resolve("urgent.conf"), urgent);
        Files.writeString(
                slurm,
                "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\nInclude sub/urgent.conf\n",
                StandardOpenOption.APPEND);
        assertThat(run("apply " + folder + " --yes").failedWith(1)).contains("include it by its name alone");

        lab.sh("head", "printf 'PreemptType=preempt/partition_prio\\nPreemptMode=CANCEL\\n' >>/etc/slurm/slurm.conf");
        assertThat(run("check").out())
                .as("scontrol shows each partition with the mode of the files")
                .doesNotContainPattern("Partition .*PreemptMode");
        lab.sh("head", "sed -i /^Preempt/d /etc/slurm/slurm.conf");

        edit(slurm, "sub/urgent.conf", "urgent.conf");
        run("apply " + folder + " --yes").succeeded();
        String victim = lab.runJob("alice", "-w", "g2", "--exclusive");
        String waiting = lab.submit("bob", "true", "-p", "urgent", "-t", "60", "--exclusive");
        assertThat(run("partition set urgent MaxTime=120 --yes").failedWith(1)).contains("by preempting job " + victim);

        lab.cancel(waiting);
        run("undo --yes").succeeded();
        assertThat(lab.configText()).isEqualTo(original);
        assertThat(lab.runsUndisturbed(victim)).isTrue();

        lab.submit("bob", "true", "--hold", "-a", "1-5");
        Files.writeString(slurm, "MaxArraySize=6\n", StandardOpenOption.APPEND);
        assertThat(run("apply " + folder + " --dry-run").succeeded().out()).doesNotContain("lie above");
        edit(slurm, "MaxArraySize=6", "MaxArraySize=5");
        assertThat(run("apply " + folder + " --dry-run").out()).contains("lie above the new MaxArraySize");
    }

    @Test
    void aChangeThatHasDrainedAgainIsStillOneChangeAndGivingItUpReturnsAllItsNodes() throws IOException {
        lab = Lab.startGrowing("24.11", "shared");
        lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        Process retype = gresdeck.start(List.of("retype g[1-2] a100 big --wait --yes".split(" ")), lab.admin());
        try {
            lab.await("the wait", () -> run("journal").out().contains("waiting"));
        } finally {
            retype.destroyForcibly().onExit().join();
        }
        String first = run("journal").out().split(" ", 2)[0];
        for (int times = 0; times < 2; times++) {
            lab.on("head", "scontrol", "update", "NodeName=g1", "State=RESUME");
            run("finish --yes " + first).succeeded();
        }

        assertThat(states()).contains("g1 drng g2 drain");
        assertThat(run("status --no-scan").out()).containsOnlyOnce("waits for job");
        run("undo --yes").succeeded();
        assertThat(states()).doesNotContain("drng", "drain");
        assertThat(run("status --no-scan").out()).contains("UNDER WAY: nothing");
        assertThat(run("journal").out()).doesNotContain("waiting");
    }

    @OnBothSlurms
    void filesThatWereEditedByHandAreApplied(String version) {
        lab = Lab.startGrowing(version, "shared");
        String job = lab.runJob("alice", "-w", "g1", "--gres=gpu:1");
        lab.sh("head", "sed -i 's/g.1-4./&,n1/' /etc/slurm/slurm.conf /etc/slurm/gres.conf");
        assertThat(run("check").out()).contains("No switch has n1");
        assertThat(run("features g2 --add x --yes").failedWith(1)).contains("unapplied edit");

        assertThat(run("gres n1 --as-written --dry-run").succeeded().out()).contains("No switch has n1");
        lab.sh("head", "sed -i 's/g.1-2./&,n1/' /etc/slurm/topology.conf");

        run("gres n1 --as-written --yes").succeeded();

        lab.runJob("bob", "-w", "n1", "--gres=gpu:1");
        assertThat(lab.runsUndisturbed(job)).isTrue();
    }

    @OnBothSlurms
    void theSitesToolDeploysACheckoutOnceGresdeckSaysSo(String version) throws IOException {
        lab = Lab.startGrowing(version, "copy");
        String original = lab.configText();
        Path checkout = lab.copyConfig(home.resolve("checkout"));
        String with = " --config-dir " + checkout + " --yes";
        String job = lab.runJob("alice", "-w", "g2", "--gres=gpu:1");

        run("retype g2 a100 big" + with).succeeded();
        run("partition set gpu MaxTime=3:00:00" + with).succeeded();
        assertThat(checkout.resolve("gres.conf")).content(UTF_8).contains("Type=big");
        assertThat(run("check --config-dir " + checkout).out())
                .contains("g2: Gres gpu:a100:2 → gpu:big:2", "MaxTime not set → 3:00:00");
        assertThat(run("apply " + checkout + with).failedWith(1)).contains("job " + job);
        lab.cancel(job);
        assertThat(run("apply " + checkout + with).succeeded().out()).contains("Deploy slurm.conf, gres.conf now.");
        assertThat(states()).contains("g2 drain");
        assertThat(lab.configText()).isEqualTo(original);

        lab.deploy(checkout, "head", "g1", "g2", "g3");
        assertThat(run("finish" + with).succeeded().out()).contains("Deploy");
        assertThat(lab.showNode("g2")).contains("DRAIN", "gpu:a100:2");
        lab.deploy(checkout, "g4");
        run("finish --wait" + with).succeeded();

        lab.runJob("alice", "--gres=gpu:big:2");
        assertThat(lab.on("head", "scontrol", "show", "partition", "gpu")).contains("MaxTime=03:00:00");
        assertThat(run("apply " + checkout + with).succeeded().out()).contains("Nothing to do");

        Process mig =
                gresdeck.start(List.of(("mig g4 3g.40gb,3g.40gb --gpus 1 --wait" + with).split(" ")), lab.admin());
        try {
            lab.await(
                    "the checkout",
                    () -> contentOf(checkout.resolve("slurm.conf").toFile()).contains("3g.40gb")
                            && contentOf(checkout.resolve("gres.conf").toFile()).contains("3g.40gb"));
            lab.deploy(checkout, "head", "g1", "g2", "g3", "g4");
            lab.await("the end", () -> !mig.isAlive());
            assertThat(mig.exitValue()).isZero();
        } finally {
            mig.destroy();
        }
        assertThat(lab.showNode("g4")).contains("gpu:3g.40gb:2").doesNotContain("DRAIN");
    }

    @OnBothSlurms
    void oneCommandLetsJobsShareAGpuThroughMps(String version) {
        lab = Lab.startGrowing(version, "configless");

        run("share g1 mps --yes").succeeded();

        lab.runJob("alice", "--gres=mps:50");
        lab.await("the job's daemon", () -> lab.daemons("g1").size() == 1);
        assertThat(run("apply " + lab.copyConfig(home.resolve("wanted")) + " --dry-run")
                        .succeeded()
                        .out())
                .contains("Nothing to do");
    }

    @Test
    void whatAnotherAdminHasClosedStaysClosedAndANewControllerPrologRuns() throws IOException {
        lab = Lab.startGrowing("22.05", "shared");
        lab.on("head", "scontrol", "update", "PartitionName=batch", "State=DOWN");
        assertThat(run("partition set batch MaxTime=9000 --yes").failedWith(1)).contains("this change would open it");
        lab.on("head", "scontrol", "update", "PartitionName=batch", "State=UP");

        run("partition set batch AllowGroups=alice --yes").succeeded();
        assertThat(gresdeck.run("place", "--uid", "alice", lab.admin(), "--", "-p", "batch")
                        .out())
                .startsWith("Starts");
        assertThat(gresdeck.run("place", "--uid", "bob", lab.admin(), "--", "-p", "batch")
                        .out())
                .startsWith("Refused")
                .contains("AllowGroups");

        lab.on("head", "scontrol", "update", "NodeName=g2", "State=DRAIN", "Reason=bad fan");
        run("node retire g2 --yes").succeeded();
        assertThat(run("undo --yes").succeeded().out()).doesNotContain("NodeSet");
        assertThat(lab.showNode("g2")).contains("DRAIN", "Reason=bad fan");

        lab.sh("head", "printf '#!/bin/sh\\ntouch /home/ran\\n' >/etc/slurm/pc.sh; chmod 755 /etc/slurm/pc.sh");
        Path folder = lab.copyConfig(home.resolve("wanted"));
        Files.writeString(
                folder.resolve("slurm.conf"), "PrologSlurmctld=/etc/slurm/pc.sh\n", StandardOpenOption.APPEND);
        assertThat(run("apply " + folder + " --yes").succeeded().out())
                .contains("requeues or ends every job that starts");
        lab.runJob("alice", "-w", "g1");
        assertThat(lab.folder.resolve("home/ran")).exists();
        Files.writeString(folder.resolve("pc.sh"), "#!/bin/sh\nexit 1\n");
        assertThat(run("apply " + folder + " --dry-run").out())
                .contains("pc.sh differs from the deployed one, and is not rolled out");
        assertThat(run("node add n1 --like g1 --switch top --dry-run").failedWith(2))
                .contains("is no leaf switch");
    }

    @OnBothSlurms
    void aDynamicNodeIsDeletedWithScontrol(String version) throws IOException {
        lab = Lab.start(
                version,
                Lab.write(
                        home.resolve("cluster"),
                        Lab.settings()
                                + "MaxNodeCount=8\nTreeWidth=65533\nNodeName=g1\nPartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1\n",
                        "",
                        "g1\nd1 spare\n"),
                Map.of());
        lab.sh("d1", "sed -i 's/$/ -Z/' /var/spool/slurmd.service; systemctl start slurmd");
        lab.await("the dynamic node", () -> states().contains("d1 idle"));
        String job = lab.runJob("alice", "-w", "d1");
        assertThat(run("node retire d1 --yes").failedWith(1)).contains("would kill job " + job);
        lab.cancel(job);

        assertThat(run("node retire d1 --yes").succeeded().out())
                .contains("scontrol delete NodeName=d1")
                .doesNotContain("reconfigure");

        assertThat(states()).isEqualTo("g1 idle");
    }
}
