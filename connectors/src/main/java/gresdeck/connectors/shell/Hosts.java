package gresdeck.connectors.shell;

import static java.util.stream.Collectors.joining;

import gresdeck.model.access.Prompter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The machines of one cluster, and the connections to them. Nothing connects before its first command. */
public final class Hosts implements AutoCloseable {
    private final String address;
    private final Shell head;
    private final List<SshTransport> chain;

    private Hosts(String address, Shell head, List<SshTransport> chain) {
        this.address = address;
        this.head = head;
        this.chain = chain;
    }

    public static Hosts local(boolean sudo, Prompter prompter) {
        return new Hosts(
                "local",
                Shell.local(new Sudo(sudo && !"root".equals(System.getProperty("user.name")), prompter)),
                List.of());
    }

    /** The environment is where the agent's socket is looked up. */
    public static Hosts overSsh(
            String destination,
            @Nullable Path configFile,
            boolean sudo,
            Prompter prompter,
            Map<String, String> environment) {
        SshSettings settings = SshSettings.resolve(destination, configFile);
        List<SshSettings> route =
                Stream.concat(settings.jumps().stream(), Stream.of(settings)).toList();
        SshLogin login = new SshLogin(prompter, environment);
        List<SshTransport> chain = new ArrayList<>();
        for (SshSettings hop : route) {
            chain.add(0, new SshTransport(hop, chain.isEmpty() ? null : chain.get(0), login, prompter));
        }
        String address =
                route.stream().map(hop -> hop.hostName() + ":" + hop.port()).collect(joining("/", "ssh://", ""));
        return new Hosts(
                address,
                new Shell(chain.get(0), new Sudo(sudo && !settings.user().equals("root"), prompter)),
                chain);
    }

    public String address() {
        return address;
    }

    public Shell head() {
        return head;
    }

    @Override
    public void close() {
        chain.forEach(SshTransport::close);
    }
}
