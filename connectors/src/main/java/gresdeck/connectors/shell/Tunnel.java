package gresdeck.connectors.shell;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.connection.channel.direct.DirectConnection;
import org.slf4j.LoggerFactory;

/**
 * A channel to a host behind another. sshj ends the whole outer connection if data comes for a stream that was closed, as
 * it does from a stalled node that wakes. So closing the stream closes the channel, and late data is dropped with that.
 */
final class Tunnel extends DirectConnection {
    private Tunnel(SSHClient through, String host, int port) {
        super(through.getConnection(), host, port);
    }

    static Tunnel open(SSHClient through, String host, int port) throws IOException {
        Tunnel tunnel = new Tunnel(through, host, port);
        tunnel.open();
        return tunnel;
    }

    @Override
    public InputStream getInputStream() {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public void close() {
                Exchange.inBackground(Tunnel.this::closeQuietly);
            }
        };
    }

    private void closeQuietly() {
        try {
            close();
        } catch (IOException e) {
            LoggerFactory.getLogger(Tunnel.class).debug("Could not close cleanly", e);
        }
    }
}
