package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import java.time.Duration;

/** An SSH connection that is kept between commands. It is made on first use, and again after it has dropped. */
interface Connection extends Transport {
    /** An unresponsive peer times out after about this interval times the count. */
    int KEEP_ALIVE_SECONDS = 10;

    int KEEP_ALIVE_COUNT = 3;
    /** Matches sshd's login timeout, since a person may be typing. */
    Duration LOGIN_TIME = Duration.ofMinutes(2);

    void open();

    /** Unlike after {@link #close}, the next command connects again. */
    void disconnect();

    /** A host that is reached through this one. */
    Connection behind(String name, String address, KnownHosts moreKnownHosts);

    default ClusterException failedWith(Exception cause) {
        return new ClusterException(
                ClusterException.Kind.NETWORK,
                "The connection to " + host() + " failed: " + cause.getMessage() + ".",
                cause);
    }

    default ClusterException usedAfterClose() {
        return new ClusterException(ClusterException.Kind.NETWORK, "The connection to " + host() + " has been closed.");
    }
}
