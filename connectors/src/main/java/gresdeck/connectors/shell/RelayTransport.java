package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.ClusterException;
import java.time.Duration;
import java.util.Optional;

/** Reaches a node with the head node's own ssh, for sites where only the head may log in to nodes. */
final class RelayTransport implements Transport {
    private final Transport head;
    private final String node;

    RelayTransport(Transport head, String node) {
        this.head = head;
        this.node = node;
    }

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

    /** Empty if the head node's ssh gets in. */
    Optional<OpenSshLog> obstacle() {
        Output output = relay("echo relayed".getBytes(UTF_8), Duration.ofSeconds(30));
        return output.text().contains("relayed") ? Optional.empty() : Optional.of(new OpenSshLog(output.err()));
    }

    ClusterException failure(OpenSshLog log) {
        ClusterException failure = log.failure(node, "the ssh on " + head.host());
        return failure.kind() == ClusterException.Kind.HOST_KEY
                ? new ClusterException(
                        failure.kind(),
                        failure.getMessage() + " That ssh runs on " + head.host() + ", so mend the known_hosts there.")
                : failure;
    }

    private Output relay(byte[] script, Duration timeout) {
        Command ssh = Command.of(
                "ssh",
                "-T",
                "-o",
                "BatchMode=yes",
                "-o",
                "StrictHostKeyChecking=yes",
                "-o",
                "ConnectTimeout=15",
                "-o",
                // Below this level ssh hides the server's banner.
                "LogLevel=INFO",
                "-o",
                "ControlMaster=auto",
                "-o",
                "ControlPersist=120",
                "-o",
                "ControlPath=~/.ssh/gresdeck-%C",
                "--",
                node,
                "exec sh");
        // printf is built into the shell, so the script is on no command line.
        // The status of this ssh is not passed on, as it would read as a failure of the connection to the head.
        // Latin-1 keeps every byte of the script.
        return head.run(
                ("{ mkdir -p -m 700 ~/.ssh; printf %s " + Command.quote(new String(script, ISO_8859_1)) + " | "
                                + ssh.line() + "; }\nexit 0\n")
                        .getBytes(ISO_8859_1),
                timeout);
    }

    @Override
    public void close() {}
}
