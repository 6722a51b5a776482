package gresdeck.connectors.slurm;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.config.ConfigSurvey;
import gresdeck.connectors.config.RemoteFiles;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads a running Slurm, on this machine or behind SSH. */
public final class LiveCluster implements ClusterSource {
    private final SlurmSite site;
    private final LiveReader reader;
    private final LiveRunner runner;
    private volatile @Nullable String name;

    public LiveCluster(Hosts hosts, Profile profile, Clock clock) {
        site = new SlurmSite(hosts, profile.slurmBin(), clock);
        reader = new LiveReader(site, clock);
        runner = new LiveRunner(site, profile.site().restartCommand(), reader::config);
    }

    @Override
    public String address() {
        return site.hosts.address();
    }

    @Override
    public String name() {
        String known = name;
        if (known == null) {
            known = Words.lower(askName());
            name = known;
        }
        return known;
    }

    private String askName() {
        try {
            return reader.config().get("ClusterName");
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.CONTROLLER) {
                throw e;
            }
            return new ConfigSurvey(site.hosts, site.lastKnown(), site.tools().folder(), Survey.USUAL)
                    .filesOf(site.hosts.headName())
                    .setting("ClusterName");
        }
    }

    @Override
    public String admin() {
        return site.tools().user();
    }

    @Override
    public Cluster read() {
        Cluster cluster = reader.read();
        site.remember(cluster);
        name = Words.lower(cluster.config().get("ClusterName"));
        return cluster;
    }

    @Override
    public List<Node> readNodes(List<String> names) {
        return reader.nodes(site.lastKnown().config(), "-a", "show", "node", Hostlist.fold(names));
    }

    @Override
    public Answer<String> ask(Query<?> query) {
        RunningConfig known = site.lastKnown().config();
        try {
            return reader.ask(query, known.version().isPresent() ? known : reader.config());
        } catch (ClusterException e) {
            return Answer.unknown(e.getMessage());
        }
    }

    @Override
    public Optional<StoppedController> stoppedController(List<String> nodes) {
        return site.probe().stoppedController(nodes);
    }

    @Override
    public Deployment config(Cluster cluster, boolean onNodes) {
        return config(cluster, onNodes, Survey.USUAL);
    }

    @Override
    public Deployment config(Cluster cluster, boolean onNodes, Survey survey) {
        return new ConfigSurvey(
                        site.hosts,
                        cluster.config().isKnown() ? cluster : site.lastKnown(),
                        site.tools().folder(),
                        survey)
                .read(onNodes);
    }

    @Override
    public Map<String, byte[]> capture() {
        Map<String, byte[]> captured = new TreeMap<>();
        try {
            captured.putAll(config(read(), false).main().forSnapshot());
        } catch (ClusterException e) {
            LoggerFactory.getLogger(LiveCluster.class).warn("The snapshot has no config files: {}", e.getMessage());
        }
        captured.putAll(reader.capture());
        return captured;
    }

    @Override
    public Optional<CommandRunner> commandRunner() {
        return Optional.of(runner);
    }

    @Override
    public Optional<GpuAccess> gpus() {
        return Optional.of(site.gpus);
    }

    @Override
    public Optional<RemoteFiles> headFiles() {
        return Optional.of(new RemoteFiles(site.hosts.head()));
    }

    @Override
    public Optional<Shell> headShell() {
        return Optional.of(site.hosts.head());
    }

    @Override
    public void close() {
        site.hosts.close();
    }
}
