package gresdeck.connectors.shell;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.connection.channel.direct.DirectConnection;

/**
 * A channel to a host behind a jump host. sshj drops the outer connection if data arrives for a closed stream, as when
 * a stalled node recovers. So closing the stream also closes the channel, which discards late data.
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
                ProcessIo.inBackground(() -> SshTransport.closeQuietly(Tunnel.this));
            }
        };
    }
}
