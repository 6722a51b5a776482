package gresdeck.connectors.shell;

import static java.util.stream.Collectors.joining;

import gresdeck.connectors.concurrent.Parallel;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.access.Profile;
import gresdeck.model.access.Prompter;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.ExplainedException;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The machines of one cluster, and the connections to them. Nothing connects before its first command. */
public final class Hosts implements AutoCloseable {
    public static final int FAN_OUT = 16;
    private static final int MAX_OPEN_NODES = 128;

    private final String address;
    private final Transport headTransport;
    private final Shell head;
    private final Sudo sudo;
    /** The head node first, then the hosts that it is reached through. */
    private final List<? extends Connection> chain;

    private final Map<String, Transport> nodes = new LinkedHashMap<>(16, 0.75f, true);
    private volatile Map<String, String> nodeAddresses = Map.of();
    private @Nullable List<String> headNames;
    private @Nullable KnownHosts keysKnownToHead;

    private Hosts(String address, Transport headTransport, Sudo sudo, List<? extends Connection> chain) {
        this.address = address;
        this.headTransport = headTransport;
        this.sudo = sudo;
        this.chain = chain;
        head = new Shell(headTransport, sudo);
    }

    public static Hosts local(boolean sudo, Prompter prompter) {
        return new Hosts(
                "local",
                new LocalTransport(),
                new Sudo(sudo && !"root".equals(System.getProperty("user.name")), prompter),
                List.of());
    }

    /** {@code environment} supplies the SSH agent's socket. */
    public static Hosts overSsh(Profile profile, Prompter prompter, Map<String, String> environment) {
        SshSettings settings = SshSettings.resolve(
                profile.host(), profile.sshConfig().isEmpty() ? null : Path.of(profile.sshConfig()));
        List<SshSettings> route =
                Stream.concat(settings.jumps().stream(), Stream.of(settings)).toList();
        List<? extends Connection> chain = profile.systemSsh()
                ? List.of(new OpenSshTransport(
                        settings, new SshControlFolder(prompter, environment), null, new KnownHosts("")))
                : builtIn(route, prompter, environment);
        String address =
                route.stream().map(hop -> hop.hostName() + ":" + hop.port()).collect(joining("/", "ssh://", ""));
        return new Hosts(
                address,
                chain.get(0),
                new Sudo(profile.rights().sudo() && !settings.user().equals("root"), prompter),
                chain);
    }

    private static List<SshTransport> builtIn(
            List<SshSettings> route, Prompter prompter, Map<String, String> environment) {
        SshLogin login = new SshLogin(prompter, environment);
        List<SshTransport> chain = new ArrayList<>();
        for (SshSettings hop : route) {
            chain.add(
                    0,
                    new SshTransport(hop, chain.isEmpty() ? null : chain.get(0), login, prompter, new KnownHosts("")));
        }
        return chain;
    }

    public String address() {
        return address;
    }

    public Shell head() {
        return head;
    }

    /** The commands as an admin would type them, with sudo where it will be used. */
    public List<String> display(List<Command> commands) {
        return commands.stream().map(head::display).toList();
    }

    /** The host name that the head node reports. */
    public String headName() {
        return headNames().get(0);
    }

    public boolean isHead(String name) {
        return name.equals("localhost") || headNames().stream().anyMatch(name::equalsIgnoreCase);
    }

    private synchronized List<String> headNames() {
        if (headNames == null) {
            String name = head.require(Command.of("uname", "-n")).text().strip();
            headNames = List.of(name.replaceAll("\\..*", ""), name);
        }
        return headNames;
    }

    /** Slurm's addresses for nodes whose names do not resolve. */
    public void setNodeAddresses(Map<String, String> addresses) {
        nodeAddresses = addresses;
    }

    /** A host of the cluster, reached through the head node. */
    public Shell on(String name) {
        if (isHead(name)) {
            return head;
        }
        if (!name.matches("\\w[\\w.-]*")) {
            throw new BadInputException(Words.quoted(name) + " is not a host name.");
        }
        Transport known;
        synchronized (nodes) {
            known = nodes.get(name);
        }
        return new Shell(known != null ? known : keep(name, transportTo(name)), sudo);
    }

    private Transport transportTo(String name) {
        RelayTransport relay = new RelayTransport(headTransport, name);
        return chain.isEmpty()
                ? relay
                : new NodeTransport(
                        chain.get(0).behind(name, nodeAddresses.getOrDefault(name, name), keysKnownToHead()), relay);
    }

    private Transport keep(String name, Transport made) {
        synchronized (nodes) {
            Transport kept = nodes.computeIfAbsent(name, key -> made);
            if (nodes.size() > MAX_OPEN_NODES) {
                Iterator<Transport> oldest = nodes.values().iterator();
                if (oldest.next() instanceof NodeTransport node) {
                    node.closeWhenIdle();
                }
                oldest.remove();
            }
            return kept;
        }
    }

    /** The head node is trusted already, and usually knows the nodes' keys where the admin's machine does not. */
    private synchronized KnownHosts keysKnownToHead() {
        if (keysKnownToHead == null) {
            keysKnownToHead = new KnownHosts(
                    head.run(Command.script("cat /etc/ssh/ssh_known_hosts; echo; cat ~/.ssh/known_hosts"))
                            .text());
        }
        return keysKnownToHead;
    }

    /** Runs on all hosts, a few at a time. A failure stops no other host; all are thrown together at the end. */
    public void onEach(List<String> names, BiConsumer<String, Shell> action) {
        Map<String, String> failures = new ConcurrentSkipListMap<>(NaturalOrder.NAMES);
        Parallel.each(names, FAN_OUT, name -> {
            try {
                action.accept(name, on(name));
            } catch (ExplainedException e) {
                failures.put(name, e.getMessage());
            }
        });
        if (!failures.isEmpty()) {
            NodesByText folded = new NodesByText();
            failures.forEach(folded::add);
            throw new ClusterException(ClusterException.Kind.COMMAND, String.join(" ", folded.sentences()));
        }
    }

    @Override
    public void close() {
        List<Transport> open;
        synchronized (nodes) {
            open = List.copyOf(nodes.values());
        }
        open.forEach(Transport::close);
        chain.forEach(Connection::close);
    }
}
