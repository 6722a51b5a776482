package gresdeck.connectors.slurm;

import gresdeck.connectors.config.ControllerProbe;
import gresdeck.connectors.gpu.LiveGpus;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** State shared by reads and changes of a live cluster: hosts, Slurm's programs and the last reading. */
final class SlurmSite {
    final Hosts hosts;
    final LiveGpus gpus;
    private final String slurmBin;
    private @Nullable SlurmTools tools;
    private volatile @Nullable Cluster latest;

    SlurmSite(Hosts hosts, String slurmBin, Clock clock) {
        this.hosts = hosts;
        this.slurmBin = slurmBin;
        gpus = new LiveGpus(hosts, () -> tools().folder(), clock);
    }

    /** The first call connects. */
    synchronized SlurmTools tools() {
        if (tools == null) {
            tools = new SlurmTools(hosts.head(), slurmBin);
        }
        return tools;
    }

    void remember(Cluster reading) {
        hosts.setNodeAddresses(reading.nodes().stream()
                .filter(node -> !node.address().isEmpty() && !node.address().equals(node.name()))
                .collect(Collectors.toMap(Node::name, Node::address, (a, b) -> a)));
        latest = reading;
    }

    /** If slurmctld has never answered, this holds only the login's SLURM_CONF. */
    Cluster lastKnown() {
        Cluster known = latest;
        if (known != null) {
            return known;
        }
        RunningConfig config = new RunningConfig(
                Map.of("SLURM_CONF", tools().scontrol().environment().getOrDefault("SLURM_CONF", "")));
        return new Cluster(
                new Cluster.Context(Instant.EPOCH, config, List.of(), List.of(), false),
                List.of(),
                List.of(),
                List.of());
    }

    ControllerProbe probe() {
        return new ControllerProbe(hosts, lastKnown(), tools().folder());
    }
}
