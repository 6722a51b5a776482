package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RefreshLoopTest {
    @Test
    void aSlowRefreshLengthensThePause() {
        assertThat(RefreshLoop.afterSuccess(Duration.ofSeconds(30), Duration.ofSeconds(1)))
                .hasSeconds(30);
        assertThat(RefreshLoop.afterSuccess(Duration.ofSeconds(30), Duration.ofSeconds(8)))
                .hasSeconds(80);
    }

    @Test
    void failuresBackOffUpToFiveMinutes() {
        assertThat(Stream.of(1, 2, 3, 500).map(RefreshLoop::afterFailure).map(Duration::toSeconds))
                .containsExactly(5L, 10L, 20L, 300L);
    }
}
