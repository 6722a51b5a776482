package gresdeck.connectors.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.Actuator;
import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.GpuAccess;
import gresdeck.connectors.config.LocalConfig;
import gresdeck.connectors.gpu.GpuCommands;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.slurm.NodeUpdates;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.place.Pool;
import gresdeck.model.plan.History;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Standing;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Ranges;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The built-in demo. Changes work on it, in memory. */
public final class DemoCluster implements ClusterSource, Actuator {
    public static final String ADDRESS = "demo";
    private static final String HEAD = "head";

    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final DemoWorkload workload;
    private List<Job> jobs;
    private final DemoGpus gpus = new DemoGpus();
    private ConfigSet files = DemoConfig.files();
    private Instant slurmdStart = Instant.EPOCH;

    /** Replays the journal, so that the demo is as the admin left it. */
    public DemoCluster(History history) {
        Instant now = Instant.now();
        DemoLayout.nodes(now).forEach(node -> nodes.put(node.name(), node));
        jobs = DemoJobs.jobs(List.copyOf(nodes.values()), now);
        workload = new DemoWorkload(now);
        List<JournalEntry> entries = new ArrayList<>(history.of(ADDRESS).entries());
        Collections.reverse(entries);
        entries.forEach(entry -> entry.attempted().forEach(step -> apply(step, entry.started())));
    }

    @Override
    public String address() {
        return ADDRESS;
    }

    @Override
    public String admin() {
        return "admin";
    }

    @Override
    public Cluster read() {
        return read(Instant.now());
    }

    /** Lets the queue run up to that time first. */
    synchronized Cluster read(Instant now) {
        jobs = workload.advance(jobs, now, queue -> Pool.of(cluster(queue, now), files.nodes()));
        return cluster(jobs, now);
    }

    private Cluster cluster(List<Job> queue, Instant now) {
        return ClusterAssembler.assemble(
                ConfiguredCluster.completed(
                        new Cluster.Context(
                                now, new RunningConfig(Map.of("SLURM_VERSION", "24.11.5")), List.of(), List.of(), true),
                        files),
                nodes.values().stream().map(node -> withUsage(node, queue)).toList(),
                queue);
    }

    /** The node's own account of what its jobs hold. */
    private Node withUsage(Node node, List<Job> queue) {
        List<Allocation> here = queue.stream()
                .flatMap(job -> job.allocations().stream())
                .filter(on -> on.node().equals(node.name()))
                .toList();
        int cpus =
                here.stream().mapToInt(on -> Ranges.parse(on.cpuIds()).size()).sum();
        List<GresItem> used = here.stream()
                .flatMap(on -> on.gres().stream())
                .filter(GresItem::isGpu)
                .collect(Collectors.toCollection(ArrayList::new));
        for (GresItem shared :
                node.gres().configured().stream().filter(GresItem::isShared).toList()) {
            List<GresItem.Share> shares = IntStream.range(0, (int) node.gres().gpuCount())
                    .mapToObj(index -> new GresItem.Share(
                            here.stream()
                                    .mapToLong(on -> on.claims().getOrDefault(index, 0L))
                                    .sum(),
                            shared.count() / node.gres().gpuCount()))
                    .toList();
            used.add(new GresItem(
                    shared.name(),
                    shared.type(),
                    shares.stream().mapToLong(GresItem.Share::used).sum(),
                    null,
                    shares));
        }
        NodeState state = cpus == 0
                ? node.state()
                : new NodeState(
                        cpus < node.capacity().cpus() ? "MIXED" : "ALLOCATED",
                        node.state().flags().stream()
                                .filter(flag -> !flag.equals("POWERED_DOWN"))
                                .toList());
        return new Node(
                node.name(),
                state,
                node.reason(),
                node.features(),
                node.activeFeatures(),
                node.partitions(),
                node.capacity(),
                cpus,
                here.stream().mapToLong(Allocation::memoryMiB).sum(),
                node.weight(),
                node.address(),
                slurmdStart,
                new NodeGres(node.gres().configured(), used, null),
                List.of());
    }

    @Override
    public Map<String, byte[]> capture() {
        Map<String, byte[]> captured = new TreeMap<>(DemoPrinter.files(read()));
        captured.putAll(LocalConfig.forSnapshot(config(read(), false).main()));
        return captured;
    }

    @Override
    public synchronized Deployment config(Cluster cluster, boolean onNodes) {
        Map<String, String> shared = Stream.concat(
                        Stream.of("."), files.files().stream().map(ConfigFile::name))
                .collect(toMap(name -> name, name -> HEAD));
        return new Deployment(
                Stream.concat(
                                Stream.of(HEAD),
                                cluster.nodes().stream().filter(Node::isAwake).map(Node::name))
                        .map(host -> new Deployment.Host(
                                host, files, host.equals(HEAD) ? Map.of() : shared, false, null, Map.of()))
                        .toList(),
                List.of(HEAD),
                Map.of(),
                Deployment.LastRead.UNKNOWN);
    }

    @Override
    public Optional<ReadBack.Verdict> readBack(Step step) {
        return Optional.empty();
    }

    @Override
    public Optional<Actuator> actuator() {
        return Optional.of(this);
    }

    @Override
    public List<String> commands(Step step) {
        return Stream.concat(
                        NodeUpdates.of(step).stream()
                                .map(arguments ->
                                        "scontrol " + Command.of(arguments).line()),
                        GpuCommands.of(step, GpuCommands.Tools.BY_NAME).stream().map(Command::line))
                .toList();
    }

    @Override
    public Optional<GpuAccess> gpus() {
        return Optional.of((cluster, node, thorough) -> scan(node));
    }

    private synchronized NodeScan scan(Node node) {
        return gpus.scan(node, requireNonNull(files.nodes().get(node.name())));
    }

    @Override
    public Optional<String> perform(Step step) {
        apply(step, Instant.now());
        return Optional.empty();
    }

    private synchronized void apply(Step step, Instant when) {
        gpus.apply(step);
        if (step instanceof Step.SetStanding move) {
            move.nodes().forEach(name -> nodes.computeIfPresent(name, (key, node) -> moved(node, move.after(), when)));
        } else if (step instanceof Step.SetFeatures change) {
            change.nodes()
                    .forEach(name -> nodes.computeIfPresent(
                            name,
                            (key, node) -> node.withFeatures(
                                    change.after().available(), change.after().active())));
        } else if (step instanceof Step.WriteFile write) {
            files = write.change().applyTo(files).orElse(files);
        } else if (step instanceof Step.Reconfigure) {
            slurmdStart = when;
            ConfiguredCluster.of(files, when)
                    .nodes()
                    .forEach(fresh -> nodes.computeIfPresent(
                            fresh.name(), (key, node) -> fresh.withState(node.state(), node.reason())));
        }
    }

    private Node moved(Node node, Standing standing, Instant when) {
        List<String> flags = new ArrayList<>(node.state().flags());
        flags.removeAll(standing.down() ? List.of("DRAIN", "FAIL") : List.of("DRAIN", "FAIL", "NOT_RESPONDING"));
        if (standing.hold() != Standing.Hold.NONE) {
            flags.add(standing.hold().name());
        }
        return node.withState(
                new NodeState(standing.down() ? "DOWN" : "IDLE", List.copyOf(flags)),
                standing.reason().isEmpty() ? null : new Reason(standing.reason(), admin(), when));
    }

    @Override
    public String checkRights() {
        return "Anything may be changed in the demo";
    }

    @Override
    public void close() {}
}
