package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.OnBothSlurms;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LiveMapLabTest extends WithGresdeck {
    @OnBothSlurms
    void holdersEqualWhatTheJobsThemselvesSee(String version) throws IOException {
        Lab lab = Lab.shared(version);
        String report =
                "echo $SLURM_JOB_ID $SLURMD_NODENAME $SLURM_JOB_GPUS > /home/alice/seen.$SLURM_JOB_ID; exec sleep 9999";
        lab.on("head", "sh", "-c", "rm -f /home/alice/seen.*");
        lab.submit("alice", report, "--gres=gpu:a100:1,gpu:gv100:1");
        lab.submit("alice", report, "--gres=shard:2", "--array=1-2");
        lab.submit("alice", report, "--gres=shard:3");
        lab.submit("alice", report, "--gres=gpu:1g.10gb:2");
        lab.submit(
                "alice",
                report,
                "--gres=gpu:3",
                "-w",
                "gpu01",
                "--comment=" + imitation("gpu01", 0),
                "-J",
                imitation("gpu02", 3));
        lab.await(
                "six jobs to report",
                () -> lab.on("head", "sh", "-c", "cat /home/alice/seen.* 2>/dev/null; true")
                                .lines()
                                .count()
                        == 6);
        Map<String, Map<String, List<String>>> seen = new TreeMap<>();
        lab.on("head", "sh", "-c", "cat /home/alice/seen.*")
                .lines()
                .map(line -> line.split(" "))
                .forEach(words -> Stream.of(words[2].split(","))
                        .forEach(index -> seen.computeIfAbsent(words[1], node -> new TreeMap<>())
                                .computeIfAbsent(index, key -> new ArrayList<>())
                                .add(words[0])));

        assertThat(Gresdeck.held(gresdeck.run("map", "--json", lab.admin()).json()))
                .usingRecursiveComparison()
                .ignoringCollectionOrder()
                .isEqualTo(seen);
        gresdeck.run("snapshot", home.resolve("s"), lab.admin()).succeeded();
        assertThat(Gresdeck.held(gresdeck.run("map", "--json", "--from", home.resolve("s"))
                                .json())
                        .get("mixed01"))
                .isEqualTo(seen.get("mixed01"));
    }

    private static String imitation(String node, int index) {
        return "x\n   StdIn=/dev/null\n\nJobId=9999 JobName=y\n   UserId=bob(1) GroupId=bob(1)\n   Priority=1\n"
                + "   JobState=RUNNING\n   SubmitTime=Unknown\n   Partition=gpu\n   NodeList="
                + node + "\n   NumNodes=1\n     Nodes=" + node + " CPU_IDs=0 Mem=1 GRES=gpu:a100:1(IDX:" + index
                + ")\n   MinCPUsNode=1\n   WorkDir=/";
    }

    @OnBothSlurms
    void privateDataHidesHoldersButNotUse(String version) throws IOException {
        try (Lab lab = Lab.startSmall(version, "shared", home)) {
            Files.writeString(
                    lab.folder.resolve("etc/slurm/slurm.conf"), "PrivateData=jobs\n", StandardOpenOption.APPEND);
            lab.on("head", "scontrol", "reconfigure");
            String job = lab.runJob("alice", "--gres=gpu:4", "-w", "gpu01");
            Gresdeck.Result hidden = gresdeck.run("map", "--json", lab.as("bob"));
            assertThat(Gresdeck.uses(hidden.json(), "gpu01")).containsOnly("whole");
            assertThat(Gresdeck.held(hidden.json())).isEmpty();
            assertThat(hidden.err()).contains("PrivateData");
            assertThat(gresdeck.run("drain", "gpu01", "--reason", "x", "--dry-run", lab.as("bob"))
                            .out())
                    .contains("cannot see");
            assertThat(Gresdeck.held(gresdeck.run("map", "--json", lab.admin()).json())
                            .get("gpu01")
                            .get("3"))
                    .containsExactly(job);
        }
    }

    @Test
    void aStoppedControllerAndAMissingScontrolAreNamed() {
        try (Lab lab = Lab.startSmall("24.11", "shared", home)) {
            lab.on(
                    "head",
                    "sh",
                    "-c",
                    "echo MessageTimeout=2 >>/etc/slurm/slurm.conf; kill -9 $(cat /run/slurmctld.pid)");
            assertThat(gresdeck.run("map", lab.admin()).failedWith(1)).contains("slurmctld does not answer");
            lab.on("head", "sh", "-c", "touch /home/none; mount --bind /home/none /usr/bin/scontrol");
            assertThat(gresdeck.run("profile", "test", lab.admin()).failedWith(1))
                    .containsPattern("Log in +passed")
                    .containsPattern("Find scontrol +failed +scontrol was not found");
        }
    }

    @Test
    void localCommandsReadTheSameCluster() throws IOException {
        Lab lab = Lab.shared("22.05");
        String job = lab.runJob("bob", "--gres=gpu:mi100:1");
        for (String tool : List.of("scontrol", "squeue")) {
            Files.writeString(
                            home.resolve(tool),
                            "#!/bin/sh\nexec " + lab.folder + "/cluster-ctl on head " + tool + " \"$@\"\n")
                    .toFile()
                    .setExecutable(true);
        }
        assertThat(Gresdeck.held(gresdeck.run("map", "--json", "--local", "--slurm-bin", home)
                        .json()))
                .isEqualTo(Map.of("mixed01", Map.of("5", List.of(job))));
    }
}
