package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reaches a node with the head node's own ssh, for sites where only the head may log in to nodes. */
record RelayTransport(Transport head, String node) implements Transport {
    /** Below LogLevel INFO, ssh hides the server's banner. */
    private static final List<String> OPTIONS = List.of(
            "BatchMode=yes",
            "StrictHostKeyChecking=yes",
            "ConnectTimeout=15",
            "LogLevel=INFO",
            "ControlMaster=auto",
            "ControlPersist=120",
            "ControlPath=~/.ssh/gresdeck-%C");

    @Override
    public String host() {
        return node;
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        Output output = relay(script, timeout);
        OpenSshLog log = new OpenSshLog(output.err());
        if (!output.buffer().hasRemaining() && log.deniesAccount()) {
            throw failure(log);
        }
        return output;
    }

    /** Empty if the head node's ssh can log in. */
    Optional<OpenSshLog> loginFailure() {
        Output output = relay("echo relayed".getBytes(UTF_8), Duration.ofSeconds(30));
        return output.text().contains("relayed") ? Optional.empty() : Optional.of(new OpenSshLog(output.err()));
    }

    ClusterException failure(OpenSshLog log) {
        ClusterException failure = log.failure(node, "the ssh on " + head.host());
        return failure.kind() == ClusterException.Kind.HOST_KEY
                ? new ClusterException(
                        failure.kind(),
                        failure.getMessage() + " That ssh runs on " + head.host() + ", so fix the known_hosts there.")
                : failure;
    }

    private Output relay(byte[] script, Duration timeout) {
        List<String> words = new ArrayList<>(List.of("ssh", "-T"));
        OPTIONS.forEach(option -> words.addAll(List.of("-o", option)));
        words.addAll(List.of("--", node, "exec sh"));
        // printf is a shell builtin, so the script is on no command line. This ssh's exit status is dropped, as it
        // would look like a failed connection to the head. Latin-1 keeps every byte of the script.
        return head.run(
                ("{ mkdir -p -m 700 ~/.ssh; printf %s " + Command.quote(new String(script, ISO_8859_1)) + " | "
                                + Command.of(words).line() + "; }\nexit 0\n")
                        .getBytes(ISO_8859_1),
                timeout);
    }

    @Override
    public void close() {}
}
