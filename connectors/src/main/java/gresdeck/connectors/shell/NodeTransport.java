package gresdeck.connectors.shell;

import gresdeck.model.access.ClusterException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** The way to one node: the admin's own login through a tunnel, or else the head node's ssh. */
final class NodeTransport implements Transport {
    private final Connection tunnel;
    private final RelayTransport relay;
    private final AtomicInteger running = new AtomicInteger();
    private volatile boolean relayed;
    private volatile boolean retired;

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
            if (running.decrementAndGet() == 0 && retired) {
                tunnel.disconnect();
            }
        }
    }

    private void connect() {
        try {
            tunnel.open();
        } catch (ClusterException e) {
            // A bad host key is never got round.
            boolean refused = e.kind() == ClusterException.Kind.LOGIN
                    || (e.kind() == ClusterException.Kind.NETWORK
                            && e.getMessage().matches("(?s).*open (failed|refused).*"));
            if (!refused) {
                throw e;
            }
            Optional<OpenSshLog> obstacle = relay.obstacle();
            if (obstacle.isPresent()) {
                throw nearerCause(e, obstacle.get());
            }
            relayed = true;
        }
    }

    /** Both ways have failed. A tunnel that did not open says least about why. */
    private ClusterException nearerCause(ClusterException ofTunnel, OpenSshLog log) {
        boolean relayKnowsMore = ofTunnel.kind() == ClusterException.Kind.NETWORK
                || (log.deniesAccount() && !LoginRefusal.isSlurms(ofTunnel.getMessage()));
        return relayKnowsMore ? relay.failure(log) : ofTunnel;
    }

    /** From now on it keeps no connection between commands. */
    void closeWhenIdle() {
        retired = true;
        if (running.get() == 0) {
            Exchange.inBackground(tunnel::disconnect);
        }
    }

    @Override
    public void close() {
        tunnel.close();
    }
}
