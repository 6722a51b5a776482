package gresdeck.connectors.shell;

import com.hierynomus.sshj.transport.cipher.BlockCiphers;
import com.hierynomus.sshj.transport.cipher.GcmCiphers;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Prompter;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.io.Closeable;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import net.schmizz.keepalive.KeepAliveProvider;
import net.schmizz.keepalive.KeepAliveRunner;
import net.schmizz.sshj.Config;
import net.schmizz.sshj.DefaultConfig;
import net.schmizz.sshj.SSHClient;
import net.schmizz.sshj.common.SecurityUtils;
import net.schmizz.sshj.connection.channel.OpenFailException;
import net.schmizz.sshj.connection.channel.direct.DirectConnection;
import net.schmizz.sshj.connection.channel.direct.Session;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One reused SSH connection, made on first use and again after it has dropped. A command is never sent twice. */
final class SshTransport implements Connection {
    private static final Logger LOG = LoggerFactory.getLogger(SshTransport.class);

    private static final Config SSHJ = sshjConfig();

    private final SshSettings settings;
    private final @Nullable SshTransport via;
    private final SshLogin login;
    private final Prompter prompter;
    private final HostKeyCheck hostKey;
    private final SessionLimit sessions = new SessionLimit(this);
    private volatile @Nullable SSHClient client;
    private volatile boolean closed;

    SshTransport(
            SshSettings settings,
            @Nullable SshTransport via,
            SshLogin login,
            Prompter prompter,
            KnownHosts moreKnownHosts) {
        this.settings = settings;
        this.via = via;
        this.login = login;
        this.prompter = prompter;
        hostKey = new HostKeyCheck(settings, moreKnownHosts);
    }

    @Override
    public Connection behind(String name, String address, KnownHosts moreKnownHosts) {
        return new SshTransport(settings.forHostBehind(name, address), this, login, prompter, moreKnownHosts);
    }

    @Override
    public void open() {
        connected();
    }

    @Override
    public void disconnect() {
        closeQuietly(client);
    }

    /** Switches Nagle's algorithm off, which otherwise adds about 45 ms to every command. */
    private static final class NoDelayClient extends SSHClient {
        NoDelayClient() {
            super(SSHJ);
        }

        @Override
        protected void onConnect() throws IOException {
            // A tunnelled connection has no socket of its own.
            if (getSocket() != null) {
                getSocket().setTcpNoDelay(true);
            }
            super.onConnect();
        }
    }

    private static Config sshjConfig() {
        // Java has every algorithm that OpenSSH offers by default but ChaCha20, and Bouncy Castle takes a second to
        // load.
        SecurityUtils.setRegisterBouncyCastle(false);
        DefaultConfig config = new DefaultConfig() {
            @Override
            protected void initCipherFactories() {
                setCipherFactories(List.of(
                        BlockCiphers.AES128CTR(),
                        BlockCiphers.AES256CTR(),
                        BlockCiphers.AES192CTR(),
                        GcmCiphers.AES128GCM(),
                        GcmCiphers.AES256GCM()));
            }
        };
        config.setKeepAliveProvider(KeepAliveProvider.KEEP_ALIVE);
        config.setKeyExchangeFactories(config.getKeyExchangeFactories().stream()
                .filter(kex -> !kex.getName().endsWith("sha1"))
                .toList());
        return config;
    }

    @Override
    public String host() {
        return settings.alias();
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        Session session = sessions.acquire(this::startSession);
        try {
            // The login shell sees only this command, so it may be bash, tcsh or fish.
            Session.Command sh = session.exec("exec sh");
            return ProcessIo.run(
                    host(), sh.getOutputStream(), sh.getInputStream(), sh.getErrorStream(), script, timeout);
        } catch (IOException | IllegalStateException | IndexOutOfBoundsException e) {
            // sshj throws unchecked exceptions if the connection drops during a write.
            throw failedWith(e);
        } finally {
            ProcessIo.inBackground(() -> {
                try {
                    closeQuietly(session);
                } finally {
                    sessions.release();
                }
            });
        }
    }

    private Optional<Session> startSession() {
        SSHClient current = connected();
        try {
            return sessionOn(current);
        } catch (IOException | IllegalStateException | IndexOutOfBoundsException stale) {
            closeQuietly(current);
        }
        try {
            // Nothing was sent yet, so retrying on a new connection is safe.
            return sessionOn(connected());
        } catch (IOException | IllegalStateException | IndexOutOfBoundsException e) {
            throw failedWith(e);
        }
    }

    private static Optional<Session> sessionOn(SSHClient client) throws IOException {
        try {
            return Optional.of(client.startSession());
        } catch (OpenFailException refused) {
            return Optional.empty();
        }
    }

    private synchronized SSHClient connected() {
        SSHClient current = client;
        while (current == null || !current.isConnected()) {
            if (closed) {
                throw usedAfterClose();
            }
            current = connect();
            client = current;
        }
        return current;
    }

    /** Null when the admin has just accepted the host key, and the handshake must be made again. */
    private @Nullable SSHClient connect() {
        if (!settings.get("proxycommand").isEmpty() && via == null) {
            throw new ClusterException(
                    ClusterException.Kind.SSH_CONFIG,
                    "The SSH settings for " + host()
                            + " use ProxyCommand, which only the system's ssh can follow. Switch the profile"
                            + " to it (--system-ssh).");
        }
        hostKey.reload();
        SSHClient fresh = new NoDelayClient();
        int millis = (int) settings.connectTimeout().toMillis();
        fresh.addHostKeyVerifier(hostKey);

        fresh.setConnectTimeout(millis);
        fresh.getTransport().setTimeoutMs(millis);
        fresh.getConnection().setTimeoutMs(millis);
        fresh.getConnection().getKeepAlive().setKeepAliveInterval(KEEP_ALIVE_SECONDS);
        ((KeepAliveRunner) fresh.getConnection().getKeepAlive()).setMaxAliveCount(KEEP_ALIVE_COUNT);
        try {
            handshake(fresh, millis);
            fresh.getTransport().setTimeoutMs((int) LOGIN_TIME.toMillis());
            login.logIn(fresh, settings);
            return fresh;
        } catch (IOException e) {
            closeQuietly(fresh);
            if (hostKey.acceptUnknownKey(prompter)) {
                return null;
            }
            throw unreachable(e);
        } catch (ClusterException e) {
            closeQuietly(fresh);
            throw e;
        }
    }

    private void handshake(SSHClient fresh, int millis) throws IOException {
        DirectConnection tunnel = via == null ? null : via.tunnelTo(settings);
        // sshj would wait forever for a host that accepts the connection and then sends nothing.
        FutureTask<Boolean> task = new FutureTask<>(() -> {
            if (tunnel == null) {
                fresh.connect(settings.hostName(), settings.port());
            } else {
                fresh.connectVia(tunnel);
            }
            return true;
        });
        ProcessIo.inBackground(task);
        try {
            task.get(millis + 2000L, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
        } catch (TimeoutException | InterruptedException e) {
            task.cancel(true);
            ProcessIo.inBackground(() -> closeQuietly(tunnel == null ? fresh.getSocket() : tunnel));
            throw new SocketTimeoutException();
        }
    }

    private DirectConnection tunnelTo(SshSettings target) throws IOException {
        try {
            return Tunnel.open(connected(), target.hostName(), target.port());
        } catch (OpenFailException e) {
            if (target.get("nodeaddr").isEmpty()) {
                throw e;
            }
            return Tunnel.open(connected(), target.get("nodeaddr"), target.port());
        }
    }

    private ClusterException unreachable(IOException e) {
        String cause = e instanceof UnknownHostException
                ? "the name does not resolve"
                : e instanceof SocketTimeoutException
                        ? "no answer within " + Times.span(settings.connectTimeout())
                        : Words.printable(String.valueOf(e.getMessage()));
        return new ClusterException(
                ClusterException.Kind.NETWORK,
                "Cannot reach " + host() + " (" + settings.hostName() + " port " + settings.port()
                        + (via == null ? "" : " through " + via.host()) + "): " + cause
                        + ". Check the name, the network or VPN, and that sshd runs there.",
                e);
    }

    static void closeQuietly(@Nullable Closeable resource) {
        try (resource) {
            LOG.trace("Closing {}", resource);
        } catch (IOException e) {
            LOG.debug("Could not close cleanly", e);
        }
    }

    @Override
    public void close() {
        closed = true;
        closeQuietly(client);
    }
}
