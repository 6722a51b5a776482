package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.ClusterException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Runs a program on this machine. */
public final class LocalProgram {
    private LocalProgram() {}

    /** Throws unless it succeeds within half a minute. */
    public static void run(List<String> words, String input) {
        try {
            Output output =
                    LocalTransport.runProgram(new ProcessBuilder(words), input.getBytes(UTF_8), Duration.ofSeconds(30));
            if (!output.ok()) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND, words.get(0) + " failed: " + output.errorSummary());
            }
        } catch (IOException e) {
            throw new ClusterException(ClusterException.Kind.COMMAND, String.valueOf(e.getMessage()), e);
        }
    }
}
