package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.console.AppServices;
import gresdeck.app.console.Outcome;
import gresdeck.app.console.Review;
import gresdeck.app.console.RunControl;
import gresdeck.app.console.Session;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuOrder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What keeps a setting or an edit away from the wrong card. */
class CardGuardsLabTest extends WithGresdeck {
    private Lab lab;

    @BeforeEach
    void takeLab() {
        lab = Lab.shared("22.05");
        lab.resetGpus();
    }

    @AfterEach
    void resetCards() {
        if (lab != null) {
            lab.resetGpus();
        }
    }

    @Test
    void theCardThatAJobIsToldToUseCountsAsBusy() {
        String job = lab.runJob("alice", "--gres=gpu:1", "-w", "gpu02");
        assertThat(gresdeck.run("compute-mode", "gpu02", "prohibited", "--gpus", "2", "--yes", lab.admin())
                        .failedWith(1))
                .contains("gpu02 IDX 2: in use by job " + job + " (alice), which holds IDX 0");
        assertThat(gresdeck.run("mps", "start", "gpu02", "--gpus", "2", "--yes", lab.admin())
                        .failedWith(1))
                .contains("job " + job);
        gresdeck.run("compute-mode", "gpu02", "prohibited", "--skip-busy", "--yes", lab.admin())
                .succeeded();
        assertThat(lab.modes("gpu02")).isEqualTo("DPDP");
    }

    @Test
    void aJobThatStartsAfterThePlanKeepsItsCard() {
        try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
            Review review = session.changes()
                    .review(
                            GpuRequest.of(
                                    List.of(GpuOrder.of("gpu01", List.of(0, 1), GpuGoal.of(ComputeMode.PROHIBITED))),
                                    BusyGpus.BLOCK),
                            session.reader().read());
            AtomicBoolean started = new AtomicBoolean();
            Outcome.Ran ran = (Outcome.Ran) session.changes().run(review, new RunControl(entry -> {
                if (!started.getAndSet(true)) {
                    lab.runJob("alice", "--gres=gpu:1", "-w", "gpu01");
                }
            }));
            assertThat(ran.entry().lines().get(0).detail()).contains("in use now by job");
            assertThat(lab.modes("gpu01")).isEqualTo("DPDD");
        }
    }

    @Test
    void aStopThatFailsHoldsBackTheLaterStepsOfItsNodeAlone() {
        gresdeck.run("mps", "start", "gpu01", "--gpus", "0", "--yes", lab.admin())
                .succeeded();
        try (Session session = new AppServices(gresdeck.environment, null).open(lab.profile())) {
            GpuGoal prohibited = GpuGoal.of(ComputeMode.PROHIBITED);
            Review review = session.changes()
                    .review(
                            new GpuRequest(
                                    "Mixed",
                                    List.of(
                                            GpuOrder.of("gpu01", List.of(0), GpuGoal.Mps.exactly(null)),
                                            GpuOrder.of("gpu01", List.of(3), prohibited),
                                            GpuOrder.of("gpu03", List.of(3), prohibited)),
                                    BusyGpus.BLOCK),
                            session.reader().read());
            AtomicBoolean started = new AtomicBoolean();
            Outcome.Ran ran = (Outcome.Ran) session.changes().run(review, new RunControl(entry -> {
                if (!started.getAndSet(true)) {
                    lab.runJob("alice", "--gres=gpu:1", "-w", "gpu01");
                }
            }));
            assertThat(ran.entry().lines())
                    .extracting(JournalEntry.Line::progress)
                    .containsExactly(
                            JournalEntry.Progress.REFUSED, JournalEntry.Progress.NOT_RUN, JournalEntry.Progress.DONE);
            assertThat(lab.modes("gpu01") + lab.modes("gpu03")).isEqualTo("DDDDDDDP");
        }
    }

    @Test
    void withoutPersistenceModeAComputeModeIsBlockedWithThatCause() {
        lab.sh("gpu01", "echo Disabled >/run/lab-gpus/persistence");
        assertThat(gresdeck.run("compute-mode", "gpu01", "exclusive-process", "--yes", lab.admin())
                        .failedWith(1))
                .contains("Blocked: gpu01 IDX 0-3: persistence mode is off", "Turn persistence mode on");
        JsonNode gpu =
                gresdeck.run("gpus", "gpu01", "--json", lab.admin()).json().at("/nodes/0/gpus/0");
        assertThat(gpu.get("persistenceOff").asBoolean()).isTrue();
        assertThat(gpu.get("readings").toString()).contains("load").doesNotContainIgnoringCase("ecc");
    }

    @Test
    void detectDropsACardOnlyWhenToldToAndStagesNothingThatMatches() {
        assertThat(gresdeck.run("detect", "gpu01", "--dry-run", lab.admin())
                        .succeeded()
                        .out())
                .isEqualTo("The files match the 4 GPUs found on gpu01.\n");
        lab.sh("gpu03", "cd /run/lab-gpus; cp cards all; head -1 all >cards");
        try {
            assertThat(gresdeck.run("detect", "gpu03", "--dry-run", lab.admin()).failedWith(2))
                    .contains("no card answers for /dev/nvidia[1-3]", "--drop-missing");
            assertThat(gresdeck.run("detect", "gpu03", "--drop-missing", "--patch", lab.admin())
                            .succeeded()
                            .out())
                    .contains("+NodeName=gpu03 Gres=gpu:a100:1");
        } finally {
            lab.sh("gpu03", "cd /run/lab-gpus; mv all cards");
        }
    }

    @Test
    void detectWritesCoresOnlyWhereSlurmsSocketsAreTheHardwares() throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings()
                        + "NodeName=n1 CPUs=16\nNodeName=n2 Sockets=4 CoresPerSocket=4\nNodeName=n3 Sockets=2"
                        + " CoresPerSocket=8\n"
                        + "PartitionName=p Nodes=ALL\n",
                "",
                "n1 0=A100 2=A100\nn2 0=A100 2=A100\nn3 0=A100 2=A100\n");
        try (Lab own = Lab.start("24.11", cluster, Map.of())) {
            Gresdeck.Result result =
                    gresdeck.run("detect", "n[1-3]", "--patch", own.admin()).succeeded();
            assertThat(result.out().lines().filter(line -> line.contains("Cores=")))
                    .containsExactly(
                            "+NodeName=n3 Name=gpu Type=a100 File=/dev/nvidia0 Cores=0-7",
                            "+NodeName=n3 Name=gpu Type=a100 File=/dev/nvidia2 Cores=8-15");
            assertThat(result.err()).contains("n[1-2]: Cores was not detected");
        }
    }
}
