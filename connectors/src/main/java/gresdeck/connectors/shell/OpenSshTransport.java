package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.ClusterException;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection made by the system's ssh: one master process, and a client of it for each command. */
final class OpenSshTransport implements Connection {
    private static final String READY = "gresdeck-ready";
    private static final int SSH_FAILED = 255;
    /** Windows' ssh shares no connections, so there each command logs in. */
    private static final boolean CAN_SHARE = File.separatorChar == '/';

    private final SshSettings settings;
    private final OpenSshHome home;
    private final @Nullable OpenSshTransport via;
    private final String keysKnownToHead;
    private final Semaphore sessions = new Semaphore(MAX_SESSIONS);
    private volatile @Nullable Process master;
    private volatile String socket = "";
    private volatile boolean closed;

    OpenSshTransport(SshSettings settings, OpenSshHome home, @Nullable OpenSshTransport via, String keysKnownToHead) {
        this.settings = settings;
        this.home = home;
        this.via = via;
        this.keysKnownToHead = keysKnownToHead;
    }

    @Override
    public String host() {
        return settings.alias();
    }

    @Override
    public Connection behind(String name, String address, String moreKnownHosts) {
        return new OpenSshTransport(settings.forHostBehind(name, address), home, this, moreKnownHosts);
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        sessions.acquireUninterruptibly();
        try {
            open();
            Output output =
                    LocalTransport.runProgram(home.process(client(List.of(), "exec sh"), via == null), script, timeout);
            if (output.status() == SSH_FAILED) {
                disconnect();
                throw CAN_SHARE ? dropped() : failure(output);
            }
            return output;
        } catch (IOException e) {
            throw failedWith(e);
        } finally {
            sessions.release();
        }
    }

    /** If the master is gone, the client must fail: a connection of its own would skip the checks made here. */
    private List<String> client(List<String> more, String... command) {
        return ssh(
                Stream.concat(
                                CAN_SHARE
                                        ? Stream.of("-S", socket, "-o", "ControlMaster=no", "-o", "ProxyCommand=false")
                                        : loginOptions(settings.hostName()).stream(),
                                more.stream())
                        .toList(),
                command);
    }

    private List<String> ssh(List<String> options, String... command) {
        return Stream.of(
                        Stream.of(
                                "ssh",
                                "-T",
                                "-o",
                                "ClearAllForwardings=yes",
                                "-o",
                                "RemoteCommand=none",
                                "-o",
                                "ForwardX11=no"),
                        options.stream(),
                        settings.destination().stream(),
                        Stream.of(command))
                .flatMap(words -> words)
                .toList();
    }

    private List<String> loginOptions(String target) {
        String strict = settings.get("stricthostkeychecking");
        // "no" would let a changed key through.
        List<String> options = new ArrayList<>(List.of(
                "StrictHostKeyChecking=" + (strict.matches("true|yes|accept-new") ? strict : "ask"),
                "ConnectTimeout=" + settings.connectTimeout().toSeconds(),
                "ServerAliveInterval=" + KEEP_ALIVE_SECONDS,
                "ServerAliveCountMax=" + KEEP_ALIVE_COUNT,
                "LogLevel=INFO"));
        if (via != null) {
            via.open();
            options.addAll(settings.inheritedOptions());
            options.add("ProxyCommand="
                    + Command.of(via.client(List.of("-W", "[" + target + "]:" + settings.port())))
                            .line()
                            .replace("%", "%%"));
            String fromHead = new HostKeyCheck(settings, keysKnownToHead).linesTakenFromHead();
            options.add("GlobalKnownHostsFile=" + settings.get("globalknownhostsfile") + " \"" + home.fileWith(fromHead)
                    + "\"");
        }
        return options.stream().flatMap(option -> Stream.of("-o", option)).toList();
    }

    @Override
    public synchronized void open() {
        if (closed) {
            throw usedAfterClose();
        }
        Process running = master;
        if (!CAN_SHARE || (running != null && running.isAlive()) || adoptsOwnMaster()) {
            return;
        }
        try {
            start(settings.hostName());
        } catch (ClusterException e) {
            if (via == null || settings.get("nodeaddr").isEmpty() || e.kind() != ClusterException.Kind.NETWORK) {
                throw e;
            }
            start(settings.get("nodeaddr"));
        }
    }

    /** A master that the admin has logged in with is used as it is, and never closed. */
    private boolean adoptsOwnMaster() {
        socket = via == null ? settings.get("controlpath") : "";
        try {
            return !socket.isEmpty()
                    && LocalTransport.runProgram(
                                    home.process(ssh(List.of("-S", socket, "-O", "check")), false),
                                    new byte[0],
                                    settings.connectTimeout())
                            .ok();
        } catch (IOException e) {
            return false;
        }
    }

    /** The master runs a shell on our pipe, so it ends with this program however that ends. */
    private void start(String target) {
        socket = home.newSocket().toString();
        try {
            Process process = home.process(
                            ssh(
                                    Stream.concat(
                                                    Stream.of(
                                                            "-S",
                                                            socket,
                                                            "-o",
                                                            "ControlMaster=yes",
                                                            "-o",
                                                            "ControlPersist=no"),
                                                    loginOptions(target).stream())
                                            .toList(),
                                    "exec sh"),
                            true)
                    .start();
            master = process;
            FutureTask<byte[]> said =
                    new FutureTask<>(() -> process.getErrorStream().readNBytes(1 << 16));
            FutureTask<Boolean> ready = new FutureTask<>(() -> {
                process.getOutputStream().write(("echo; echo " + READY + "\n").getBytes(UTF_8));
                process.getOutputStream().flush();
                return process.inputReader(UTF_8).lines().limit(10_000).anyMatch(READY::equals);
            });
            Stream.of(said, ready).forEach(Exchange::inBackground);
            if (!isReady(ready)) {
                throw failure(new Output(SSH_FAILED, new byte[0], new String(said.get(5, TimeUnit.SECONDS), UTF_8)));
            }
        } catch (IOException | ExecutionException | TimeoutException | InterruptedException e) {
            disconnect();
            throw new ClusterException(
                    ClusterException.Kind.NETWORK,
                    "Cannot reach " + host() + ": "
                            + (e instanceof TimeoutException ? "ssh gave no answer" : e.getMessage()) + ".",
                    e);
        }
    }

    private static boolean isReady(FutureTask<Boolean> ready) throws InterruptedException, TimeoutException {
        try {
            return ready.get(LOGIN_TIME.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException exitedBeforeItWasWrittenTo) {
            return false;
        }
    }

    private ClusterException failure(Output output) {
        disconnect();
        String said = output.err();
        if (said.contains("Host key verification failed") || said.contains("REVOKED HOST KEY")) {
            String verdict = said.contains("REVOKED")
                    ? "is revoked in your known_hosts"
                    : said.contains("HAS CHANGED") ? "has changed" : "is not known";
            return new ClusterException(
                    ClusterException.Kind.HOST_KEY,
                    "The host key of " + host() + " " + verdict + ". ssh said: " + output.complaint());
        }
        if (said.contains("Permission denied") || said.contains("Too many authentication failures")) {
            return new ClusterException(
                    ClusterException.Kind.LOGIN,
                    host() + " refused the login of " + settings.user() + ". ssh said: " + output.complaint());
        }
        return new ClusterException(
                ClusterException.Kind.NETWORK,
                "Cannot reach " + host() + ". Check the name, the network or VPN, and that sshd runs there. ssh said: "
                        + output.complaint());
    }

    @Override
    public void disconnect() {
        Process running = master;
        master = null;
        if (running != null) {
            running.descendants().forEach(ProcessHandle::destroy);
            running.destroy();
        }
    }

    @Override
    public void close() {
        closed = true;
        disconnect();
        if (via == null) {
            home.close();
        }
    }
}
