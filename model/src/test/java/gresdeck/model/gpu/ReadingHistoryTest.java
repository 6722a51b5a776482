package gresdeck.model.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
                    false);
            history.add(new NodeScan(
                    "n",
                    Instant.ofEpochSecond(second),
                    List.of(new Slot(0, List.of(), card, null, "")),
                    List.of(card),
                    List.of(),
                    Map.of(),
                    ""));
        }
        assertThat(history.of("n", 0))
                .hasSize(120)
                .last()
                .isEqualTo(new ReadingHistory.Sample(999, List.of(999, -1, -1, -1)));
        assertThat(new ReadingHistory(history.since(Instant.ofEpochSecond(990))).of("n", 0))
                .hasSize(10);
    }

    @ParameterizedTest
    @CsvSource({
        "NVIDIA A100-SXM4-80GB, a100",
        "NVIDIA GeForce RTX 2080 Ti, rtx_2080_ti",
        "Tesla V100-PCIE-32GB, v100",
        "NVIDIA L40S, l40s",
        "NVIDIA RTX A6000, rtx_a6000",
        "Arcturus GL-XL [Instinct MI100], mi100",
        "0x74b5, unnamed"
    })
    void aProposedTypeIsPartOfTheDetectedName(String product, String type) {
        assertThat(Detection.typeOf(product)).isEqualTo(type);
    }
}
