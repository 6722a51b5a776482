package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Stages each fault on real Slurm, sees it found, and sees the fix clear it. */
class DoctorLabTest extends WithGresdeck {
    private Lab lab;

    /** Each finding of a rule, as JSON text. */
    private List<String> found(String rule, String... options) {
        String printed =
                gresdeck.run("doctor", "--json", List.of(options), lab.admin()).out();
        return JsonMapper.shared()
                .readTree(printed)
                .get("findings")
                .valueStream()
                .filter(finding -> finding.get("rule").asString().equals(rule))
                .map(JsonNode::toString)
                .toList();
    }

    private void fix(String finding, String... options) {
        gresdeck.run("fix", finding, "--yes", List.of(options), lab.admin()).succeeded();
    }

    @OnBothSlurms
    void afterTheMemoryFixFourJobsShareANode(String version) {
        try (Lab own = Lab.start(version)) {
            lab = own;
            assertThat(found("stranded-by-memory", "--no-scan")).isEmpty();
            String hog = lab.runJob("alice", "-p", "nomem", "--gres=gpu:1");
            String wide = lab.runJob("bob", "-w", "gpu01", "-c16", "--mem=1G");
            assertThat(found("stranded-by-memory", "--no-scan"))
                    .singleElement()
                    .asString()
                    .contains("[\"gpu03\"]", "job " + hog + " (alice)", "\"gpus\":3");
            assertThat(found("stranded-by-cpus", "--no-scan"))
                    .singleElement()
                    .asString()
                    .contains("[\"gpu01\"]", "job " + wide + " (bob)", "\"gpus\":4");
            assertThat(found("no-default-memory", "--no-scan"))
                    .singleElement()
                    .asString()
                    .contains("nomem", "DefMemPerGPU=64000", "1 small job now, and 4 with", "Count=");

            fix("no-default-memory:nomem");
            assertThat(lab.runsUndisturbed(hog)).isTrue();
            lab.cancel(hog);
            lab.cancel(wide);
            IntStream.range(0, 4).forEach(i -> lab.runJob("alice", "-p", "nomem", "--gres=gpu:1"));
            assertThat(lab.showNode("gpu03")).contains("gpu:a100:4(IDX:0-3)");

            assertThat(found("salloc-unconfined", "--no-scan")).hasSize(1);
            fix("salloc-unconfined");
            assertThat(lab.tryAs(
                                    "bob",
                                    "echo 'echo told=$CUDA_VISIBLE_DEVICES; exit' | script -qec 'salloc -w"
                                            + " gpu01 --gpus=2' /dev/null")
                            .out())
                    .containsPattern("told=\\d,\\d");
            assertThat(gresdeck.run("doctor", "--no-scan", lab.admin()).out())
                    .doesNotContain("[stranded", "[no-default-memory", "[salloc-unconfined", "[config-drift");
        }
    }

    @Test
    void findsStraysAndIdleGpusButNotAJobsOwnWork() {
        lab = Lab.shared("24.11");
        lab.resetGpus();
        String working = lab.submit(
                "alice",
                "echo \"$SLURM_JOB_GPUS $$ 512\" >/run/lab-gpus/procs; exec sleep 999",
                "--gres=gpu:1",
                "-w",
                "gpu01");
        lab.await(
                "the job's process",
                () -> lab.on("gpu01", "ls", "/run/lab-gpus").contains("procs"));
        assertThat(gresdeck.run("doctor", "--observe", "2", lab.admin()).out())
                .doesNotContain("[stray-process", "[idle-allocation", "Could not check");

        String idle = lab.runJob("bob", "--gres=gpu:2", "-w", "gpu03");
        assertThat(gresdeck.run("doctor", lab.admin()).out())
                .doesNotContain("[idle-allocation")
                .contains("Could not check idle-allocation on gpu03");
        assertThat(found("idle-allocation", "--observe", "2"))
                .singleElement()
                .asString()
                .contains("job " + idle + " (bob)", "\"gpus\":2");

        lab.on(
                "gpu01",
                "sh",
                "-c",
                "cd /run/lab-gpus; printf '2 %s 100\\n3 1 100\\n' $(cut -d' ' -f2 procs) | dd of=procs"
                        + " oflag=append conv=notrunc,nocreat");
        assertThat(found("stray-process"))
                .singleElement()
                .asString()
                .contains(
                        "job " + working + ") has 100 MiB, and its job does not hold",
                        "(pid 1, root) has 100 MiB, and belongs to no job");
        lab.resetGpus();
    }

    @Test
    void drainsFaultyNodesWithTheReasonFilledIn() {
        lab = Lab.shared("22.05");
        lab.resetGpus();
        try {
            assertThat(found("unhealthy-gpu")).isEmpty();
            Map.of("gpu01", "lost 1", "gpu02", "ecc 3", "mps01", "mismatch")
                    .forEach((node, fault) -> lab.on(node, "sh", "-c", "echo " + fault + " >/run/lab-gpus/fault"));
            lab.on("shard01", "sed", "-i.all", "2d", "/run/lab-gpus/cards");
            assertThat(gresdeck.run("doctor", lab.admin()).failedWith(1))
                    .contains(
                            "GPU is lost",
                            "IDX 3: 2 uncorrected ECC errors",
                            "version mismatch",
                            "shows 1 of 2 configured cards");
            assertThat(gresdeck.run("status", lab.admin()).failedWith(1))
                    .containsOnlyOnce("mps01: driver fault (")
                    .contains("gpu02: faulty GPU (IDX 3: ", "4 things need you.");
            Stream.of("gpu01", "gpu02", "mps01", "shard01").forEach(node -> fix("unhealthy-gpu:" + node));
            assertThat(lab.showNode("gpu02")).contains("DRAIN", "Reason=GPU IDX 3: 2 uncorrected ECC errors [");
            assertThat(found("unhealthy-gpu"))
                    .as("findings stay on drained nodes")
                    .hasSize(4);
            assertThat(found("forgotten-drain", "--no-scan")).isEmpty();
        } finally {
            lab.on("shard01", "sh", "-c", "cd /run/lab-gpus; [ ! -e cards.all ] || mv cards.all cards");
            lab.resetGpus();
        }
    }

    @OnBothSlurms
    void mendsMps(String version) {
        try (Lab own = Lab.start(version)) {
            lab = own;
            List<String> jobs =
                    new ArrayList<>(List.of(lab.runJob("alice", "--gres=mps:50"), lab.runJob("bob", "--gres=mps:50")));
            assertThat(gresdeck.run("doctor", lab.admin()).out())
                    .contains("[mps-not-running]")
                    .doesNotContain("[mps-one-gpu", "[mps-users");
            gresdeck.run("mps", "start", "mps01", "--gpus", "0", "--override", "--yes", lab.admin())
                    .succeeded();
            assertThat(gresdeck.run("doctor", lab.admin()).out())
                    .contains("[mps-users-take-turns]")
                    .doesNotContain("[mps-not-running");
            fix("mps-users-take-turns", "--override");
            assertThat(found("mps-users-take-turns")).isEmpty();
            gresdeck.run("mps", "stop", "mps01", "--override", "--yes", lab.admin())
                    .succeeded();

            jobs.add(lab.submit("bob", "exec sleep 999", "--gres=mps:50"));
            assertThat(found("mps-one-gpu", "--no-scan"))
                    .singleElement()
                    .asString()
                    .contains("job " + jobs.get(2), "\"gpus\":2");
            fix("mps-not-running");
            lab.on("head", "scontrol", "hold", jobs.get(2));
            String another = lab.submit("bob", "exec sleep 999", "--gres=mps:50", "--nice=5");
            assertThat(gresdeck.run("fix", "mps-one-gpu", "--yes", lab.admin()).failedWith(1))
                    .contains("could kill", "--wait");
            Files.writeString(
                    home.resolve("patch"),
                    gresdeck.run("fix", "mps-one-gpu", "--patch", lab.admin())
                            .succeeded()
                            .out());
            assertThat(home.resolve("patch"))
                    .content()
                    .contains("+NodeName=mps01 Name=mps Count=300 Flags=all_sharing");
            lab.cancel(another);
            jobs.forEach(lab::cancel);
            lab.await("an empty node", () -> lab.showNode("mps01").contains("State=IDLE "));
            gresdeck.run("gres", "mps01", "--share", "mps", "--all-sharing", "--yes", lab.admin())
                    .succeeded();
            IntStream.range(0, 3).forEach(i -> lab.runJob("alice", "--gres=mps:50"));
            lab.await("the daemons", () -> lab.daemons("mps01").size() == 2);
            assertThat(gresdeck.run("doctor", lab.admin()).out()).doesNotContain("[mps-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @OnBothSlurms
    void mendsTheOrderOfCardsAndDrift(String version) {
        try (Lab own = Lab.start(version)) {
            lab = own;
            assertThat(found("index-mismatch"))
                    .singleElement()
                    .asString()
                    .contains("[\"gpu02\"]", "IDX 0 is /dev/nvidia0, which nvidia-smi numbers 2");
            fix("index-mismatch");
            assertThat(gresdeck.run("doctor", lab.admin()).out())
                    .doesNotContain("[index-mismatch", "-drift", "Could not check");

            gresdeck.run("compute-mode", "gpu01", "prohibited", "--gpus", "1", "--yes", lab.admin())
                    .succeeded();
            lab.resetGpus();
            lab.on("head", "scontrol", "update", "NodeName=cpu01", "AvailableFeatures=fast", "ActiveFeatures=fast");
            assertThat(gresdeck.run("doctor", lab.admin()).out())
                    .contains("wanted Prohibited, but it is Default", "drops the feature fast");
            fix("settings-drift");
            fix("config-drift");
            assertThat(lab.modes("gpu01")).isEqualTo("DPDD");
            assertThat(lab.configText()).contains("NodeName=cpu01 Features=fast");
            assertThat(gresdeck.run("doctor", lab.admin()).out()).doesNotContain("-drift");
        }
    }
}
