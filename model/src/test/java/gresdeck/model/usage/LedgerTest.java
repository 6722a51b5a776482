package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LedgerTest {
    private static final Instant MIDNIGHT = Instant.parse("2026-03-02T00:00:00Z");
    private static final String RUNS = """
    JobIDRaw|JobID|User|Account|Start|End|NodeList|AllocTRES
    1|1|alice|x|2026-03-01T22:00:00|2026-03-02T01:00:00|g[1-2]|cpu=4,gres/gpu:a100=4,gres/gpu=4
    1.batch|1.batch||x|2026-03-01T22:00:00|2026-03-02T01:00:00|g1|gres/gpu=2
    1|1|alice|x|2026-03-02T02:00:00|Unknown|g[1-2]|cpu=4,gres/gpu:a100=4,gres/gpu=4
    3|2_1|=bob|x|2026-03-02T00:00:00|2026-03-02T00:30:00|m1|gres/gpu=2,gres/gpu:1g.10gb=2,gres/gpumem=9
    3|2_1|=bob|x|2026-03-02T00:00:00|2026-03-02T00:30:00|m1|gres/gpu=2,gres/gpu:1g.10gb=2,gres/gpumem=9
    2|2_[2-9]|=bob|x|Unknown|Unknown|None assigned|
    5|5|carol|y|2026-03-02T00:00:00|2026-03-02T02:00:00|s1|gres/shard=1
    """;

    private static Ledger ledger(Ledger.By by) {
        Node shared = Node.configured("s1", List.of(), List.of(), Capacity.UNKNOWN, 1, GresText.parse("gpu:2,shard:8"));
        LedgerBuilder builder = new LedgerBuilder(
                Cluster.unknown().withNodes(List.of(shared)), by, new Period(MIDNIGHT, MIDNIGHT.plusSeconds(3 * 3600)));
        for (int half = 0; half < 2; half++) {
            builder.add(
                    runs(RUNS),
                    new Period(MIDNIGHT.plusSeconds(half * 5400L), MIDNIGHT.plusSeconds((half + 1) * 5400L)),
                    Map.of());
        }
        return builder.build();
    }

    private static List<Run> runs(String text) {
        return Sacct.parse(text, ZoneOffset.UTC, Sacct.Purpose.HOURS).runs();
    }

    private static Run run(long id, Instant start, @Nullable Instant end, int gpus) {
        return new Run(
                new Run.Key(id, start.getEpochSecond()),
                Long.toString(id),
                "u" + id,
                "",
                "",
                start,
                end,
                "g1",
                GresText.parse("gpu:" + gpus),
                "");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "JobID|Submit|Start|End|State|AllocTRES\n7|90|100|159|RESIZING|gres/gpu=8\n7|159|100|167|COMPLETED|gres/gpu=4\n",
                "JobID|Submit|Start|End|State|AllocTRES\n7|90|100|159|RESIZING|gres/gpu=8\n7|159|159|167|COMPLETED|gres/gpu=4\n",
                "JobID|Start|End|AllocTRES\n7|100|159|gres/gpu=8\n7|100|167|gres/gpu=4\n7|100|159|gres/gpu=8\n"
            })
    void eachSizeOfAResizedJobCountsForItsOwnTime(String text) {
        JobRecords records = Sacct.parse(text, ZoneOffset.UTC, Sacct.Purpose.HOURS);
        assertThat(records.runs().stream()
                        .mapToLong(run -> run.count("gpu") * run.secondsWithin(Instant.EPOCH, MIDNIGHT))
                        .sum())
                .isEqualTo(8 * 59 + 4 * 8);
        assertThat(records.waits()).hasSize(1);
    }

    @Test
    void theRankOfAWastefulJobDoesNotDependOnHowMuchOfItWasMeasured() {
        Period hour = new Period(MIDNIGHT, MIDNIGHT.plusSeconds(3600));
        Run large = run(6, MIDNIGHT, null, 24);
        Run watched = run(8, MIDNIGHT, null, 16);
        LedgerBuilder builder = new LedgerBuilder(Cluster.unknown(), Ledger.By.USER, hour);
        builder.add(
                List.of(large, watched),
                hour,
                Map.of(
                        large.key(),
                        Map.of("g1", new Load(24 * 1200, 0)),
                        watched.key(),
                        Map.of("g1", new Load(16 * 3600, 0))));
        assertThat(builder.build().waste()).extracting(Ledger.Waste::idleHours).containsExactly(24.0, 16.0);
    }

    @Test
    void anImpossibleLoadIsNoReading() {
        Series card = new Series("g1", "A", "0", "", MIDNIGHT, 60, List.of(0f, 0x1p63f, -5f)).withoutImpossibleLoads();
        assertThat(SeriesLoad.of(
                        List.of(card),
                        List.of(run(1, MIDNIGHT, null, 1)),
                        MIDNIGHT,
                        MIDNIGHT.plusSeconds(120),
                        (run, node, uuid) -> true))
                .isEmpty();
    }

    @Test
    void theLastColumnMayHoldLineBreaksAndTheDelimiter() {
        String saved = RUNS.lines()
                .map(line -> line
                        + (line.startsWith("Job") ? "|SubmitLine" : "|sbatch --wrap cat a | wc\n\n  grep x | sort\n12"))
                .collect(joining("\n"));
        assertThat(runs(saved)).isEqualTo(runs(RUNS));
    }

    @Test
    void theTableReadsTheSameUnlessItHasCutTheGpusOff() {
        String table = RUNS.lines()
                .map(line ->
                        String.format("%-10s %-10s %9s %9s %19s %19s %15s %50s ", (Object[]) line.split("\\|", -1)))
                .collect(joining("\n"))
                .replaceFirst(
                        "\n",
                        IntStream.of(10, 10, 9, 9, 19, 19, 15, 50)
                                .mapToObj("-"::repeat)
                                .collect(joining(" ", "\n", " \n")));
        assertThat(runs(table)).isEqualTo(runs(RUNS));
        assertThatThrownBy(() -> runs(table.replace("gres/gpu=4 ", "gres/gpu=+ ")))
                .hasMessageContaining("AllocTRES%200");
    }

    @Test
    void runsAreClippedAndNothingCountsTwice() {
        assertThat(ledger(Ledger.By.USER).csv().lines().skip(1))
                .containsExactly("alice,8.000000,,0.000000", "'=bob,1.000000,,0.000000", "carol,0.500000,,0.000000");
        assertThat(ledger(Ledger.By.TYPE).rows())
                .extracting(Ledger.Row::key)
                .containsExactly("a100", "1g.10gb", "untyped");
        assertThat(ledger(Ledger.By.NODE).rows())
                .extracting(Ledger.Row::gpuHours)
                .containsExactly(4.0, 4.0, 1.0, 0.5);
        assertThat(ledger(Ledger.By.ACCOUNT).rows())
                .extracting(Ledger.Row::byBar)
                .containsExactly(List.of(5.0, 0.0, 4.0), List.of(0.25, 0.25, 0.0));
    }

    @Test
    void aLoadThatCouldBeEitherJobsGoesToNeither() {
        Run first = run(1, MIDNIGHT, MIDNIGHT.plusSeconds(120), 1);
        Run second = run(2, MIDNIGHT.plusSeconds(60), null, 1);
        List<Series> cards = List.of(
                new Series("g1", "A", "0", "", MIDNIGHT, 60, List.of(0f, 50f, 100f)),
                new Series("g1", "B", "1", "", MIDNIGHT, 60, List.of(0f, 0f, 10f)));
        assertThat(SeriesLoad.of(
                        cards, List.of(first, second), MIDNIGHT, MIDNIGHT.plusSeconds(120), (run, node, uuid) -> false))
                .isEqualTo(Map.of(first.key(), Map.of("g1", new Load(60, 30))));
        assertThat(SeriesLoad.of(
                                cards,
                                List.of(first, second),
                                MIDNIGHT,
                                MIDNIGHT.plusSeconds(120),
                                (run, node, uuid) -> run.id() == 1 && uuid.equals("A"))
                        .get(first.key()))
                .isEqualTo(Map.of("g1", new Load(120, 90)));
    }

    @Test
    void anyDelimiterAndLineBreaksInAFieldReadTheSame() {
        String saved = RUNS.lines()
                .map(line -> (line.startsWith("Job") ? "Account2|Name|" : "x|a\nb|") + line)
                .collect(joining("\n"))
                .replace("Account2", "Cluster")
                .replace("|", "|#");
        assertThat(runs("$ sacct -P\n" + saved + "\n$ ")).hasSize(4).isEqualTo(runs(RUNS));
    }

    @ParameterizedTest
    @CsvSource({
        "01:50:00, 01:20:00, '', 30",
        "00:50:00, 01:20:00, 01:30:00, 90",
        "01:50:00, 02:20:00, 00:30:00, 30",
        "01:10:00, 01:20:00, '', 10"
    })
    void aTimeInTheHourThatTheClocksRepeatIsToldFromTheOthers(String start, String end, String elapsed, long minutes) {
        Run run = Sacct.parse(
                        "JobID|Start|End|Elapsed|AllocTRES\n1|2026-11-01T%s|2026-11-01T%s|%s|gres/gpu=1"
                                .formatted(start, end, elapsed),
                        ZoneId.of("America/New_York"),
                        Sacct.Purpose.HOURS)
                .runs()
                .get(0);
        assertThat(Duration.between(run.start(), run.end())).hasMinutes(minutes);
    }

    private static String quoted(String cells) {
        return RUNS.replaceAll(cells, "\"$0\"").replace('|', ',');
    }

    @Test
    void commasQuotesAndTheCaseOfHeadingsChangeNothing() {
        String headings = RUNS.lines().findFirst().orElseThrow();
        assertThat(List.of(
                        RUNS.replace('|', ','),
                        quoted("[^|\n]+"),
                        quoted("[^|\n]*,[^|\n]*"),
                        RUNS.replace(headings, Words.lower(headings)),
                        RUNS.replace(headings, headings.toUpperCase(Locale.ROOT))))
                .allSatisfy(saved -> assertThat(runs(saved)).hasSize(4).isEqualTo(runs(RUNS)));
    }

    @Test
    void aCommaThatCouldBeOfTwoColumnsIsRefused() {
        String saved = """
JobID,JobName,User,NodeList,Start,End,ReqTRES,AllocTRES
1,train,alice,g[1,3-4],2026-12-01T00:00:00,2026-12-01T01:00:00,cpu=1,gres/gpu=2,cpu=4,gres/gpu=6,node=3
""";
        assertThat(runs(saved))
                .extracting(Run::user, Run::nodeList, Run::gres)
                .containsExactly(tuple("alice", "g[1,3-4]", List.of(GresItem.of("gpu", null, 6))));
        assertThatThrownBy(() -> runs(saved.replace("g[1,3-4]", "a1,b2")))
                .hasMessageContaining("a field holds the delimiter");
    }

    @Test
    void damagedOutputIsReadOrRefusedWithACause() {
        Random random = new Random(7);
        List<String> forms = List.of(RUNS, RUNS.replace('|', ','), quoted("[^|\n]+"));
        for (int i = 0; i < 3000; i++) {
            StringBuilder text = new StringBuilder(forms.get(i % 3));
            int at = random.nextInt(text.length());
            text.replace(
                    at,
                    at + random.nextInt(6),
                    List.of("", "|", "\n", "9999999999999", "[", "=", ",", "\"").get(random.nextInt(8)));
            try {
                assertThat(runs(text.toString())).hasSizeLessThan(8);
            } catch (BadInputException refused) {
                assertThat(refused).hasMessageContaining("sacct");
            }
        }
    }
}
