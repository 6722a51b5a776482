package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection through the system's ssh: one ControlMaster, and a client process per command. */
final class OpenSshTransport implements Connection {
    /** Runs the master and kills it when standard input closes, which happens even if Gresdeck crashes. */
    private static final String KILL_ON_EOF =
            "exec 3<&0; (read -r nothing <&3; kill $$) >/dev/null 2>&1 & exec \"$@\" 3<&- </dev/null";

    /** Windows' ssh shares no connections, so there each command logs in. */
    private static final boolean CAN_SHARE = File.separatorChar == '/';

    private final SshSettings settings;
    private final SshControlFolder home;
    private final @Nullable OpenSshTransport via;
    private final KnownHosts keysKnownToHead;
    private final SessionLimit sessions = new SessionLimit(this);
    private volatile @Nullable Process master;
    private volatile String socket = "";
    private volatile boolean closed;

    OpenSshTransport(
            SshSettings settings, SshControlFolder home, @Nullable OpenSshTransport via, KnownHosts keysKnownToHead) {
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
    public Connection behind(String name, String address, KnownHosts moreKnownHosts) {
        return new OpenSshTransport(settings.forHostBehind(name, address), home, this, moreKnownHosts);
    }

    @Override
    public Output run(byte[] script, Duration timeout) {
        Output output = sessions.acquire(() -> attempt(script, timeout));
        sessions.release();
        return output;
    }

    private Optional<Output> attempt(byte[] script, Duration timeout) {
        try {
            open();
            Output output =
                    LocalTransport.runProgram(home.process(client(List.of(), "exec sh"), via == null), script, timeout);
            if (output.status() != OpenSshLog.FAILED) {
                return Optional.of(output);
            }
            OpenSshLog log = new OpenSshLog(output.err());
            if (!output.buffer().hasRemaining() && log.refusesSession()) {
                return Optional.empty();
            }
            disconnect();
            throw CAN_SHARE ? dropped() : log.failure(host(), settings.user());
        } catch (IOException e) {
            throw failedWith(e);
        }
    }

    /** The client must fail if the master is gone: connecting directly would skip this class's checks. */
    private List<String> client(List<String> more, String... command) {
        List<String> options = new ArrayList<>(CAN_SHARE ? List.of("-S", socket) : loginOptions(settings.hostName()));
        if (CAN_SHARE) {
            options.addAll(dashO(List.of("ControlMaster=no", "ProxyCommand=false", "LogLevel=INFO")));
        }
        options.addAll(more);
        return ssh(options, command);
    }

    private static List<String> dashO(List<String> options) {
        return options.stream().flatMap(option -> Stream.of("-o", option)).toList();
    }

    private List<String> ssh(List<String> options, String... command) {
        List<String> words = new ArrayList<>(List.of("ssh", "-T"));
        words.addAll(dashO(List.of("ClearAllForwardings=yes", "RemoteCommand=none", "ForwardX11=no")));
        words.addAll(options);
        words.addAll(settings.destination());
        words.addAll(List.of(command));
        return words;
    }

    private List<String> loginOptions(String target) {
        String strict = settings.get("stricthostkeychecking");
        // "no" would let a changed key through.
        List<String> options = new ArrayList<>(List.of(
                "StrictHostKeyChecking=" + (strict.matches("true|yes|accept-new") ? strict : "ask"),
                "ConnectTimeout=" + settings.connectTimeout().toSeconds(),
                "ServerAliveInterval=" + KEEP_ALIVE_SECONDS,
                "ServerAliveCountMax=" + KEEP_ALIVE_COUNT,
                // Only the debug lines tell a refused login from a failed proxy.
                CAN_SHARE ? "LogLevel=DEBUG1" : "LogLevel=INFO"));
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
        return dashO(options);
    }

    @Override
    public synchronized void open() {
        if (closed) {
            throw usedAfterClose();
        }
        Process running = master;
        if (!CAN_SHARE || (running != null && running.isAlive()) || reusesAdminsMaster()) {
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

    /** An existing ControlMaster of the admin's is reused and never closed. */
    private boolean reusesAdminsMaster() {
        socket = via == null ? settings.get("controlpath") : "";
        try {
            ProcessBuilder check = home.process(ssh(List.of("-S", socket, "-O", "check")), false);
            return !socket.isEmpty()
                    && LocalTransport.runProgram(check, new byte[0], settings.connectTimeout())
                            .ok();
        } catch (IOException e) {
            return false;
        }
    }

    /** The master opens no session, since sshd may allow only one. */
    private void start(String target) {
        Path path = home.newSocket();
        socket = path.toString();
        List<String> options =
                new ArrayList<>(List.of("-N", "-S", socket, "-o", "ControlMaster=yes", "-o", "ControlPersist=no"));
        options.addAll(loginOptions(target));
        try {
            Command guarded = Command.script(KILL_ON_EOF, ssh(options).toArray(String[]::new));
            Process process = home.process(guarded.words(), true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            master = process;
            FutureTask<String> printed = new FutureTask<>(() -> firstPart(process.getErrorStream()));
            ProcessIo.inBackground(printed);
            if (!awaitLogin(process, path)) {
                OpenSshLog log = new OpenSshLog(printed.get(5, TimeUnit.SECONDS));
                disconnect();
                throw log.failure(host(), settings.user());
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

    /** Keeps draining the stream, or the master would block on a full pipe. */
    private static String firstPart(InputStream log) throws IOException {
        byte[] first = log.readNBytes(1 << 16);
        log.transferTo(OutputStream.nullOutputStream());
        return new String(first, UTF_8);
    }

    /** ssh makes its socket once it has logged in. */
    private static boolean awaitLogin(Process process, Path socket) throws InterruptedException, TimeoutException {
        long deadline = System.nanoTime() + LOGIN_TIME.toNanos();
        while (!Files.exists(socket)) {
            if (process.waitFor(10, TimeUnit.MILLISECONDS)) {
                return false;
            }
            if (System.nanoTime() - deadline > 0) {
                throw new TimeoutException();
            }
        }
        return true;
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
