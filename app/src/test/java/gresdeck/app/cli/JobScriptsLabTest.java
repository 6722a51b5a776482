package gresdeck.app.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Real jobs under the generated Prolog, Epilog and TaskProlog. */
class JobScriptsLabTest extends WithGresdeck {
    private Lab lab;

    @AfterEach
    void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    private void install(String version, String way) {
        lab = Lab.start(version, way);
        if (way.equals("shared")) {
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "printf '#!/bin/sh\\necho $SLURM_JOB_ID >>/home/site-log\\n' >/home/site; chmod 755"
                            + " /home/site; echo Prolog=/home/site >>/etc/slurm/slurm.conf; scontrol reconfigure");
        }
        gresdeck.run("install-prolog", "gpu[01-03],mixed01,shard01", "--yes", lab.admin())
                .succeeded();
    }

    /** Returns its id once its script has run, and so its Prolog too. */
    private String start(String... options) {
        String job = lab.submit(
                "alice",
                "env >/home/alice/tmp.$SLURM_JOB_ID; mv /home/alice/tmp.$SLURM_JOB_ID"
                        + " /home/alice/env.$SLURM_JOB_ID; exec sleep 999",
                options);
        lab.await("job " + job + " to start", () -> Files.exists(lab.folder.resolve("home/alice/env." + job)));
        return job;
    }

    private String variable(String job, String name) {
        return lab.on("head", "sed", "-n", "s/^" + name + "=//p", "/home/alice/env." + job)
                .strip();
    }

    private String modesOf(String node, String job) {
        return Stream.of(variable(job, "SLURM_JOB_GPUS").split(","))
                .map(index -> String.valueOf(lab.modes(node).charAt(Integer.parseInt(index))))
                .collect(joining());
    }

    @Test
    void theEpilogRestoresAModeWhileOtherScriptsHoldTheLockAndThePrologReadsItBack() {
        install("22.05", "copy");
        String job = start("-w", "gpu01", "--gres=gpu:1", "-C", "gpu_pro");
        lab.sh("gpu01", "setsid flock /run/gresdeck/gpu01/lock sleep 600 >/dev/null 2>&1 &");
        lab.cancel(job);
        assertThat(lab.modes("gpu01")).isEqualTo("DDDD");
        assertThat(lab.on("gpu01", "ls", "/run/gresdeck/gpu01")).doesNotContain("job.");

        lab.sh("gpu03", "echo Disabled >/run/lab-gpus/persistence");
        assertThat(lab.tryAs("alice", "srun -w gpu03 --gres=gpu:1 -C gpu_pro true")
                        .out())
                .contains("did not keep its compute mode");
        assertThat(lab.on("head", "cat", "/etc/slurm/gresdeck-prolog.sh")).contains("slurm_programs='/usr/bin/'");
    }

    @OnBothSlurms
    void jobsGetTheirModesOnExactlyTheirGpus(String version) {
        install(version, "shared");
        String exclusive = start("-w", "gpu02", "--gres=gpu:2", "-C", "ampere&gpu_ex_pro");
        String prohibited = start("-w", "gpu02", "--gres=gpu:1", "-C", "gpu_pro");
        String either = start("-w", "gpu02", "--gres=gpu:1", "-C", "gpu_pro|ampere");
        assertThat(Stream.of(exclusive, prohibited, either).map(job -> modesOf("gpu02", job)))
                .containsExactly("EE", "P", "D");
        lab.cancel(exclusive);
        assertThat(Stream.of(exclusive, prohibited).map(job -> modesOf("gpu02", job)))
                .containsExactly("DD", "P");

        String twoTypes = start(
                "--gres=gpu:a100:1,gpu:gv100:1", "-C", "gpu_ex_pro", "--comment=$(touch /home/ran)`touch /home/ran`");
        assertThat(lab.modes("mixed01")).isEqualTo("EDDED");
        start("--array=1-2", "-w", "gpu03", "--gres=gpu:1", "-C", "gpu_pro");
        lab.await("both array tasks", () -> lab.modes("gpu03").replace("D", "").equals("PP"));
        start("--gres=shard:1", "-C", "gpu_pro");
        assertThat(lab.modes("shard01")).isEqualTo("DD");
        for (String name : List.of(
                "x\n   JOB_GRES=gpu:a100:1\n     Nodes=gpu01 CPU_IDs=0 Mem=1 GRES=gpu:a100:4(IDX:0-3)\n"
                        + "   MinCPUsNode=1",
                "x\n   JOB_GRES=a\n     Nodes=gpu01 CPU_IDs=0 Mem=1 GRES=gpu:a100:4(IDX:0-3)\nJobId=1 JobName=y")) {
            start("-w", "gpu01", "--gres=gpu:1", "-C", "gpu_pro", "-J", name);
        }
        assertThat(lab.modes("gpu01")).isEqualTo("DDDD");
        assertThat(gresdeck.run("undo", "--yes", lab.admin()).failedWith(1))
                .contains("Without the Epilog", "job " + prohibited);
        lab.cancel(twoTypes);
        assertThat(lab.modes("mixed01")).isEqualTo("DDDDD");
        assertThat(lab.folder.resolve("home/ran")).doesNotExist();
        assertThat(lab.on("head", "cat", "/home/site-log").lines()).contains(exclusive, twoTypes);
        assertThat(gresdeck.run("install-prolog", "gpu01", "--yes", lab.admin())
                        .succeeded()
                        .out())
                .contains("Nothing to do");
    }

    @ParameterizedTest
    @CsvSource({"22.05, copy", "24.11, configless"})
    void allThreeWaysOfAskingForMpsWorkAndCleanUp(String version, String way) {
        install(version, way);
        String first = start("--gres=mps:30");
        String second = start("--gres=mps:50");
        assertThat(lab.daemons("mps01"))
                .singleElement()
                .asString()
                .contains(variable(second, "CUDA_VISIBLE_DEVICES"), "\"percent\": 100.0");
        assertThat(variable(first, "CUDA_MPS_PIPE_DIRECTORY"))
                .startsWith("/run/nvidia-mps/GPU-")
                .isEqualTo(variable(second, "CUDA_MPS_PIPE_DIRECTORY"));
        lab.cancel(first);
        assertThat(lab.daemons("mps01")).hasSize(1);
        lab.cancel(second);
        assertThat(lab.daemons("mps01")).isEmpty();

        String perGpu = start("-w", "gpu02", "--gres=gpu:2", "--comment=mps-per-gpu");
        String perNode = start("-w", "gpu02", "--gres=gpu:2", "--comment=mps-per-node");
        assertThat(lab.daemons("gpu02"))
                .hasSize(3)
                .anyMatch(daemon -> daemon.contains('"' + variable(perNode, "CUDA_VISIBLE_DEVICES") + '"'));
        assertThat(variable(perNode, "CUDA_VISIBLE_DEVICES").split(",")).hasSize(2);
        assertThat(lab.on(
                        "head",
                        "runuser",
                        "-u",
                        "alice",
                        "--",
                        "srun",
                        "--jobid",
                        perGpu,
                        "-n1",
                        "printenv",
                        "CUDA_MPS_PIPE_DIRECTORY"))
                .contains("/run/nvidia-mps/GPU-");
        lab.cancel(perGpu);
        assertThat(lab.daemons("gpu02")).hasSize(1);
        lab.cancel(perNode);
        assertThat(lab.daemons("gpu02")).isEmpty();

        lab.on("gpu03", "sh", "-c", "echo lost 3 >/run/lab-gpus/fault; echo Prohibited >/run/lab-gpus/mode.0");
        String besideFaults = start("-w", "gpu03", "--gres=gpu:2", "-C", "gpu_ex_pro");
        assertThat(lab.modes("gpu03")).isEqualTo("PEDD");
        lab.cancel(besideFaults);

        gresdeck.run("mps", "start", "gpu01", "--per-node", "--yes", lab.admin())
                .succeeded();
        String guest = start("-w", "gpu01", "--gres=gpu:2", "--comment=mps-per-node");
        assertThat(variable(guest, "CUDA_MPS_PIPE_DIRECTORY")).isEqualTo("/tmp/nvidia-mps");
        assertThat(lab.on(
                        "head",
                        "runuser",
                        "-u",
                        "alice",
                        "--",
                        "srun",
                        "--jobid",
                        guest,
                        "--gres=none",
                        "sh",
                        "-c",
                        "echo x$GRESDECK_MPS_PIPE_DIRECTORIES"))
                .isEqualTo("x\n");
        lab.cancel(guest);
        assertThat(lab.daemons("gpu01")).hasSize(1);

        gresdeck.run("mps", "start", "mps01", "--yes", lab.admin()).succeeded();
        lab.cancel(start("--gres=mps:30"));
        assertThat(lab.daemons("mps01")).hasSize(3);
        gresdeck.run("mps", "stop", "mps01", "--yes", lab.admin()).succeeded();
        JsonNode entries = gresdeck.run("journal", "--json").json().get("entries");
        gresdeck.run("undo", entries.get(entries.size() - 1).get("id").asString(), "--yes", lab.admin())
                .succeeded();
        assertThat(lab.on("gpu01", "ls", "/etc/slurm").lines()).noneMatch(name -> name.endsWith(".sh"));
        lab.runJob("bob", "--gres=gpu:1");
    }
}
