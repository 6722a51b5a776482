package gresdeck.app.console;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

/** The clock and the sleep function. Tests replace both. */
record Timing(Clock clock, Consumer<Duration> sleeper) {
    Instant now() {
        return clock.instant();
    }

    void pause(Duration length) {
        sleeper.accept(length);
    }
}
