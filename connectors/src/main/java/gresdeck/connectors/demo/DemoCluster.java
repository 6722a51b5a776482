package gresdeck.connectors.demo;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.GpuAccess;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.change.campaign.MoveMember;
import gresdeck.model.change.campaign.StartScript;
import gresdeck.model.change.config.Activation;
import gresdeck.model.change.config.DeletePartition;
import gresdeck.model.change.config.SetFeatures;
import gresdeck.model.change.config.SlurmdControl;
import gresdeck.model.change.job.ChangeJob;
import gresdeck.model.change.job.JobSelector;
import gresdeck.model.change.job.JobSetting;
import gresdeck.model.change.job.SetJob;
import gresdeck.model.change.limit.SetLimits;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.change.note.NoteOnNodes;
import gresdeck.model.change.repair.RebootNode;
import gresdeck.model.change.repair.Repair;
import gresdeck.model.change.repair.ResetCards;
import gresdeck.model.change.repair.ReturnNode;
import gresdeck.model.change.reservation.SetReservation;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.place.Pool;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Ranges;
import gresdeck.model.usage.LoadSource;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The built-in demo. Changes work on it, in memory. */
public final class DemoCluster implements ClusterSource {
    public static final String ADDRESS = "demo";
    private static final String HEAD = "head";
    private static final RunningConfig CONFIG = new RunningConfig(Stream.concat(
                    DemoAccounting.SETTINGS.entrySet().stream(),
                    Stream.of(Map.entry("RebootProgram", "/usr/sbin/reboot"), Map.entry("MinJobAge", "2 sec")))
            .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));

    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final DemoWorkload workload;
    private final Clock clock;
    private List<Job> jobs;
    private final DemoLimits accounting = new DemoLimits();
    private final DemoGpus gpus = new DemoGpus();
    private final DemoFaults faults;
    private final Map<String, Instant> boots = new HashMap<>();
    private final Map<String, Reservation> reservations = new TreeMap<>();
    private ConfigSet files = DemoConfig.files();
    /** The files as slurmctld last read them. */
    private ConfigSet running = files;

    private final Set<String> deletedPartitions = new HashSet<>();
    private Instant slurmdStart = Instant.EPOCH;

    /** Replays the journal, so that the demo is as the admin left it. */
    public DemoCluster(JournalView history, Clock clock) {
        this.clock = clock;
        Instant now = clock.instant();
        DemoLayout.nodes(now).forEach(node -> nodes.put(node.name(), node));
        jobs = DemoJobs.jobs(List.copyOf(nodes.values()), now);
        workload = new DemoWorkload(now);
        faults = new DemoFaults(now);
        List<JournalEntry> entries = new ArrayList<>(history.of(ADDRESS).entries());
        Collections.reverse(entries);
        entries.forEach(entry ->
                entry.attempted().forEach(step -> simulation(step).ifPresent(apply -> apply.accept(entry.started()))));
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
        return read(clock.instant());
    }

    /** Advances the simulated queue to {@code now} first. */
    synchronized Cluster read(Instant now) {
        jobs = workload.advance(
                jobs, now, queue -> Pool.of(cluster(queue, now), files.nodes()).with(accounting.facts()));
        return cluster(jobs, now);
    }

    private Cluster cluster(List<Job> queue, Instant now) {
        return ClusterAssembler.assemble(
                ConfiguredCluster.completed(
                        new Cluster.Context(
                                now,
                                CONFIG,
                                ConfiguredCluster.partitions(running).stream()
                                        .filter(partition -> !deletedPartitions.contains(partition.name()))
                                        .toList(),
                                List.copyOf(reservations.values()),
                                true),
                        running),
                nodes.values().stream().map(node -> withUsage(node, queue)).toList(),
                queue);
    }

    /** Sets the node's used resources from its jobs. */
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
                boots.getOrDefault(node.name(), Instant.EPOCH),
                new NodeGres(node.gres().configured(), used, null),
                List.of(),
                NodeLabel.versions("24.11.5", "Linux 6.12.43"));
    }

    @Override
    public Map<String, byte[]> capture() {
        Map<String, byte[]> captured = new TreeMap<>(DemoPrinter.files(read()));
        captured.putAll(config(read(), false).main().forSnapshot());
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
    public Answer<String> ask(Query<?> query) {
        return query.command()
                .apply(CONFIG)
                .flatMap(words -> words.get(0).startsWith("sacct") && !Catalog.QUERIES.contains(query)
                        ? DemoUsage.answer(query.file(), words, read())
                                .map(Answer::of)
                                .orElseGet(() -> accounting.text(query))
                        : accounting.text(query));
    }

    @Override
    public Optional<LoadSource> simulatedLoad() {
        return Optional.of(DemoUsage::load);
    }

    @Override
    public Optional<CommandRunner> commandRunner() {
        return Optional.of(new DemoRunner(step -> simulation(step).map(apply -> () -> simulate(apply))));
    }

    private synchronized void simulate(Consumer<Instant> apply) {
        apply.accept(clock.instant());
    }

    @Override
    public Optional<GpuAccess> gpus() {
        return Optional.of((cluster, node, thorough) -> scan(node));
    }

    private synchronized NodeScan scan(Node node) {
        return faults.addTo(gpus.scan(
                node,
                requireNonNull(
                        running.nodes().getOrDefault(node.name(), files.nodes().get(node.name()))),
                clock.instant()));
    }

    /** What a step does to the demo at a given time. Empty for a step that the demo does not know. */
    private Optional<Consumer<Instant>> simulation(Step step) {
        if (step instanceof SetServiceState set) {
            return Optional.of(when -> set.nodes()
                    .forEach(name -> nodes.computeIfPresent(name, (key, node) -> moved(node, set.after(), when))));
        } else if (step instanceof SetFeatures set) {
            return Optional.of(when -> set.nodes()
                    .forEach(name -> nodes.computeIfPresent(
                            name,
                            (key, node) -> node.withFeatures(
                                    set.after().available(), set.after().active()))));
        } else if (step instanceof ChangeJob change) {
            return Optional.of(when -> jobs = DemoWorkload.after(change, jobs, when));
        } else if (step instanceof SetJob set) {
            return Optional.of(when -> {
                List<Job> named = JobSelector.parse(set.run().target()).get(0).in(jobs);
                jobs = jobs.stream()
                        .map(job -> named.contains(job) ? JobSetting.applied(set.after(), job) : job)
                        .toList();
            });
        } else if (step instanceof SetLimits set) {
            return Optional.of(when -> accounting.apply(set));
        } else if (step instanceof DeletePartition delete) {
            return Optional.of(when -> deletedPartitions.add(delete.name()));
        } else if (step instanceof NoteOnNodes || step instanceof StartScript || step instanceof SlurmdControl) {
            return Optional.of(when -> {});
        } else if (step instanceof MoveMember member) {
            return simulation(member.move());
        } else if (step instanceof SetReservation set) {
            return Optional.of(when -> reservations.compute(
                    set.name(),
                    (name, old) -> Optional.ofNullable(set.after())
                            .map(window -> window.asReservation(name, when))
                            .orElse(null)));
        } else if (step instanceof ReturnNode back) {
            return simulation(back.move());
        } else if (step instanceof ResetCards reset) {
            return Optional.of(
                    when -> faults.reset(reset.repair().node(), reset.repair().resets()));
        } else if (step instanceof RebootNode reboot) {
            return Optional.of(when -> reboot(reboot.repair(), when));
        } else if (step instanceof Activation.Reconfigure) {
            return Optional.of(this::reconfigure);
        }
        return step.fileEdit()
                .<Runnable>map(
                        edit -> () -> files = edit.change().applyTo(files).orElse(files))
                .or(() -> gpus.simulation(step))
                .map(apply -> when -> apply.run());
    }

    private void reboot(Repair repair, Instant when) {
        faults.reboot(repair.node());
        boots.merge(repair.node(), when, (last, now) -> Collections.max(List.of(now, last.plusSeconds(10))));
        nodes.computeIfPresent(
                repair.node(),
                (name, node) -> moved(
                        node,
                        new ServiceState(true, ServiceState.DrainFlag.DRAIN, repair.reason() + " : reboot complete"),
                        when));
    }

    private void reconfigure(Instant when) {
        slurmdStart = when;
        nodes.keySet().retainAll(files.nodes().keySet());
        for (Node fresh : ConfiguredCluster.of(files, when).nodes()) {
            Node old = nodes.getOrDefault(fresh.name(), fresh.withState(new NodeState("IDLE", List.of()), null));
            nodes.put(fresh.name(), fresh.withState(old.state(), old.reason()));
        }
        running = files;
        deletedPartitions.clear();
    }

    private Node moved(Node node, ServiceState standing, Instant when) {
        List<String> flags = new ArrayList<>(node.state().flags());
        flags.removeAll(standing.down() ? List.of("DRAIN", "FAIL") : List.of("DRAIN", "FAIL", "NOT_RESPONDING"));
        if (standing.flag() != ServiceState.DrainFlag.NONE) {
            flags.add(standing.flag().name());
        }
        return node.withState(
                new NodeState(standing.down() ? "DOWN" : "IDLE", List.copyOf(flags)),
                standing.reason().isEmpty() ? null : new Reason(standing.reason(), admin(), when));
    }

    @Override
    public void close() {}
}
