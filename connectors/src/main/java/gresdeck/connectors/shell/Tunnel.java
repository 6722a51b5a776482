package gresdeck.connectors.shell;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.connection.channel.direct.DirectConnection;
import org.slf4j.LoggerFactory;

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

    /** After a failed write, sshj's buffer is damaged, and any further use of it throws a runtime exception. */
    @Override
    public OutputStream getOutputStream() {
        return new FilterOutputStream(super.getOutputStream()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
            }

            @Override
            public void flush() throws IOException {
                try {
                    out.flush();
                } catch (IndexOutOfBoundsException e) {
                    throw new IOException("The tunnel is broken.", e);
                }
            }

            /** Closing the input closes the channel. */
            @Override
            public void close() {}
        };
    }

    @Override
    protected void closeAllStreams() {
        try {
            super.closeAllStreams();
        } catch (IndexOutOfBoundsException e) {
            LoggerFactory.getLogger(Tunnel.class).debug("The tunnel was broken already", e);
        }
    }
}
