package gresdeck.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import java.util.List;
import java.util.Map;

/** What {@code why} must say of each job that dev/lab/stage-queue leaves waiting, by the job's name. */
final class StagedQueue {
    static final Map<String, String> ANSWERS = Map.ofEntries(
            Map.entry(
                    "user-h100-limit",
                    "QOS normal allows each user 24 h100 GPUs.*by alice: 24 h100 GPUs, through job 6"
                            + " .alice.*enough is free by"),
            Map.entry(
                    "qos-group-limit",
                    "QOS high allows 16 GPUs in all.*job 7 .bob. with 8, job 10 .carol. with 8.*enough is free by"),
            Map.entry(
                    "account-limit",
                    "Account speech may use 12 GPUs in all.*job 10 .carol. with 8, job 11 .bob. with 4"),
            Map.entry("run-minutes-limit", "Account teaching may use 3000 GPU-minutes.*job 12 .dave.*needs 1200 more"),
            Map.entry(
                    "per-account-limit", "QOS course allows each account 2 GPUs.*by teaching: 2 GPUs, through job 12"),
            Map.entry("job-count-limit", "User labadmin in account ops may have 1 running job.*job 13"),
            Map.entry("partition-qos-jobs", "QOS debug allows each user 1 running job.*job 14"),
            Map.entry("partition-qos-size", "QOS debug allows each job 2 GPUs.*asks for 4 GPUs. It never starts"),
            Map.entry("qos-wall-limit", "time limit of 1-00:00:00.*asks for 2-00:00:00.*Another limit also holds it"),
            Map.entry("partition-time-limit", "above the partition's 7-00:00:00"),
            Map.entry("maintenance", "reserved by firmware from .*within the job's time limit"),
            Map.entry("reservation", "Reservation workshop starts in"),
            Map.entry("drained-node", "a04: drained"),
            Map.entry("licence", "licence 'solver', and 2 of 2 are in use by job 15"),
            Map.entry("dependency", "Job 6 .alice. is running until"),
            Map.entry("dependency-failed", "Job 3 .bob. has ended as FAILED"),
            Map.entry("begin-time", "It may start from"),
            Map.entry("held-by-user", "Its owner or an administrator can release it"),
            Map.entry("held-by-admin", "An administrator can release it"),
            Map.entry("array-throttle", "The limit is 1 at a time. Running: job 16_1"),
            Map.entry("resources", "0 of 8 GPUs free.*Slurm expects it to start at .* on h.04-05,08"),
            Map.entry("one-switch", "under 2 leaf switches, and --switches allows 1.*Ahead of it: job 37"),
            Map.entry(
                    "priority",
                    "planned h.04-05,08. for job 37.*Ahead of it: job 37 .*deciding factor is TRES.*Ahead"
                            + " of it: job 38"));

    /** Jobs are numbered in the order of the script. */
    private static final List<String> FROM_18 = List.of(
            "user-h100-limit",
            "qos-group-limit",
            "account-limit",
            "run-minutes-limit",
            "per-account-limit",
            "job-count-limit",
            "partition-qos-jobs",
            "partition-qos-size",
            "qos-wall-limit",
            "partition-time-limit",
            "maintenance",
            "reservation",
            "drained-node",
            "licence",
            "dependency",
            "dependency-failed",
            "begin-time",
            "held-by-user",
            "held-by-admin",
            "resources",
            "one-switch",
            "priority");

    private StagedQueue() {}

    static String id(String name) {
        return name.equals("array-throttle") ? "16" : Integer.toString(18 + FROM_18.indexOf(name));
    }

    static void assertAnswers(Gresdeck gresdeck, List<String> source) {
        ANSWERS.forEach((name, answer) -> assertThat(
                        gresdeck.run("why", id(name), source).succeeded().out())
                .as(name)
                .containsPattern("(?s)" + answer));
    }
}
