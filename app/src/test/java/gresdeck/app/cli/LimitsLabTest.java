package gresdeck.app.cli;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Gresdeck;
import gresdeck.app.testing.Lab;
import gresdeck.app.testing.Repeats;
import gresdeck.app.testing.WithGresdeck;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Edits of limits and of waiting jobs, against real slurmctld and slurmdbd with a staged queue. */
class LimitsLabTest extends WithGresdeck {
    private static final Pattern STARTS = Pattern.compile("Waiting job (\\d+)\\S* \\(\\w+\\) would start at once");
    private static final long SEED = Long.getLong("seed", 1);

    /** Each # is a random number up to the one after it, or -1. The first seven hold jobs of the staged queue. */
    private static final List<String> EDITS = List.of(
            "--account speech GrpTRES=gres/gpu=#24",
            "--qos normal MaxTRESPerUser=gres/gpu:h100=#48",
            "--account ops --user labadmin MaxJobs=#4",
            "--qos debug MaxJobsPerUser=#4",
            "--qos course MaxTRESPerAccount=gres/gpu=#6",
            "--qos high GrpTRES=gres/gpu=#32",
            "--account teaching GrpTRESRunMins=gres/gpu=#9000",
            "--qos debug MaxTRESPerJob=gres/gpu=#8",
            "--qos high MaxWall=#6000",
            "--account research GrpTRES=gres/gpu=#100",
            "--account speech --user carol GrpJobs=#4",
            "--qos normal GrpTRES=gres/gpu=#80");

    private static Lab lab;

    @BeforeAll
    static void startLab() {
        lab = Lab.startProduction();
        for (int gpus : List.of(1, 2, 4)) {
            for (String job : List.of("carol", "labadmin", "bob -A speech", "dave -q course")) {
                String[] words = (job + " -t 25 --gres=gpu:" + (job.startsWith("dave") ? 1 : gpus)).split(" ");
                lab.submit(words[0], "exec sleep 9999", Arrays.copyOfRange(words, 1, words.length));
            }
        }
    }

    @AfterAll
    static void stopLab() {
        if (lab != null) {
            lab.close();
        }
    }

    private Gresdeck.Result run(String line) {
        return gresdeck.run(List.of(line.split(" ")), lab.admin());
    }

    private static String stored() {
        return lab.sh("head", "sacctmgr -P show assoc; sacctmgr -P show assoc woplimits; sacctmgr -P show qos");
    }

    /** The jobs that run once backfill has gone through the queue anew. */
    private static Set<String> runningWhenSettled() {
        Supplier<Long> cycles =
                () -> Long.parseLong(lab.sh("head", "sdiag | awk '/Total cycles/ { count = $3 } END { print count }'")
                        .strip());
        lab.await(
                "jobs to end",
                () -> lab.on("head", "squeue", "-h", "-t", "completing").isBlank());
        long before = cycles.get();
        lab.await("backfill", () -> {
            // Backfill does not run while nothing has changed.
            lab.on("head", "scontrol", "update", "JobId=" + StagedQueue.id("dependency"), "Comment=" + before);
            return cycles.get() > before + 1;
        });
        return lab.on("head", "squeue", "-h", "-t", "running", "-o", "%A")
                .lines()
                .collect(toCollection(TreeSet::new));
    }

    @Test
    void theJobsThatTheReviewNamesStartAndUndoRestoresTheLimits() {
        Random dice = new Random(SEED);
        int edits = Repeats.ALL ? 30 : 2;
        List<String> misses = new ArrayList<>();
        int started = 0;
        for (int done = 0; done < edits; ) {
            String[] edit = EDITS.get(dice.nextInt(dice.nextBoolean() ? 7 : EDITS.size()))
                    .split("#", -1);
            String line =
                    "limits set " + edit[0] + (dice.nextInt(5) == 0 ? -1 : 1 + dice.nextInt(Integer.parseInt(edit[1])));
            if (!run(line + " --override --dry-run").succeeded().out().contains("sacctmgr")) {
                continue;
            }
            Set<String> before = runningWhenSettled();
            String limits = stored();
            String review = run(line + " --override --yes").succeeded().out();
            Set<String> said = STARTS.matcher(review)
                    .results()
                    .map(match -> match.group(1))
                    .collect(toCollection(TreeSet::new));
            Set<String> seen = runningWhenSettled();
            seen.removeAll(before);
            assertThat(stored()).isNotEqualTo(limits);
            run("undo --override --yes").succeeded();
            assertThat(stored()).isEqualTo(limits);
            System.out.println(line + ": said " + said + ", started " + seen);
            if (!said.equals(seen)) {
                misses.add(review + "Slurm started " + seen);
            }
            started += seen.size();
            seen.forEach(job -> lab.sh(
                    "head",
                    "scontrol requeue %1$s; until squeue -hj %1$s -t PD | grep -q .; do sleep 0.3; done; scontrol update JobId=%1$s StartTime=now"
                            .formatted(job)));
            done++;
        }
        assertThat(started).isPositive();
        assertThat(misses).hasSizeLessThanOrEqualTo(edits / 30);
    }

    @Test
    void aWaitingJobIsMovedAndMovedBack() {
        String job = lab.submit("bob", "true", "--hold", "-t", "5");
        Supplier<String> settings = () ->
                lab.on("head", "squeue", "-h", "-j", job, "-o", "%P %q %a %y").strip();

        run("job set " + job + " Partition=train QOS=high Nice=7 --yes").succeeded();
        assertThat(settings.get()).isEqualTo("train high vision 7");
        run("undo --yes").succeeded();
        assertThat(settings.get()).isEqualTo("batch normal vision 0");
        assertThat(run("job set " + job + " Account=teaching --yes").failedWith(1))
                .contains("no association");
        assertThat(run("job set " + job + " QOS=hihg --yes").failedWith(2)).contains("Did you mean high");
    }

    @Test
    void someTasksOfAnArrayGetAnotherQosAndKeepItsThrottle() {
        String array = lab.submit("bob", "true", "--array=1-4", "--hold", "-t", "5");

        run("job set " + array + "_[1-3] QOS=high --yes").succeeded();
        assertThat(lab.sh("head", "squeue -hr -j " + array + " -o %K:%q | sort | xargs")
                        .strip())
                .isEqualTo("1:high 2:high 3:high 4:normal");

        String throttled = StagedQueue.id("array-throttle");
        run("job set " + throttled + "_3 Nice=1 --yes").succeeded();
        assertThat(run("schedule").succeeded().out()).containsPattern(throttled + "_3 +bob +(?!now)\\S");
    }

    @Test
    void anEditReachesOnlyTheAssociationsOfItsReviewAndNeedsRights() {
        lab.sh("head", "sacctmgr -i add user dave account=teaching partition=debug");
        Supplier<String> limits =
                () -> lab.sh("head", "sacctmgr -nP show assoc user=dave format=partition,maxsubmit | sort | xargs")
                        .strip();

        gresdeck.run(
                        "limits",
                        "set",
                        "--account",
                        "teaching",
                        "--user",
                        "dave",
                        "--partition",
                        "",
                        "MaxSubmitJobs=90",
                        "--yes",
                        lab.admin())
                .succeeded();
        assertThat(limits.get().split(" ")).containsExactlyInAnyOrder("|90", "debug|");
        assertThat(run("limits set --account teaching --user dave MaxSubmitJobs=80 --yes")
                        .succeeded()
                        .out())
                .contains("90 → 80", "none → 80");
        run("undo --yes").succeeded();
        assertThat(limits.get().split(" ")).containsExactlyInAnyOrder("|90", "debug|");
        assertThat(gresdeck.run("limits", "set", "--qos", "high", "MaxJobs=1", "--dry-run", lab.as("alice"))
                        .failedWith(1))
                .contains("AdminLevel");
    }

    @Test
    void aNodeIsSetDownOnlyWhileEmptyAndACancelledRebootKeepsTheDrain() {
        assertThat(run("node down h01 --reason fire --yes").failedWith(1)).contains("job");
        run("node down a04 --reason fire --yes").succeeded();
        assertThat(lab.showNode("a04")).contains("State=DOWN", "fire");
        run("undo --yes").succeeded();
        assertThat(lab.showNode("a04")).contains("DRAIN", "fan 2 is failing").doesNotContain("DOWN");

        run("node cancel-reboot h[01,09] --yes").succeeded();
        assertThat(lab.showNode("h01")).doesNotContain("REBOOT", "DRAIN");
        assertThat(lab.showNode("h09")).contains("DRAIN").doesNotContain("REBOOT");
    }

    @Test
    void nodesAreReservedForAnAccount() {
        run("reserve a06 --name demo --accounts speech --start 2099-01-01T10:00 --duration 1h --yes")
                .succeeded();
        assertThat(lab.on("head", "scontrol", "show", "reservation", "demo"))
                .contains("Accounts=speech")
                .doesNotContain("MAINT");
        run("undo --yes").succeeded();
        assertThat(lab.on("head", "scontrol", "show", "reservation")).doesNotContain("demo");
    }

    @ParameterizedTest
    @ValueSource(strings = {"None", "Operator", "Admin"})
    void aMissingRightIsNamedExactlyWhereSlurmThenRefuses(String level) {
        lab.sh("head", "sacctmgr -i modify user alice set adminlevel=" + level + " || :");
        try {
            for (String line : List.of(
                    "drain a06 --reason rights", "reserve a06 --name rights --start 2099-01-01T10:00 --duration 1h")) {
                Gresdeck.Result result = gresdeck.run(List.of(line.split(" ")), "--yes", lab.as("alice"));
                boolean isRefused = level.equals("None") || (level.equals("Operator") && line.startsWith("drain"));
                assertThat(result.status()).as(line).isEqualTo(isRefused ? 1 : 0);
                assertThat(result.out().contains("Slurm will refuse this"))
                        .as(line)
                        .isEqualTo(isRefused);
                if (!isRefused) {
                    run("undo --yes").succeeded();
                }
            }
        } finally {
            lab.sh("head", "sacctmgr -i modify user alice set adminlevel=None || :");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "dave, set JOB Nice=5, true",
        "alice, set JOB Nice=5, false",
        "alice, set JOB Nice=-5, true",
        "alice, time-limit JOB +1m, false",
        "dave, cancel JOB, true",
        "carol, set JOB Nice=5, false"
    })
    void aJobsOwnerAndItsCoordinatorAreWarnedOnlyOfWhatSlurmRefuses(String user, String action, boolean isRefused) {
        String job = lab.submit("alice", "exec sleep 9999", "--hold", "-t", "5");
        lab.sh("head", "sacctmgr -i add coordinator account=research names=carol");
        try {
            Gresdeck.Result result =
                    gresdeck.run("job", List.of(action.replace("JOB", job).split(" ")), "--yes", lab.as(user));
            assertThat(result.status()).as(result.out() + result.err()).isEqualTo(isRefused ? 1 : 0);
            assertThat(result.out().contains("Slurm will refuse this")).isEqualTo(isRefused);
        } finally {
            lab.sh("head", "scancel " + job + "; sacctmgr -i remove coordinator account=research names=carol");
        }
    }
}
