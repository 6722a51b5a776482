package gresdeck.app.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.place.JobEnvironment;
import gresdeck.model.text.Hostlist;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class PlacementLabTest extends WithGresdeck {
    @Test
    void theScheduleCallsNoJobNeverThatSlurmWouldStart() {
        try (Lab small = Lab.startGrowing("24.11", "shared")) {
            small.on("head", "scontrol", "create", "PartitionName=short", "Nodes=g1", "MaxTime=30", "DefMemPerCPU=10");
            small.runJob("alice", "-w", "g1", "--gres=gpu:2", "-t", "100");
            small.on("head", "scontrol", "update", "NodeName=g2", "State=DRAIN", "Reason=x", "ResumeAfter=600");
            String shortened = small.submit("bob", "true", "-p", "short", "-t", "60", "--time-min=10", "--gres=gpu:2");
            String allMemory = small.submit("bob", "true", "-w", "g1", "-t", "10", "--mem=0");
            String resumed = small.submit("bob", "true", "-w", "g2", "-t", "10");
            JsonNode schedule =
                    gresdeck.run("schedule", "--json", small.admin()).json();
            Map<String, JsonNode> rows = schedule.get("jobs")
                    .valueStream()
                    .collect(toMap(row -> row.get("id").asString(), row -> row));
            Instant inAnHour = Instant.parse(schedule.get("at").asString()).plusSeconds(3600);
            assertThat(List.of(shortened, allMemory))
                    .allSatisfy(job -> assertThat(
                                    Instant.parse(rows.get(job).get("start").asString()))
                            .isAfter(inAnHour));
            assertThat(rows.get(resumed).get("reason").asString()).contains("set to resume later");
        }
    }

    @OnBothSlurms
    void aWaitIsExplainedAndTheProposedChangeStarts(String version) {
        Lab lab = Lab.shared(version);
        lab.runJob("alice", "-p", "nomem", "--gres=gpu:1", "--mem=200G", "-t", "90");
        String waiting = lab.submit("bob", "true", "-p", "nomem", "--gres=gpu:1");
        JsonNode why = gresdeck.run("why", waiting, "--json", lab.admin()).json();
        assertThat(why.at("/passedOver/0/reason").asString()).contains("50 GiB of 250 GiB memory free", "no default");
        assertThat(Instant.parse(why.get("estimatedStart").asString()))
                .isBetween(Instant.now().plusSeconds(85 * 60), Instant.now().plusSeconds(91 * 60));
        assertThat(gresdeck.run("drain", "gpu03", "--reason", "x", "--dry-run", lab.admin())
                        .out())
                .contains(
                        "4 of 14 a100 in service will be unavailable",
                        "job " + waiting + " (bob) could not start at all");
        lab.cancel(waiting);
        assertThat(why.get("change").asString()).isEqualTo("add --mem=50G");
        lab.runJob("bob", "-p", "nomem", "--gres=gpu:1", "--mem=50G");
    }

    @OnBothSlurms
    void aHeterogeneousJobWaitsForItsPartWithoutRoom(String version) {
        Lab lab = Lab.shared(version);
        lab.runJob("alice", "-w", "gpu01", "--gres=gpu:2");
        String waiting = lab.submit("bob", "true", "--gres=gpu:1", "--mem=1536M", ":", "--gres=gpu:4", "-w", "gpu01");
        assertThat(gresdeck.run("why", waiting, lab.admin()).succeeded().out())
                .contains(waiting + "+1 cannot", "gpu01: 2 of 4 GPUs free");
    }

    @OnBothSlurms
    void rareRequestsGetTheNodesThatSlurmGives(String version) {
        Lab lab = Lab.shared(version);
        for (String request :
                List.of("-N2-4 --gpus=3", "-N1-3 -n3 --gpus-per-task=1", "-N2 -C [volta|ampere] --gres=gpu:1")) {
            JsonNode predicted = gresdeck.run("place", "--json", lab.admin(), "--", List.of(request.split(" ")))
                    .json();
            String job = lab.runJob("alice", request.split(" "));
            assertThat(predicted.get("nodes").findValuesAsString("name"))
                    .as(request)
                    .isEqualTo(Hostlist.expand(lab.on("head", "squeue", "-h", "-j", job, "-o", "%N")
                            .strip()));
            lab.cancel(job);
            lab.await("an empty queue", () -> lab.on("head", "squeue", "-h").isBlank());
        }
    }

    @OnBothSlurms
    void aSnapshotKnowsThatAJobWaitsForAWholeNodeAndAReservation(String version) {
        Lab lab = Lab.shared(version);
        lab.runJob("alice", "-w", "gpu01", "-t", "30");
        lab.on(
                "head",
                "scontrol",
                "create",
                "reservation",
                "reservationname=repair",
                "nodes=gpu01",
                "users=root",
                "starttime=now+40minutes",
                "duration=60");
        try {
            String waiting = lab.submit("bob", "true", "-w", "gpu01", "--exclusive", "-t", "20");
            Path snapshot = home.resolve("snapshot");
            gresdeck.run("snapshot", snapshot, lab.admin());
            JsonNode why =
                    gresdeck.run("why", waiting, "--json", "--from", snapshot).json();
            assertThat(why.get("request").asString()).contains("--exclusive");
            assertThat(Instant.parse(why.get("estimatedStart").asString()))
                    .isBetween(Instant.now().plusSeconds(95 * 60), Instant.now().plusSeconds(101 * 60));
        } finally {
            lab.on("head", "scontrol", "delete", "reservationname=repair");
        }
    }

    @OnBothSlurms
    void predictedEnvironmentsEqualRealJobs(String version) {
        try (Lab lab = Lab.start(version)) {
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "printf '#!/bin/sh\\n/usr/bin/env >/home/prolog.$SLURM_JOB_ID\\n' >/home/p; chmod 755"
                            + " /home/p; echo Prolog=/home/p >>/etc/slurm/slurm.conf; scontrol reconfigure");
            lab.runJob("bob", "--gres=gpu:1", "-w", "gpu01");
            for (String request : List.of(
                    "--gres=gpu:2 -w gpu01",
                    "--gres=gpu:a100:1,gpu:gv100:1",
                    "--gres=gpu:mi200:1",
                    "--gres=mps:30",
                    "--gres=shard:2")) {
                JsonNode predicted = gresdeck.run(
                                "place", "--json", "--env", lab.admin(), "--", List.of(request.split(" ")))
                        .json()
                        .get("environment");
                String job = lab.submit(
                        "alice",
                        "env >/home/alice/batch; env -u SLURM_JOB_GPUS srun env >/home/alice/step",
                        ("--wait " + request).split(" "));
                lab.await(
                        "an idle node",
                        () -> !lab.on("head", "sinfo", "-h", "-o", "%t").contains("comp"));
                Map<String, String> real = Map.of(
                        "prolog",
                        lab.on("head", "cat", "/home/prolog." + job),
                        "batch-script",
                        lab.on("head", "cat", "/home/alice/batch"),
                        "srun-step",
                        lab.on("head", "cat", "/home/alice/step"),
                        "salloc-shell",
                        lab.on("head", "sh", "-c", "salloc " + request + " env"));
                lab.await(
                        "the allocation to end",
                        () -> lab.on("head", "squeue", "-h").lines().count() == 1);
                real.forEach((place, text) -> assertThat(predicted.get(place).properties().stream()
                                .map(value ->
                                        value.getKey() + "=" + value.getValue().asString()))
                        .as(request + " in " + place)
                        .containsExactlyInAnyOrderElementsOf(text.lines()
                                .filter(line -> JobEnvironment.VARIABLES.contains(line.split("=")[0])
                                        && !(place.equals("srun-step") && line.startsWith("SLURM_JOB_GPUS")))
                                .toList()));
            }
        }
    }
}
