package gresdeck.connectors.slurm;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A running Slurm, on this machine or behind SSH. */
public final class LiveCluster implements ClusterSource, Actuator {
    private record Connected(SlurmTools tools, LiveReader reader) {}

    private final Hosts hosts;
    private final String slurmBin;
    private @Nullable Connected connected;

    /** Looks for Slurm's programs in {@code slurmBin} first, unless that is empty. */
    public LiveCluster(Hosts hosts, String slurmBin) {
        this.hosts = hosts;
        this.slurmBin = slurmBin;
    }

    private synchronized Connected connected() {
        if (connected == null) {
            SlurmTools tools = new SlurmTools(hosts.head(), slurmBin);
            connected = new Connected(tools, new LiveReader(hosts.head(), tools));
        }
        return connected;
    }

    @Override
    public String address() {
        return hosts.address();
    }

    @Override
    public String admin() {
        return connected().tools().user();
    }

    @Override
    public Cluster read() {
        return connected().reader().read();
    }

    @Override
    public Map<String, byte[]> capture() {
        return connected().reader().capture();
    }

    @Override
    public Optional<Actuator> actuator() {
        return Optional.of(this);
    }

    @Override
    public List<String> commands(Step step) {
        return commandsFor(step).stream().map(hosts.head()::display).toList();
    }

    @Override
    public void perform(Step step) {
        commandsFor(step).forEach(connected().tools()::run);
    }

    private List<Command> commandsFor(Step step) {
        if (step instanceof Step.SetStanding move) {
            return NodeUpdates.of(move).stream()
                    .map(arguments ->
                            connected().tools().command("scontrol", arguments).asRoot())
                    .toList();
        }
        return List.of();
    }

    @Override
    public String checkRights() {
        Shell head = hosts.head();
        if (head.usesSudo()) {
            Optional<Boolean> allowed = head.sudoAllows(
                    connected().tools().scontrol("update", "NodeName=any", "State=DRAIN", "Reason=test"));
            if (allowed.isPresent() && !allowed.get()) {
                throw new ClusterException(
                        ClusterException.Kind.PERMISSION,
                        "sudo on " + head.host() + " does not let " + admin() + " run 'scontrol update'.");
            }
            return allowed.isPresent() ? "sudo allows scontrol update" : "sudo will ask for a password";
        }
        boolean privileged = admin().equals("root")
                || connected().reader().config().get("SlurmUser").startsWith(admin() + "(");
        return privileged
                ? admin() + " may change nodes"
                : "Without sudo, changes work only if " + admin() + " is a Slurm administrator";
    }

    @Override
    public void close() {
        hosts.close();
    }
}
