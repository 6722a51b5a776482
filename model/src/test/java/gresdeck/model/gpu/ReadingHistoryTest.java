package gresdeck.model.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ReadingHistoryTest {
    @Test
    void onlyTheLatestReadingsAreKept() {
        ReadingHistory history = new ReadingHistory(Map.of());
        for (int second = 0; second < 1000; second++) {
            Card card = new Card(
                    Card.Vendor.AMD,
                    0,
                    "",
                    "",
                    "",
                    "",
                    null,
                    Map.of(Metric.LOAD, (double) second),
                    List.of(),
                    false,
                    List.of(),
                    false,
                    Vitals.UNKNOWN);
            history.add(new NodeScan(
                    "n",
                    Instant.ofEpochSecond(second),
                    List.of(new ResolvedGpu(0, List.of(), card, null, Optional.empty())),
                    List.of(card),
                    List.of(),
                    Map.of(),
                    Optional.empty()));
        }
        assertThat(history.of("n", 0))
                .hasSize(120)
                .last()
                .isEqualTo(new ReadingHistory.Sample(999, List.of(999, -1, -1, -1)));
    }
}
