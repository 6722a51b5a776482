package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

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
                Cluster.unknown().withNodes(List.of(shared)), by, MIDNIGHT, MIDNIGHT.plusSeconds(3 * 3600));
        for (int half = 0; half < 2; half++) {
            builder.add(
                    Sacct.parse(RUNS, ZoneOffset.UTC),
                    MIDNIGHT.plusSeconds(half * 5400L),
                    MIDNIGHT.plusSeconds((half + 1) * 5400L),
                    Map.of());
        }
        return builder.build(Map.of(), Duration.ZERO);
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
        assertThat(ledger(Ledger.By.ACCOUNT).bars().values())
                .containsExactly(Map.of("x", 5.0, "y", 0.25), Map.of("y", 0.25), Map.of("x", 4.0));
    }

    @Test
    void aLoadThatCouldBeEitherJobsGoesToNeither() {
        Run first = new Run(1, "1", "a", "", MIDNIGHT, MIDNIGHT.plusSeconds(120), "g1", GresText.parse("gpu:1"));
        Run second = new Run(2, "2", "b", "", MIDNIGHT.plusSeconds(60), null, "g1", GresText.parse("gpu:1"));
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
        assertThat(Sacct.parse("$ sacct -P\n" + saved + "\n$ ", ZoneOffset.UTC))
                .hasSize(4)
                .isEqualTo(Sacct.parse(RUNS, ZoneOffset.UTC));
    }

    @Test
    void damagedOutputIsReadOrRefusedWithACause() {
        Random random = new Random(7);
        for (int i = 0; i < 3000; i++) {
            StringBuilder text = new StringBuilder(RUNS);
            int at = random.nextInt(text.length());
            text.replace(
                    at,
                    at + random.nextInt(6),
                    List.of("", "|", "\n", "9999999999999", "[", "=").get(random.nextInt(6)));
            try {
                assertThat(Sacct.parse(text.toString(), ZoneOffset.UTC)).hasSizeLessThan(8);
            } catch (BadInputException refused) {
                assertThat(refused).hasMessageContaining("sacct");
            }
        }
    }
}
