package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** Reaches a node through a tunnel with the admin's login, or else with the head node's ssh. */
final class NodeTransport implements Transport {
    private final Connection tunnel;
    private final RelayTransport relay;
    private final AtomicInteger running = new AtomicInteger();
    private volatile boolean relayed;
    private volatile boolean evicted;

    NodeTransport(Connection tunnel, RelayTransport relay) {
        this.tunnel = tunnel;
        this.relay = relay;
    }

    @Override
    public String host() {
        return relay.host();
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        running.incrementAndGet();
        try {
            if (!relayed) {
                connect();
            }
            return (relayed ? relay : tunnel).run(script, timeout);
        } finally {
            if (running.decrementAndGet() == 0 && evicted) {
                tunnel.disconnect();
            }
        }
    }

    private void connect() {
        try {
            tunnel.open();
        } catch (ClusterException e) {
            // Never fall back after a bad host key.
            boolean refused = e.kind() == ClusterException.Kind.LOGIN
                    || (e.kind() == ClusterException.Kind.NETWORK
                            && sshOutput(e).matches("(?s).*open (failed|refused).*"));
            if (!refused) {
                throw e;
            }
            Optional<OpenSshLog> relayFailure = relay.loginFailure();
            if (relayFailure.isPresent()) {
                throw moreSpecificFailure(e, relayFailure.get());
            }
            relayed = true;
        }
    }

    /** Picks the error when tunnel and relay both failed. A tunnel's network error is the least informative. */
    private ClusterException moreSpecificFailure(ClusterException ofTunnel, OpenSshLog log) {
        boolean relayKnowsMore = ofTunnel.kind() == ClusterException.Kind.NETWORK
                || (log.deniesAccount() && !LoginRefusal.isFromPamSlurm(sshOutput(ofTunnel)));
        return relayKnowsMore ? relay.failure(log) : ofTunnel;
    }

    /** The message from ssh, sshj or the server, stored as the failure's cause. */
    private static String sshOutput(ClusterException failure) {
        Throwable cause = failure.getCause();
        return cause == null ? "" : String.valueOf(cause.getMessage());
    }

    /** From now on, disconnects after each command. */
    void closeWhenIdle() {
        evicted = true;
        if (running.get() == 0) {
            ProcessIo.inBackground(tunnel::disconnect);
        }
    }

    @Override
    public void close() {
        tunnel.close();
    }
}
