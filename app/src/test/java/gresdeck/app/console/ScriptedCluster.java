package gresdeck.app.console;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.demo.DemoCluster;
import gresdeck.connectors.store.Folders;
import gresdeck.connectors.store.Journal;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.access.Profile;
import gresdeck.model.accounting.Accounting;
import gresdeck.model.change.campaign.StartScript;
import gresdeck.model.change.config.Activation;
import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.change.job.JobSetting;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.repair.VerifyNode;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.health.Faults;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.StoppedController;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** The demo cluster with its queue at rest, where a test decides what happens as each step's commands run. */
final class ScriptedCluster implements ClusterSource, CommandRunner, ReadBack.Hosts {
    static final Instant NOW = Instant.parse("2026-03-02T09:00:00Z");

    private final DemoCluster demo =
            new DemoCluster(new JournalView(List.of(), List.of()), ticking(new AtomicReference<>(NOW)));
    private final CommandRunner simulated = demo.commandRunner().orElseThrow();
    /** Gets each step with its effect, which it may run or leave out. */
    volatile BiConsumer<Step, Runnable> script = (step, effect) -> effect.run();

    volatile boolean reachable = true;
    volatile boolean controllerRuns = true;

    /** The folder of each run of a campaign's script. Like the real one, it starts only once in each. */
    final Set<String> scriptRuns = ConcurrentHashMap.newKeySet();

    /** Each step that has taken effect, in order. */
    final List<Step> applied = new CopyOnWriteArrayList<>();

    private Cluster state = demo.read();
    private final ScriptedMig mig =
            new ScriptedMig(demoScan(ScriptedMig.NODE), files().nodes().get(ScriptedMig.NODE));

    void runNormally() {
        script = (step, effect) -> effect.run();
        reachable = true;
        controllerRuns = true;
    }

    /** Does something behind Gresdeck's back. */
    synchronized void apply(Step step) {
        applied.add(step);
        if (step instanceof SetMigLayout layout) {
            mig.set(layout);
            return;
        }
        simulated.operationsOf(step).orElseThrow().forEach(Operation::run);
        if (step instanceof Activation.Reconfigure) {
            mig.reconfigure(files().nodes().get(ScriptedMig.NODE));
        } else if (step instanceof StartScript start) {
            scriptRuns.add(start.folder());
        }
        state = step.risk().changes() ? demo.read() : state;
    }

    private synchronized Cluster current() {
        return state;
    }

    Node node(String name) {
        return current().node(name).orElseThrow();
    }

    private NodeScan scan(String node) {
        return node.equals(ScriptedMig.NODE) && mig.isUsed()
                ? mig.scan(current().readAt())
                : demoScan(node);
    }

    private NodeScan demoScan(String node) {
        return demo.gpus().orElseThrow().scan(current(), node(node), true);
    }

    /** All that a change can do to these nodes, the files, the jobs and the reservations. */
    List<Object> state(List<String> nodes) {
        List<Object> state =
                new ArrayList<>(files().files().stream().map(ConfigFile::hash).toList());
        current()
                .jobs()
                .forEach(job -> state.add(List.of(
                        job.id(),
                        job.state(),
                        job.isHeld(),
                        JobSetting.NICE.of(job),
                        String.valueOf(job.timing().limit()))));
        current()
                .context()
                .reservations()
                .forEach(reservation -> state.add(List.of(reservation.name(), reservation.nodes())));
        state.add(Set.copyOf(current().context().partitions()));
        state.add(demo.ask(Accounting.OWN_LIMITS));
        state.add(current().nodes().stream()
                .map(node -> node.name() + " " + node.isOutOfService())
                .sorted()
                .toList());
        for (String name : nodes) {
            Node node = node(name);
            NodeScan scan = scan(name);
            state.addAll(List.of(
                    ServiceState.of(node),
                    node.features(),
                    node.gres().configured(),
                    scan.gpus().stream().map(ResolvedGpu::mode).toList(),
                    scan.cards().stream().map(MigLayout::describe).toList(),
                    Faults.urgent(scan),
                    Set.copyOf(scan.daemons())));
        }
        return state;
    }

    private ConfigSet files() {
        return demo.config(current(), false).main();
    }

    private void requireReachable() {
        if (!reachable) {
            throw new ClusterException(ClusterException.Kind.NETWORK, "The connection was lost.");
        }
        if (!controllerRuns) {
            throw new ClusterException(ClusterException.Kind.CONTROLLER, "slurmctld does not answer.");
        }
    }

    @Override
    public Optional<List<Operation>> operationsOf(Step step) {
        return Optional.of(List.of(Operation.of(List.of(step.summary()), () -> {
            requireReachable();
            if (step instanceof VerifyNode) {
                // It has no command that could fail: the reading that follows decides.
                applied.add(step);
            }
            script.accept(step, () -> apply(step));
        })));
    }

    @Override
    public Map<String, Optional<ConfigFile>> files(FileEdit edit) {
        requireReachable();
        return Map.of(edit.hosts().get(0), files().file(edit.change().name()));
    }

    @Override
    public String output(String node, Function<GpuTools, Command> command) {
        requireReachable();
        String line = command.apply(GpuTools.BY_NAME).line();
        if (line.contains("/var/lib/gresdeck/")) {
            return scriptRuns.stream().anyMatch(line::contains) ? "0\n" : "absent\n";
        }
        if (line.contains("-lgip")) {
            return "";
        }
        return scan(node).gpus().stream()
                .filter(gpu -> line.contains(gpu.uuid()))
                .findFirst()
                .flatMap(ResolvedGpu::mode)
                .orElseThrow()
                .name();
    }

    @Override
    public List<MpsSettings> mpsDaemons(String node) {
        requireReachable();
        return scan(node).daemons().stream().map(MpsDaemon::settings).toList();
    }

    @Override
    public Cluster read() {
        requireReachable();
        return current();
    }

    @Override
    public Deployment config(Cluster cluster, boolean onNodes) {
        requireReachable();
        return demo.config(cluster, onNodes);
    }

    @Override
    public Optional<GpuAccess> gpus() {
        return Optional.of((cluster, node, thorough) -> scan(node.name()));
    }

    @Override
    public Optional<StoppedController> stoppedController(List<String> nodes) {
        return controllerRuns ? Optional.empty() : Optional.of(new StoppedController("head", List.of()));
    }

    @Override
    public Answer<String> ask(Query<?> query) {
        return demo.ask(query);
    }

    @Override
    public Map<String, byte[]> capture() {
        return demo.capture();
    }

    @Override
    public Optional<CommandRunner> commandRunner() {
        return Optional.of(this);
    }

    @Override
    public Optional<ReadBack.Hosts> hosts() {
        return Optional.of(this);
    }

    @Override
    public String checkRights() {
        return simulated.checkRights();
    }

    @Override
    public String address() {
        return demo.address();
    }

    @Override
    public String admin() {
        return demo.admin();
    }

    @Override
    public void close() {}

    /** A session whose pauses move its clock on instead of sleeping. */
    Session open(Path home) {
        AtomicReference<Instant> time = new AtomicReference<>(NOW);
        Clock clock = ticking(time);
        Folders folders = new Folders(home.resolve("config"), home.resolve("state"));
        return new Session(
                Profile.DEMO,
                this,
                new Journal(folders, clock),
                folders,
                new Timing(clock, length -> time.updateAndGet(now -> now.plus(length))),
                Map.of());
    }

    /** It moves enough to put events in order, and too little for a job to start or end. */
    private static Clock ticking(AtomicReference<Instant> time) {
        return ((InstantSource) () -> time.updateAndGet(now -> now.plusMillis(1))).withZone(ZoneOffset.UTC);
    }
}
