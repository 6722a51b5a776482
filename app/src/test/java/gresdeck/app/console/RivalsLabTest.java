package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import gresdeck.app.Main;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Programs;
import gresdeck.app.testing.Repeats;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Replay;
import gresdeck.model.plan.Rollback;
import gresdeck.model.plan.Stage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Another admin drains, undrains, edits and submits while a rollout runs. */
class RivalsLabTest extends WithGresdeck {
    private static final long SEED = Long.getLong("gresdeck.seed", 20261229);
    private static final List<String> REASONS =
            List.of("ECC errors, do not resume", "Low fan speed", "gres/gpu looks odd", "Not responding to IPMI");

    private enum Rival {
        DRAIN,
        UNDRAIN,
        EDIT,
        /** Queues a GPU job and undrains the node, so that the job starts if it can. */
        SUBMIT
    }

    private Lab lab;
    private Session session;
    private String reason = "";
    private String job = "";
    private String comment = "";

    private void open(String version, String way) throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings() + "NodeName=n1 CPUs=2 RealMemory=99 Gres=gpu:a:1\nNodeName=n2 CPUs=2 RealMemory=99\n"
                        + "PartitionName=p Nodes=ALL Default=YES DefMemPerCPU=1\n",
                "NodeName=n1 Name=gpu Type=a File=/dev/nvidia0\n",
                "n1 0=A\nn2\n");
        lab = Lab.start(version, cluster, Map.of("LAB_CONFIG", way)).over(false);
        session = new AppServices(gresdeck.environment, null).open(lab.profile());
    }

    @AfterEach
    void closeAll() {
        if (session != null) {
            session.close();
            lab.close();
        }
    }

    private String type() {
        return lab.showNode("n1").contains("Gres=gpu:a:1") ? "a" : "b";
    }

    private ChangeRequest rename() {
        String type = type();
        return new ConfigRequest(
                List.of(new ConfigEdit.Rename(List.of("n1"), type, type.equals("a") ? "b" : "a")),
                ConfigRequest.FeatureTarget.BOTH,
                false);
    }

    /** The rival acts once, when the first step of that stage has been journalled as started, or its last as done. */
    private Outcome.Ran runWith(ChangeRequest request, String stage, JournalEntry.Progress when, Runnable rival) {
        AtomicBoolean acted = new AtomicBoolean();
        Outcome outcome = session.changes()
                .run(session.changes().review(request, session.reader().read()), new RunControl(entry -> {
                    List<JournalEntry.Progress> progress = entry.lines().stream()
                            .filter(line -> line.stage().equals(stage))
                            .map(JournalEntry.Line::progress)
                            .distinct()
                            .toList();
                    if ((when == JournalEntry.Progress.STARTED
                                    ? progress.contains(when)
                                    : progress.equals(List.of(when)))
                            && !acted.getAndSet(true)) {
                        rival.run();
                    }
                }));
        assertThat(outcome).isInstanceOf(Outcome.Ran.class);
        assertThat(acted).as("%s was reached: %s", stage, outcome).isTrue();
        return (Outcome.Ran) outcome;
    }

    /** The full matrix on the Slurm that kills jobs at a reconfigure, and a seeded half of it on the one with restarts. Half of each without --all. */
    @ParameterizedTest
    @CsvSource({"24.11, copy, 4", "22.05, shared, 2"})
    void noJobIsKilledNoDrainIsLiftedAndTheReportIsTrue(String version, String way, int rivalsPerStage)
            throws IOException {
        open(version, way);
        Random random = new Random(SEED);
        for (Stage stage : session.changes()
                .review(rename(), session.reader().read())
                .plan()
                .stages()) {
            List<Rival> rivals = new ArrayList<>(List.of(Rival.values()));
            Collections.shuffle(rivals, random);
            for (Rival rival : rivals.subList(0, Repeats.ALL ? rivalsPerStage : rivalsPerStage / 2)) {
                JournalEntry.Progress when =
                        random.nextBoolean() ? JournalEntry.Progress.STARTED : JournalEntry.Progress.DONE;
                String before = type();
                String files = lab.configText();
                Outcome.Ran ran = runWith(rename(), stage.name(), when, () -> act(rival, random));
                String context = "seed " + SEED + ": " + rival + " at " + stage.name() + " " + when + ": " + ran;
                assertReportIsTrue(ran, before, files, context);
                cleanUp(ran, context);
            }
        }
    }

    private void act(Rival rival, Random random) {
        switch (rival) {
            case DRAIN -> {
                reason = REASONS.get(random.nextInt(REASONS.size()));
                lab.on("head", "scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=" + reason);
            }
            case UNDRAIN -> undrain();
            case EDIT -> {
                comment = "# theirs " + random.nextInt(1_000_000);
                lab.sh(
                        "head",
                        "echo '" + comment + "' >>/etc/slurm/" + (random.nextBoolean() ? "slurm.conf" : "gres.conf"));
            }
            case SUBMIT -> {
                job = lab.submit("alice", "exec sleep 999", "--gres=gpu:" + type() + ":1");
                undrain();
                lab.sh(
                        "head",
                        "for i in $(seq 25); do [ $(squeue -h -j " + job + " -o %t) = PD ] || break; sleep 0.2; done");
            }
        }
    }

    /** Slurm refuses this for a node that is in service or invalid, as it would for any admin. */
    private void undrain() {
        lab.sh("head", "scontrol update NodeName=n1 State=UNDRAIN || :");
    }

    private void assertReportIsTrue(Outcome.Ran ran, String typeBefore, String filesBefore, String context) {
        String node = lab.showNode("n1");
        if (!reason.isEmpty()) {
            assertThat(node).as(context).contains("DRAIN", "Reason=" + reason + " [");
        }
        if (!job.isEmpty()) {
            assertThat(lab.on("head", "scontrol", "show", "job", job))
                    .as(context)
                    .contains("Restarts=0")
                    .containsPattern("JobState=(RUNNING|PENDING)");
        }
        assertThat(lab.configText()).as(context).contains(comment);
        assertThat(lab.folder.resolve("hosts/head/slurmctld.log"))
                .content()
                .as(context)
                .doesNotContain("Aborting JobId", "Killing JobId");
        boolean filesHaveOld = lab.configText().contains("gpu:" + typeBefore + ":1")
                && lab.configText("n1").contains("Type=" + typeBefore);
        String said = ran.report().map(Rollback.Report::sentence).orElse("");
        if (ran.entry().kind().explainFailure(ran.entry()).isPresent()) {
            assertThat(type()).as(context).isNotEqualTo(typeBefore);
            assertThat(filesHaveOld).as(context).isFalse();
        } else if (ran.report().map(Rollback.Report::undone).orElse(true)) {
            assertThat(type()).as(context).isEqualTo(typeBefore);
            assertThat(filesHaveOld).as(context).isTrue();
        } else {
            assertThat(said.contains("is live")).as(context).isEqualTo(!type().equals(typeBefore));
            assertThat(said.contains("is still in the files")).as(context).isEqualTo(!filesHaveOld);
        }
        // Slurm shows the old reason until an undrained node has registered again.
        assertThat(node.contains("DRAIN") && node.contains("Reason=gresdeck"))
                .as(context)
                .isEqualTo(said.contains("still drained"));
        if (said.contains("as they were")) {
            assertThat(lab.configText()).as(context).isEqualTo(filesBefore);
            assertThat(node).as(context).doesNotContain("DRAIN");
        }
    }

    private void cleanUp(Outcome.Ran ran, String context) {
        if (!job.isEmpty()) {
            lab.cancel(job);
        }
        ran.rollback()
                .filter(rollback -> rollback.status() != JournalEntry.Status.DONE)
                .ifPresent(rollback -> {
                    Outcome finished = session.changes()
                            .run(
                                    session.changes()
                                            .review(
                                                    Replay.finish(rollback),
                                                    session.reader().read()),
                                    new RunControl(entry -> {}));
                    assertThat(finished)
                            .as(context)
                            .isInstanceOfSatisfying(
                                    Outcome.Ran.class,
                                    second -> assertThat(second.entry().status())
                                            .as("%s", second)
                                            .isEqualTo(JournalEntry.Status.DONE));
                });
        undrain();
        lab.await("an idle node after " + context, () -> lab.showNode("n1").contains("State=IDLE "));
        reason = "";
        job = "";
    }

    @Test
    void aChangeThatAnotherHasBuiltOnIsReportedAsStillLive() throws IOException {
        open("22.05", "shared");
        Gresdeck other = new Gresdeck(home.resolve("other"));
        ChangeRequest addFeature = new ConfigRequest(
                List.of(new ConfigEdit.Features(List.of("n1"), List.of("fa"), List.of())),
                ConfigRequest.FeatureTarget.BOTH,
                false);
        Outcome.Ran ran = runWith(
                addFeature,
                "Write",
                JournalEntry.Progress.DONE,
                () -> other.run("features", "n1", "--add", "fb", "--yes", lab.admin())
                        .succeeded());
        assertThat(ran.entry().lines().toString())
                .contains("was changed by someone else")
                .doesNotContain("not shared");
        assertThat(ran.report().orElseThrow().sentence())
                .contains(
                        "so did the rollback",
                        "n1: the feature fa is still in the files.",
                        "n1: the feature fa is live.");
        assertThat(session.changes().history().isUndone(ran.entry())).isFalse();
        assertThat(lab.showNode("n1")).contains("fa,fb");
    }

    @Test
    void anUnexpectedErrorEndsTheEntryAndRollsBack() throws IOException {
        open("22.05", "shared");
        String files = lab.configText();
        Outcome.Ran ran = runWith(rename(), "Write", JournalEntry.Progress.DONE, () -> {
            throw new IllegalStateException("a bug");
        });
        assertThat(ran.entry().lines().toString()).contains("An unexpected error", "a bug");
        assertThat(session.changes()
                        .history()
                        .statusOf(
                                session.changes().history().require(ran.entry().id())))
                .isEqualTo("failed, undone");
        assertThat(lab.configText()).isEqualTo(files);
        assertThat(lab.showNode("n1")).doesNotContain("DRAIN");
    }

    @Test
    void aJournalThatBreaksNamesWhatHasBeenChanged() throws IOException {
        open("22.05", "shared");
        Path journal = home.resolve(".local/state/gresdeck/journal");
        assertThatThrownBy(() -> runWith(
                        rename(),
                        "Write",
                        JournalEntry.Progress.DONE,
                        () -> lab.run(List.of("mv", journal.toString(), journal + ".away"))))
                .hasMessageContainingAll("cannot be written", "Replace /etc/slurm/slurm.conf", "finish or undo");
        Files.move(Path.of(journal + ".away"), journal);
        gresdeck.run("undo", "--yes", lab.admin()).succeeded();
        assertThat(lab.showNode("n1")).contains("gpu:a:1").doesNotContain("DRAIN");
    }

    @Test
    void anotherClusterAtTheSameAddressHasItsOwnJournalAndWantedSettings() throws IOException {
        open("22.05", "shared");
        gresdeck.run("compute-mode", "n1", "prohibited", "--yes", lab.admin()).succeeded();
        gresdeck.run("drain", "n2", "--reason", "fan", "--yes", lab.admin()).succeeded();
        lab.resetGpus();
        assertThat(gresdeck.run("reapply", "--dry-run", lab.admin()).out()).contains("Prohibited");

        lab.sh(
                "head",
                "systemctl stop slurmctld; rm $(sed -n s/^StateSaveLocation=//p"
                        + " /etc/slurm/slurm.conf)/clustername; sed -i s/^ClusterName=.*/ClusterName=other/"
                        + " /etc/slurm/slurm.conf; systemctl start slurmctld");
        assertThat(gresdeck.run("undo", "--dry-run", lab.admin()).failedWith(1)).contains("nothing to undo");
        assertThat(gresdeck.run("reapply", "--dry-run", lab.admin()).out()).doesNotContain("Prohibited");
    }

    @Test
    void otherCopiesOfGresdeckSeeThatARolloutIsRunning() throws IOException {
        open("24.11", "shared");
        Gresdeck other = new Gresdeck(home.resolve("other"));
        other.run("retype", "n1", "a", "b", "--yes", lab.admin()).succeeded();
        gresdeck.run("drain", "n2", "--reason", "older", "--yes", lab.admin()).succeeded();
        List<String> said = new ArrayList<>();
        Outcome.Ran ran = runWith(rename(), "Check for jobs", JournalEntry.Progress.DONE, () -> {
            said.add(other.run("undrain", "n1", "--dry-run", lab.admin()).out());
            said.add(other.run("undo", "--dry-run", lab.admin()).out());
            said.add(onAnotherMachine("undo", "--yes"));
        });
        assertThat(ran.entry().status()).isEqualTo(JournalEntry.Status.DONE);
        assertThat(said.get(0)).contains("Warning: n1: a Gresdeck rollout holds it");
        assertThat(said.get(1)).contains("drained by another config change").doesNotContain("UNDRAIN");
        assertThat(said.get(2))
                .contains("Blocked: That change is still running")
                .doesNotContain("cut short", "n2");
    }

    /** A process namespace of its own stands for a second login node with the same home folder. */
    private String onAnotherMachine(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                "unshare",
                "-pf",
                "--mount-proc",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        command.addAll(lab.admin());
        return Programs.run(command, Map.of("HOME", home.toString(), "XDG_STATE_HOME", "", "XDG_CONFIG_HOME", ""))
                .out();
    }

    @Test
    void whatWasSetWithScontrolMeanwhileIsNotTakenBackByTheReconfigure() throws IOException {
        open("24.11", "shared");
        Outcome.Ran ran = runWith(
                rename(),
                "Write",
                JournalEntry.Progress.DONE,
                () -> lab.sh(
                        "head",
                        "scontrol update NodeName=n2 State=DOWN Reason=smoke; scontrol update"
                                + " PartitionName=p State=DOWN"));
        assertThat(ran.entry().lines().toString()).contains("set n2 down and set the partition p DOWN");
        assertThat(ran.report().orElseThrow().undone()).isTrue();
        assertThat(lab.on("head", "scontrol", "show", "partition")).contains("State=DOWN");
    }
}
