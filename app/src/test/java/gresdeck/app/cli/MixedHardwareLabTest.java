package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

class MixedHardwareLabTest extends WithGresdeck {
    private static final String NODE = "NodeName=mixed01 CPUs=16 RealMemory=64000"
            + " Gres=gpu:a100:2,gpu:rtx3090:1,gpu:gv100:2,gpu:mi100:1,gpu:mi200:2\nPartitionName=gpu"
            + " Nodes=mixed01 Default=YES DefMemPerCPU=1000\n";
    private static final String ORDER = "gv100,mi100,rtx3090,mi200,a100";
    private static final Path CGROUP_V1 = Path.of("/sys/fs/cgroup/devices");

    private static String linesOfMixed(String file) throws IOException {
        return Files.readAllLines(Checkout.ROOT.resolve("dev/lab/cluster/" + file)).stream()
                .filter(line -> line.matches("(NodeName=)?mixed01 .*"))
                .collect(joining("\n", "", "\n"));
    }

    /** What each task is told, as CUDA/ROCR/HIP. */
    private static List<String> told(Lab lab, String options) {
        return lab.tryAs(
                        "alice",
                        "srun -Q " + options
                                + " sh -c 'echo $CUDA_VISIBLE_DEVICES/$ROCR_VISIBLE_DEVICES/$HIP_VISIBLE_DEVICES'")
                .succeeded()
                .out()
                .lines()
                .sorted()
                .toList();
    }

    private static String typeOfAnUntypedJob(Lab lab) {
        return lab.on("head", "scontrol", "-d", "show", "job", lab.runJob("alice", "--gres=gpu:1"))
                .replaceAll("(?s).*gpu:([\\w.]+):1\\(IDX.*", "$1");
    }

    @OnBothSlurms
    void aConfigThatKillsSlurmdIsMendedAndEachVendorGetsItsOwnNumbers(String version) throws IOException {
        String broken = "AutoDetect=nvml\n"
                + linesOfMixed("gres.conf")
                        .replaceAll("(?m)(nvidia\\S+)$", "$1 Flags=nvidia_gpu_env")
                        .replaceAll("(?m)(renderD\\S+)$", "$1 Flags=amd_gpu_env");
        try (Lab lab = Lab.startBroken(
                version,
                Lab.write(home.resolve("cluster"), Lab.settings() + NODE, broken, linesOfMixed("hardware.txt")))) {
            lab.await("slurmd to exit", () -> lab.slurmdGaveUp("mixed01"));
            assertThat(gresdeck.run("doctor", "--no-scan", lab.admin()).failedWith(1))
                    .contains("[mixed-vendors]", "differ in their env Flags");

            gresdeck.run("fix", "mixed-vendors", "--yes", "--from", lab.folder.resolve("etc/slurm"))
                    .succeeded();
            lab.on("head", "systemctl", "restart", "slurmctld");
            lab.on("mixed01", "systemctl", "start", "slurmd");

            assertThat(told(lab, "--gres=gpu:mi200:2")).containsExactly("/1,2/0,1");
            assertThat(told(lab, "--gres=gpu:gv100:2")).containsExactly("3,4//");
            assertThat(told(lab, "--gres=gpu:rtx3090:1,gpu:mi100:1")).containsExactly("2/0/0");
            assertThat(told(lab, "-n7 --gpus-per-task=1"))
                    .containsExactly("/0/0", "/1/0", "0//", "1//", "2//", "3//", "4//");
            lab.on("mixed01", "chmod", "660", "/dev/dri/renderD128");
            assertThat(told(lab, "-c1")).containsExactly("//");
            assertThat(told(lab, "--gres=gpu:rtx3090:1")).containsExactly("2//");
            assertThat(gresdeck.run("doctor", lab.admin()).succeeded().out()).doesNotContain("[mixed-vendors");
        }
    }

    @OnBothSlurms
    void theScriptRejectsUntypedRequestsOnSubmitAndOnModify(String version) throws IOException {
        try (Lab lab = Lab.start(version)) {
            String old = lab.submit("alice", "true", "--hold", "--gres=gpu:1");
            Path folder = lab.folder.resolve("etc/slurm");
            assertThat(gresdeck.run("doctor", "--no-scan", lab.admin()).out()).contains("[untyped-requests]");
            Files.writeString(
                    folder.resolve("slurm.conf"),
                    gresdeck.run("export", "job-submit", folder, lab.admin())
                            .succeeded()
                            .out(),
                    StandardOpenOption.APPEND);
            lab.on("head", "systemctl", "restart", "slurmctld");
            Function<String, Gresdeck.Result> submit =
                    options -> lab.tryAs("alice", "sbatch --parsable --hold " + options + " --wrap true");

            for (String untyped : List.of(
                    "--gpus=2",
                    "--gres=gpu:2",
                    "--gres=gpu",
                    "--gpus-per-node=1",
                    "-n1 --gpus-per-task=1",
                    "-n2 -c2 --gpus-per-task=1",
                    "--sockets-per-node=1 --gpus-per-socket=1",
                    "-n2 --ntasks-per-gpu=2",
                    "--gres=gpu:a100:0 -n2 --ntasks-per-gpu=1",
                    "-p nomem,gpu -G1")) {
                assertThat(submit.apply(untyped).failedWith(1)).as(untyped).contains("Name a GPU type", "a100");
            }
            for (String fine : List.of(
                    "--gpus=a100:2",
                    "--gres=gpu:a100:2",
                    "--gres=gpu:a100",
                    "--gpus-per-node=a100:1",
                    "-n2 -c2 --gpus-per-task=a100:1",
                    "--gres=gpu:1g.10gb:1",
                    "--gres=shard:1",
                    "--gres=gpu:0",
                    "-c2",
                    "-p cpu")) {
                submit.apply(fine).succeeded();
            }
            String typed = submit.apply("--gres=gpu:a100:1").out().strip();
            lab.tryAs("alice", "scontrol update job=" + typed + " gres=gpu:2").failedWith(1);
            lab.tryAs("alice", "scontrol update job=" + typed + " gres=gpu:a100:2")
                    .succeeded();
            lab.tryAs("alice", "scontrol update job=" + old + " name=renamed").succeeded();
            lab.tryAs("alice", "scontrol update job=" + old + " partition=nomem")
                    .failedWith(1);
            assertThat(gresdeck.run("doctor", "--no-scan", lab.admin()).out()).doesNotContain("untyped-requests");

            String own = "function slurm_job_submit(job) if job.name == 'no' then return slurm.ERROR end return"
                    + " slurm.SUCCESS end\nfunction slurm_job_modify() return slurm.SUCCESS end\n";
            Files.writeString(folder.resolve("job_submit.lua"), own);
            String steps = gresdeck.run("export", "job-submit", folder, "--partitions", "nomem", lab.admin())
                    .succeeded()
                    .err();
            assertThat(folder.resolve("job_submit.lua")).hasContent(own);
            Files.writeString(
                    folder.resolve("job_submit.lua"),
                    steps.replaceAll("(?s).*(dofile\\S+).*", "$1"),
                    StandardOpenOption.APPEND);
            lab.on("head", "systemctl", "restart", "slurmctld");
            submit.apply("-p nomem -G1").failedWith(1);
            submit.apply("-J no").failedWith(1);
            submit.apply("-G1").succeeded();
        }
    }

    @OnBothSlurms
    void theWeakestCardGoesFirst(String version) throws IOException {
        try (Lab lab = Lab.start(version)) {
            assertThat(gresdeck.run("weakest-first", ORDER, "--yes", lab.admin())
                            .failedWith(1))
                    .contains("mixed01", "ConstrainDevices", "would get 2 × gv100, then 1 × mi100");

            // Not every machine can give the lab cgroups, so here the patch goes in by hand.
            Path patch = Files.writeString(
                    home.resolve("patch"),
                    gresdeck.run("weakest-first", ORDER, "--patch", lab.admin()).out());
            lab.run(List.of("git", "-C", lab.folder.resolve("etc/slurm").toString(), "apply", patch.toString()));
            lab.on("head", "systemctl", "restart", "slurmctld");
            lab.on("mixed01", "systemctl", "restart", "slurmd");
            lab.await("mixed01", () -> lab.showNode("mixed01").matches("(?s).*GresUsed=gpu:gv100.*State=IDLE .*"));
            assertThat(Stream.generate(() -> typeOfAnUntypedJob(lab)).limit(4))
                    .containsExactly("gv100", "gv100", "mi100", "rtx3090");
        }
    }

    @Test
    @EnabledIf(value = "hasCgroupV1", disabledReason = "this machine has no cgroup v1 hierarchy for devices")
    void withConstrainDevicesTheOrderIsRolledOutAndTheNumbersFollow() throws IOException {
        Path cluster = Lab.write(
                home.resolve("cluster"),
                Lab.settings().replace("task/none", "task/cgroup") + NODE,
                linesOfMixed("gres.conf"),
                linesOfMixed("hardware.txt"));
        Files.writeString(cluster.resolve("cgroup.conf"), "ConstrainDevices=yes\n");
        try (Lab lab = Lab.start("22.05", cluster, Map.of())) {
            assertThat(gresdeck.run("doctor", lab.admin()).out()).doesNotContain("[devices-not-constrained");
            gresdeck.run("fix", "mixed-vendors", "--yes", lab.admin()).succeeded();
            gresdeck.run("weakest-first", ORDER, "--yes", lab.admin()).succeeded();
            assertThat(told(lab, "--gres=gpu:a100:1,gpu:mi200:2")).containsExactly("0/0,1/0,1");
            assertThat(told(lab, "-n2 --gpus=mi200:2 --gpu-bind=single:1")).containsExactly("/0/0", "/0/0");
            assertThat(gresdeck.run("doctor", lab.admin()).out()).doesNotContain("[mixed-vendors", "[index-mismatch");
            assertThat(typeOfAnUntypedJob(lab)).isEqualTo("gv100");
            lab.on("head", "scancel", "-u", "alice");
            lab.await("an empty node", () -> lab.showNode("mixed01").contains("State=IDLE "));
            lab.tryAs("root", "find " + CGROUP_V1 + "/slurm_mixed01 -depth -type d -exec rmdir {} +");
        }
    }

    static boolean hasCgroupV1() {
        return Files.isDirectory(CGROUP_V1);
    }
}
