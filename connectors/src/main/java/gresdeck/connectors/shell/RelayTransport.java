package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;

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
        return head.run(
                ("{ mkdir -p -m 700 ~/.ssh; printf %s " + Command.quote(new String(script, UTF_8)) + " | " + ssh.line()
                                + "; }\nexit 0\n")
                        .getBytes(UTF_8),
                timeout);
    }

    @Override
    public void close() {}
}
