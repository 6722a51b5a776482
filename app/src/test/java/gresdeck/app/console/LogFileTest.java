package gresdeck.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.testing.WithGresdeck;
import gresdeck.model.access.Prompter;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class LogFileTest extends WithGresdeck {
    @AfterEach
    void stopLogging() {
        LogManager.getLogManager().reset();
    }

    @Test
    void aPasswordReachesNeitherTheLogNorAnErrorsDetails() {
        LogFile.start(gresdeck.environment);
        Prompter typist = new Prompter() {
            @Override
            public Optional<String> ask(String question, boolean secret) {
                return Optional.of(secret ? "hunter2-ü" : "alice");
            }

            @Override
            public boolean trustHostKey(String host, String keyType, String fingerprint) {
                return false;
            }
        };
        Stream.of(true, false)
                .forEach(secret -> LogFile.SECRETS.watching(typist).ask("?", secret));

        RuntimeException fault = new IllegalStateException("sent alice", new IOException("printf 'hunter2-ü' | sudo"));
        LoggerFactory.getLogger(LogFileTest.class).error("Unexpected failure", fault);

        assertThat(List.of(LogFile.describe(fault), new AppServices(gresdeck.environment, typist).recentLog()))
                .allSatisfy(text -> assertThat(text)
                        .contains("sent alice", "printf '***' | sudo")
                        .doesNotContain("hunter2"));
    }
}
