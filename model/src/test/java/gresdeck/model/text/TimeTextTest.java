package gresdeck.model.text;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeTextTest {
    private static final Instant NOW = Instant.parse("2026-03-02T09:00:00Z");

    @ParameterizedTest
    @CsvSource({
        "7d, -604800",
        "2 hours ago, -7200",
        "now+1h30m, 5400",
        "now, 0",
        "2026-03-02T11:00+01:00, 3600",
        "2026-03-02 08:59:59Z, -1"
    })
    void aTimeIsRead(String text, long seconds) {
        assertThat(TimeText.instant(text, NOW)).isEqualTo(NOW.plusSeconds(seconds));
    }

    @ParameterizedTest
    @CsvSource({"90, 5400", "1.5h, 5400", "1-12:00:00, 129600", "45s, 45"})
    void aSpanIsRead(String text, long seconds) {
        assertThat(TimeText.span(text)).hasSeconds(seconds);
    }

    @Test
    void anyOtherTextIsRefusedWithAnExample() {
        Random random = new Random(5);
        for (int i = 0; i < 3000; i++) {
            String text = random.ints(random.nextInt(12), 0, 14)
                    .mapToObj(n -> "0199dhm:-+.T Z".substring(n, n + 1))
                    .collect(joining());
            try {
                assertThat(TimeText.span(text)).isPositive();
                assertThat(TimeText.instant(text, NOW)).isBefore(NOW);
            } catch (BadInputException refused) {
                assertThat(refused).hasMessageContaining("Write");
            }
        }
    }
}
