package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import java.time.Duration;

/** A way to start {@code sh} on one host. */
interface Transport extends AutoCloseable {
    String host();

    /** Feeds the script to a new {@code sh} on its standard input, where no process list shows it. */
    Output run(byte[] script, Duration timeout);

    default ClusterException dropped() {
        return new ClusterException(
                ClusterException.Kind.NETWORK, "The connection to " + host() + " dropped in the middle of a command.");
    }

    @Override
    void close();
}
