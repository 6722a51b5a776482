package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.ClusterException;
import java.time.Duration;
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
            relayed = refused
                    && relay.run("echo relayed".getBytes(UTF_8), Duration.ofSeconds(30))
                            .text()
                            .contains("relayed");
            if (!relayed) {
                throw e;
            }
        }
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
