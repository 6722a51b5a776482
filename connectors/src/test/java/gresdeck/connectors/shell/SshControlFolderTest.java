package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.model.access.Prompter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SshControlFolderTest {
    private static final String ANSWER = " pass\\word ";

    private final CompletableFuture<Boolean> shown = new CompletableFuture<>();
    private final CompletableFuture<Optional<String>> answer = new CompletableFuture<>();
    private final Prompter admin = new Prompter() {
        @Override
        public Optional<String> ask(String question, boolean secret) {
            shown.complete(true);
            return answer.join();
        }

        @Override
        public boolean trustHostKey(String host, String keyType, String fingerprint) {
            return false;
        }
    };

    private static Process ask(SshControlFolder home) throws IOException {
        ProcessBuilder ssh = home.process(List.of("ssh"), true);
        return ssh.command(requireNonNull(ssh.environment().get("SSH_ASKPASS")), "Password:")
                .start();
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anAnswerThatComesTooLateDoesNotHoldUpTheNextQuestion() throws IOException {
        try (SshControlFolder home = new SshControlFolder(admin, Map.of())) {
            Process first = ask(home);
            shown.join();
            first.descendants().forEach(ProcessHandle::destroy);
            first.destroy();
            first.onExit().join();
            answer.complete(Optional.of(ANSWER));

            assertThat(new String(ask(home).getInputStream().readAllBytes(), UTF_8))
                    .isEqualTo(ANSWER + "\n");
        }
    }
}
