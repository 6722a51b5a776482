package gresdeck.app.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.WithGresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The schedule, on snapshots of real Slurm. */
class ScheduleTest extends WithGresdeck {
    private static final Path PRODUCTION = Checkout.testdata("production-24.11");

    private Map<String, JsonNode> rows(String... options) {
        return gresdeck.run("schedule", "--json", "--from", PRODUCTION, List.of(options))
                .succeeded()
                .json()
                .get("jobs")
                .valueStream()
                .collect(toMap(row -> row.get("id").asString(), row -> row));
    }

    private static Instant start(Map<String, JsonNode> rows, String job) {
        return Instant.parse(rows.get(job).get("start").asString());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
queues.tar.xz              | Gresdeck 582/613, squeue --start 231/613 | Gresdeck 202/216, squeue --start 28/216
queues-ending-early.tar.xz | Gresdeck 551/630, squeue --start 257/630 | Gresdeck 153/184, squeue --start 26/184
""")
    void startsMatchWhatSlurmDidAsOftenAsTheDocsSay(String archive, String all, String held) throws IOException {
        ScheduleScore score = ScheduleScore.of(Checkout.unpacked(archive, home), gresdeck);
        assertThat(score.all).as(String.join("\n", score.misses)).hasToString(all);
        assertThat(score.heldByLimitOrDependency).hasToString(held);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        25 | never   | MaxTRESPerJob gres/gpu=2
        26 | never   | MaxWall
        27 | never   | time limit is above the partition's
        30 | never   | out of service, such as a04
        33 | never   | can no longer be met
        35 | unknown | held
        """)
    void aJobWithoutAStartHasItsCause(String job, String outcome, String cause) {
        JsonNode row = rows().get(job);
        assertThat(row.get("start").isNull()).isTrue();
        assertThat(row.get("outcome").asString()).isEqualTo(outcome);
        assertThat(row.get("never").asBoolean()).isEqualTo(outcome.equals("never"));
        assertThat(row.get("reason").asString()).contains(cause);
    }

    @Test
    void whyAndTheDoctorAgreeWithIt() {
        assertThat(gresdeck.run("why", "25", "--from", PRODUCTION).out())
                .contains("never starts")
                .doesNotContain("Slurm expects");
        assertThat(gresdeck.run("why", "28", "--json", "--from", PRODUCTION)
                        .json()
                        .get("estimatedStart"))
                .isEqualTo(rows().get("28").get("start"));
        assertThat(gresdeck.run("doctor", "--from", PRODUCTION).out())
                .contains("never-starts", "Job 25: QOS debug")
                .doesNotContain("Job 28:");
    }

    /** In the lab, that drain moved job 37 later and job 38 earlier. */
    @Test
    void aDrainHasWinnersToo() {
        Map<String, JsonNode> before = rows();
        Map<String, JsonNode> after = rows("--drained", "a06,h[04-05]");
        assertThat(start(after, "37")).isAfter(start(before, "37"));
        assertThat(start(after, "38")).isBefore(start(before, "38"));
        assertThat(gresdeck.run("drain", "a06,h[04-05]", "--reason", "x", "--dry-run", "--from", PRODUCTION)
                        .out())
                .containsPattern("job 37 .* later")
                .containsPattern("job 38 .* earlier");
    }

    @Test
    void aLargeArrayLeavesTheJobsBehindItTheirEstimate() throws IOException {
        Path snapshot = snapshotWith("ArrayTaskId=1-3", "ArrayTaskId=1-999%1");
        assertThat(gresdeck.run("schedule", "--from", snapshot).out())
                .containsPattern("\n9 +alice +09:10")
                .containsPattern("\n5 +alice +08:54");
    }

    @Test
    void anEndedJobKeepsItsStartForADependencyAndAnArrayEndsWhole() throws IOException {
        Path snapshot = snapshotWith("afterany:8_2", "after:1+180");
        assertThat(gresdeck.run("schedule", "--from", snapshot, "--ended", "1").out())
                .containsPattern("\n9 +alice +11:50");
        Path running = snapshotWith("JobId=1 JobName", "JobId=1 ArrayJobId=8 ArrayTaskId=0 JobName");
        assertThat(gresdeck.run("schedule", "--from", running, "--ended", "8").out())
                .containsPattern("\n2 +alice +now");
    }

    @Test
    void aDrainWaitsForTheTimeThatOverTimeLimitAdds() {
        assertThat(gresdeck.run(
                                "drain",
                                "g4",
                                "--reason",
                                "x",
                                "--dry-run",
                                "--from",
                                Checkout.testdata("cases/overtime-and-repeats/snapshot"))
                        .out())
                .contains("until 09:22 at the latest");
    }

    private Path snapshotWith(String inJobs, String instead) throws IOException {
        return edited(Checkout.testdata("cases/overtime-and-repeats/snapshot"), text -> text.replace(inJobs, instead));
    }

    private Path edited(Path snapshot, UnaryOperator<String> edit) throws IOException {
        Path copy = Files.createTempDirectory(home, "snapshot");
        try (Stream<Path> files = Files.list(snapshot)) {
            for (Path file : files.toList()) {
                Files.writeString(copy.resolve(file.getFileName()), edit.apply(Files.readString(file)));
            }
        }
        return copy;
    }

    @Test
    void aRolloutsDrainIsNotForEverAndHidesNoLimit() throws IOException {
        Path snapshot = edited(
                PRODUCTION,
                text -> text.replaceAll(
                        "(?s)(NodeName=a0[56] Arch.*? State=\\w+)(.*?AveWatts=0\n)",
                        "$1+DRAIN$2   Reason=gresdeck: GPU config change [root@2026-12-29T11:06:34]\n"));
        assertThat(gresdeck.run("schedule", "--from", snapshot).out())
                .containsPattern("\n24 .* unknown .*a Gresdeck change has drained")
                .containsPattern("\n25 .* never .*MaxTRESPerJob gres/gpu=2")
                .containsPattern("\n30 .* never .*such as a04");
    }

    @Test
    void theOverviewCallsAFullNodeFullAndADrainedOneNotWell() throws IOException {
        Path snapshot = edited(
                PRODUCTION,
                text -> text.replaceAll(
                        "(?s)(JobId=9 JobName.*? Reason=)\\S+", "$1ReqNodeNotAvail,_May_be_reserved_for_other_job"));
        assertThat(gresdeck.run("status", "--from", snapshot).out())
                .contains(
                        "BROKEN: none seen, 1 node drained",
                        "1 waiting for nodes that are out or reserved (It would run into");
    }

    @Test
    void anUndrainNamesTheJobsThatGain() {
        assertThat(gresdeck.run("undrain", "a04", "--dry-run", "--from", PRODUCTION)
                        .out())
                .containsPattern("Waiting job 30 .* would start");
    }

    @Test
    void theUndoOfADrainSaysWhatItDoesToTheQueue() {
        gresdeck.run("drain", "h01", "--reason", "x", "--yes", "--demo").succeeded();
        assertThat(gresdeck.run("undo", "--dry-run", "--demo").out()).contains("if all jobs run to their time limits");
    }

    @Test
    void aJobWaitsForANodeThatACampaignReturnsButNotForOneThatIsDrained() {
        Supplier<String> answer = () -> gresdeck.run(
                        "place", "--demo", "--", "-p", "train", "--nodelist=h01", "--gres=gpu:8", "--time=10")
                .out();
        gresdeck.run("drain", "h01", "--reason", "x", "--yes", "--demo").succeeded();
        assertThat(answer.get()).doesNotContain("it starts at");
        gresdeck.run("undo", "--yes", "--demo").succeeded();
        gresdeck.run("maintain", "h01", "--reason", "x", "--yes", "--demo");
        assertThat(answer.get()).containsPattern("it starts at .* on h01");
        gresdeck.run("drain", "h01", "--reason", "bad DIMM", "--yes", "--demo").succeeded();
        assertThat(answer.get()).doesNotContain("it starts at");
    }

    @Test
    void aCampaignsReviewAndTheScheduleAllowForItsWork() {
        Supplier<Instant> start = () -> Instant.parse(gresdeck.run(
                        "place", "--json", "--demo", "--", "-p", "train", "--nodelist=h01", "--gres=gpu:8", "--time=10")
                .json()
                .get("estimatedStart")
                .asString());
        Instant before = start.get();
        gresdeck.run("maintain", "h01", "--reason", "x", "--takes", "4h", "--yes", "--demo");
        assertThat(Duration.between(before, start.get()).toMinutes()).isBetween(235L, 245L);
        assertThat(gresdeck.run("maintain", "h07", "--reason", "y", "--takes", "4h", "--dry-run", "--demo")
                        .out())
                .contains("job 4838 (alice) would start 4 h later");
    }

    @Test
    void theOverviewSaysWhyJobsNeverStart() {
        assertThat(gresdeck.run("status", "--from", PRODUCTION).out())
                .containsPattern("5 can never start .above a limit: 2 .*nodes out of service: 1");
    }

    @Test
    void furtherNodesTakeJobs() {
        Map<String, JsonNode> after = rows("--more", "h05:3");
        assertThat(start(after, "37")).isBefore(start(rows(), "37"));
        assertThat(after.get("37").get("nodes").toString()).contains("h05-new1");
        assertThat(gresdeck.run("schedule", "--from", PRODUCTION, "--more", "h05:0")
                        .failedWith(2))
                .contains("NODE:COUNT");
        assertThat(gresdeck.run("schedule", "--from", PRODUCTION, "--more", "h99:1")
                        .failedWith(2))
                .contains("h99");
    }

    @Test
    void withoutTheJobsItDoesNotCallTheQueueEmpty() {
        assertThat(gresdeck.run("schedule", "--from", PRODUCTION.resolve("nodes.txt"))
                        .failedWith(1))
                .contains("The jobs are not known")
                .doesNotContain("No job is waiting");
    }

    @Test
    void aDrainNamesTheSegmentsThatItCosts() {
        Path blocks = Checkout.testdata("cases/place-in-blocks/snapshot");
        assertThat(gresdeck.run("drain", "gpu03", "--reason", "x", "--dry-run", "--from", blocks)
                        .out())
                .contains("1 of 2 segments of 2 nodes");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        empty-option      | --gpus= --gpus-per-node= --gpus-per-task= --gpus-per-socket= | starts
        memory-above-node | --gres=                           | refused
        memory-above-node | --gres=gpu:1 --mem-per-cpu=64G    | refused
        memory-above-node | --gres=gpu:1 --mem-per-gpu=64G    | starts
        """)
    void emptyOptionsAndMemoryAboveTheNodeGetSlurmsOutcome(String snapshot, String options, String outcome) {
        assertThat(gresdeck.run(
                                "place",
                                "--json",
                                "--from",
                                Checkout.testdata("cases/" + snapshot + "/snapshot"),
                                "--",
                                options)
                        .json()
                        .get("outcome")
                        .asString())
                .isEqualTo(outcome);
    }
}
