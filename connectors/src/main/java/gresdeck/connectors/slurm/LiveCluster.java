package gresdeck.connectors.slurm;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.Threads;
import gresdeck.connectors.config.ConfigSurvey;
import gresdeck.connectors.config.ControllerProbe;
import gresdeck.connectors.config.DaemonSteps;
import gresdeck.connectors.config.FileSteps;
import gresdeck.connectors.config.LocalConfig;
import gresdeck.connectors.config.RemoteFiles;
import gresdeck.connectors.config.StagedChecks;
import gresdeck.connectors.gpu.LiveGpus;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.Deployment;
import gresdeck.model.doctor.GroupLimit;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.text.ExactText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A running Slurm, on this machine or behind SSH. */
public final class LiveCluster implements ClusterSource, Actuator {
    private record Connected(SlurmTools tools, LiveReader reader) {}

    private final Hosts hosts;
    private final String slurmBin;
    private final FileSteps files;
    private final DaemonSteps daemons;
    private final LiveGpus gpus;
    private @Nullable Connected connected;
    private volatile @Nullable Cluster latest;
    private volatile @Nullable String name;

    public LiveCluster(Hosts hosts, Profile profile) {
        this.hosts = hosts;
        slurmBin = profile.slurmBin();
        files = new FileSteps(hosts);
        gpus = new LiveGpus(hosts, () -> connected().tools().folder());
        daemons = new DaemonSteps(hosts, profile.site().restartCommand());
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
            return connected().reader().config().get("ClusterName");
        } catch (ClusterException e) {
            if (e.kind() != ClusterException.Kind.CONTROLLER) {
                throw e;
            }
            return survey(lastKnown()).filesOf(hosts.headName()).setting("ClusterName");
        }
    }

    @Override
    public String admin() {
        return connected().tools().user();
    }

    @Override
    public Cluster read() {
        Cluster cluster = connected().reader().read();
        hosts.useAddresses(cluster.nodes().stream()
                .filter(node -> !node.address().isEmpty() && !node.address().equals(node.name()))
                .collect(toMap(Node::name, Node::address, (a, b) -> a)));
        latest = cluster;
        name = Words.lower(cluster.config().get("ClusterName"));
        return cluster;
    }

    @Override
    public List<Node> readNodes(List<String> names) {
        if (!lastKnown().config().get("PrivateData").equals("none")) {
            return read().nodes();
        }
        SlurmTools tools = connected().tools();
        return NodeText.parse(
                ExactText.decode(tools.run(tools.scontrol("-a", "show", "node", Hostlist.fold(names)))
                        .bytes()),
                ZoneOffset.UTC);
    }

    /** Where slurmctld has never answered, all that is known is where the login keeps slurm.conf. */
    private Cluster lastKnown() {
        Cluster known = latest;
        if (known != null) {
            return known;
        }
        RunningConfig config = new RunningConfig(Map.of(
                "SLURM_CONF", connected().tools().scontrol().environment().getOrDefault("SLURM_CONF", "")));
        return new Cluster(
                new Cluster.Context(Instant.now(), config, List.of(), List.of(), false),
                List.of(),
                List.of(),
                List.of());
    }

    private ConfigSurvey survey(Cluster cluster) {
        return new ConfigSurvey(hosts, cluster, connected().tools().folder());
    }

    private ControllerProbe probe() {
        return new ControllerProbe(hosts, lastKnown(), connected().tools().folder());
    }

    private StagedChecks checks() {
        return new StagedChecks(hosts, lastKnown(), connected().tools().folder());
    }

    @Override
    public Optional<StoppedController> stoppedController(List<String> nodes) {
        return probe().stoppedController(nodes);
    }

    @Override
    public Deployment config(Cluster cluster, boolean onNodes) {
        return survey(cluster.config().isKnown() ? cluster : lastKnown()).read(onNodes);
    }

    @Override
    public Optional<List<GroupLimit>> groupLimits(Cluster cluster) {
        return connected().reader().groupLimits(cluster.config().get("ClusterName"));
    }

    @Override
    public Map<String, byte[]> capture() {
        Map<String, byte[]> captured = new TreeMap<>();
        try {
            captured.putAll(LocalConfig.forSnapshot(config(read(), false).main()));
        } catch (ClusterException e) {
            LoggerFactory.getLogger(LiveCluster.class).warn("The snapshot has no config files: {}", e.getMessage());
        }
        captured.putAll(connected().reader().capture());
        return captured;
    }

    @Override
    public Optional<Actuator> actuator() {
        return Optional.of(this);
    }

    @Override
    public Optional<GpuAccess> gpus() {
        return Optional.of(gpus);
    }

    @Override
    public Optional<RemoteFiles> headFiles() {
        return Optional.of(new RemoteFiles(hosts.head()));
    }

    @Override
    public List<String> commands(Step step) {
        if (step instanceof Step.OnGpus onGpus) {
            return gpus.commands(onGpus);
        }
        return hostCommands(step).stream().map(hosts.head()::display).toList();
    }

    private List<Command> hostCommands(Step step) {
        if (step instanceof Step.WriteFile write) {
            return FileSteps.commands(write);
        } else if (step instanceof Step.RequireWritable check) {
            return FileSteps.commands(check);
        } else if (step instanceof Step.Restart restart) {
            return List.of(daemons.restartCommand(restart.daemon()));
        } else if (step instanceof Step.RequireRestartable check) {
            return List.of(daemons.restartCheck(check.daemon()));
        }
        return step instanceof Step.ValidateConfig || step instanceof Step.TryConfig
                ? StagedChecks.commands(step)
                : scontrol(step);
    }

    @Override
    public void prepare(Step step) {
        if (step instanceof Step.Restart || step instanceof Step.Reconfigure) {
            // A restart shows as a new start time, and Slurm gives that to the second.
            Threads.pause(Duration.ofSeconds(1));
        }
    }

    @Override
    public Optional<String> perform(Step step) {
        if (step instanceof Step.TryConfig check) {
            return checks().tryOnController(check);
        } else if (step instanceof Step.WriteFile write) {
            files.write(write);
        } else if (step instanceof Step.OnGpus onGpus) {
            gpus.perform(onGpus);
        } else if (step instanceof Step.ConfirmFile confirm) {
            files.confirm(confirm);
        } else if (step instanceof Step.RequireWritable check) {
            files.requireWritable(check);
        } else if (step instanceof Step.RequireUnchanged check) {
            files.requireUnchanged(check);
        } else if (step instanceof Step.ValidateConfig check) {
            checks().validate(check);
        } else if (step instanceof Step.RequireRestartable check) {
            daemons.requireRestartable(check);
        } else if (step instanceof Step.Restart restart) {
            restart(restart);
        } else {
            scontrol(step).forEach(connected().tools()::run);
        }
        return Optional.empty();
    }

    private void restart(Step.Restart step) {
        daemons.restart(step);
        if (step.daemon().equals("slurmctld")) {
            probe().awaitStart(step.hosts().get(0), connected().reader()::config);
        }
    }

    @Override
    public Optional<ReadBack.Verdict> readBack(Step step) {
        if (step instanceof Step.OnGpus onGpus) {
            return gpus.readBack(onGpus, requireNonNull(latest).config());
        }
        return step instanceof Step.WriteFile write ? Optional.of(files.readBack(write)) : Optional.empty();
    }

    private List<Command> scontrol(Step step) {
        return NodeUpdates.of(step).stream()
                .map(arguments ->
                        connected().tools().command("scontrol", arguments).asRoot())
                .toList();
    }

    @Override
    public String checkRights() {
        return RightsCheck.run(hosts.head(), connected().tools());
    }

    @Override
    public void close() {
        hosts.close();
    }
}
