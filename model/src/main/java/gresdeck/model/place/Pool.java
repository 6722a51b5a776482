package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.accounting.Usage;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What is free on every node, in the order of Slurm's node table. It never changes. */
public final class Pool {
    final Cluster cluster;
    /** Decides which reservations are in the way. */
    final Instant now;

    final FreeResources[] resources;
    final Map<String, Integer> positions;
    final SchedulerFacts facts;
    private final Map<String, Optional<SwitchTree>> treeByPartition;
    private final Map<String, Optional<BlockLayout>> blocksByPartition;
    private final Index index;

    /** The only nodes that a job may get, or null for all. */
    private @Nullable BitSet open;
    /** The jobs that have been started on top of the reading, and the ids of those that have been ended. */
    private final List<Job> started;

    private final Set<Long> ended;
    private List<Job> ownJobs;
    private volatile @Nullable Pool idle;
    private volatile Optional<Usage> usage = Optional.empty();

    /** What stays the same while jobs come and go, shared by all pools that derive from one reading. */
    private record Index(
            Map<String, Integer> positions, Map<String, int[]> members, Set<String> gresKinds, Set<String> features) {}

    private Pool(Cluster cluster, FreeResources[] resources, Index index, SchedulerFacts facts) {
        this.cluster = cluster;
        this.resources = resources;
        this.index = index;
        this.facts = facts;
        now = cluster.readAt();
        positions = index.positions();
        treeByPartition = new ConcurrentHashMap<>();
        blocksByPartition = new ConcurrentHashMap<>();
        started = List.of();
        ended = Set.of();
        ownJobs = cluster.jobs();
    }

    private Pool(Pool base, Instant now, FreeResources[] resources, List<Job> started, Set<Long> ended) {
        this.now = now;
        this.resources = resources;
        this.started = started;
        this.ended = ended;
        cluster = base.cluster;
        index = base.index;
        positions = base.positions;
        facts = base.facts;
        ownJobs = base.ownJobs;
        treeByPartition = base.treeByPartition;
        blocksByPartition = base.blocksByPartition;
    }

    public Pool with(SchedulerFacts newFacts) {
        return new Pool(cluster, resources, index, newFacts);
    }

    /** Empty unless the partition's nodes are chosen by a known tree. A topology.conf alone does not turn the plugin on. */
    Optional<SwitchTree> tree(Partition partition) {
        return treeByPartition.computeIfAbsent(
                partition.name(),
                name -> topology(partition, Topology.Kind.TREE).map(SwitchTree::new));
    }

    Optional<BlockLayout> blocks(Partition partition) {
        return blocksByPartition.computeIfAbsent(
                partition.name(),
                name -> topology(partition, Topology.Kind.BLOCK).map(BlockLayout::new));
    }

    private Optional<Topology> topology(Partition partition, Topology.Kind kind) {
        String plugin = cluster.config().get("TopologyPlugin");
        boolean mayApply = facts.hasYaml() || plugin.isEmpty() || plugin.contains(Words.lower(kind.name()));
        return facts.topologyOf(partition).value().filter(topology -> mayApply && topology.kind() == kind);
    }

    boolean isInService(String node) {
        Integer position = positions.get(node);
        return position != null && resources[position].inService;
    }

    boolean isOpen(int position) {
        return open == null || open.get(position);
    }

    /** With these states of the nodes, of which a job may get only some. The caller must not change them while it is in use. */
    Pool only(BitSet nodes, FreeResources[] states) {
        Pool pool = with(states);
        pool.open = nodes;
        return pool;
    }

    /** With these states of the nodes, and these jobs in place of the cluster's. */
    Pool running(List<Job> jobs, FreeResources[] states, Instant time) {
        Pool pool = new Pool(this, time, states, List.of(), Set.of());
        pool.ownJobs = jobs;
        pool.idle = idle();
        return pool;
    }

    List<Job> jobs() {
        return started.isEmpty() && ended.isEmpty()
                ? ownJobs
                : Stream.concat(ownJobs.stream(), started.stream())
                        .filter(job -> !ended.contains(job.id()))
                        .toList();
    }

    /** Empty if the limits are not known. It is counted once for each pool. */
    Optional<Usage> usage() {
        if (usage.isEmpty()) {
            usage = facts.accounting().value().map(accounting -> new Usage(accounting, cluster, jobs(), now));
        }
        return usage;
    }

    Pool withJob(Job job) {
        Pool pool = new Pool(
                this,
                now,
                changed(job.allocations(), (free, on) -> free.with(on, free.tenants.with(job))).resources,
                Stream.concat(started.stream(), Stream.of(job)).toList(),
                ended);
        pool.idle = idle;
        return pool;
    }

    /** As if every GPU whose use is not known were free. */
    Pool withUnknownGpusFree() {
        return with(Stream.of(resources).map(FreeResources::withUnknownGpusFree).toArray(FreeResources[]::new));
    }

    /** The configs give Cores, Links and sharing flags; they may lack any node. */
    public static Pool of(Cluster cluster, Map<String, NodeConfig> configs) {
        return of(cluster, configs, false);
    }

    /** As if every node had all_sharing. */
    public static Pool sharingEveryGpu(Cluster cluster, Map<String, NodeConfig> configs) {
        return of(cluster, configs, true);
    }

    private static Pool of(Cluster cluster, Map<String, NodeConfig> configs, boolean sharesEveryGpu) {
        record Hardware(
                Capacity capacity,
                List<GresItem> gres,
                @Nullable NodeConfig config) {}
        Map<Hardware, NodeTopology> shared = new HashMap<>();
        FreeResources[] resources = new FreeResources[cluster.nodes().size()];
        Index index = new Index(new HashMap<>(), new HashMap<>(), new TreeSet<>(), new TreeSet<>());
        Map<String, IntStream.Builder> members = new HashMap<>();
        for (int position = 0; position < resources.length; position++) {
            Node node = cluster.nodes().get(position);
            NodeConfig config = configs.get(node.name());
            NodeTopology topology = shared.computeIfAbsent(
                    new Hardware(node.capacity(), node.gres().configured(), config),
                    key -> new NodeTopology(node, config, sharesEveryGpu));
            resources[position] = FreeResources.of(node, topology, cluster.jobsOn(node.name()));
            index.positions().put(node.name(), position);
            for (String partition : node.partitions()) {
                members.computeIfAbsent(partition, name -> IntStream.builder()).add(position);
            }
            for (GresItem item : node.gres().configured()) {
                index.gresKinds().addAll(List.of(item.name(), item.name() + ":" + requireNonNullElse(item.type(), "")));
            }
            index.features().addAll(node.features());
        }
        members.forEach(
                (name, positions) -> index.members().put(name, positions.build().toArray()));
        return new Pool(cluster, resources, index, SchedulerFacts.UNREAD);
    }

    public Cluster cluster() {
        return cluster;
    }

    List<Gpu> gpusOf(Allocation allocation) {
        return cluster.node(allocation.node()).orElseThrow().gpus();
    }

    int[] members(String partition) {
        return partition.isEmpty()
                ? IntStream.range(0, resources.length).toArray()
                : index.members().getOrDefault(partition, new int[0]);
    }

    Set<String> partitionNames() {
        return Stream.concat(
                        index.members().keySet().stream(),
                        cluster.context().partitions().stream().map(Partition::name))
                .collect(toCollection(TreeSet::new));
    }

    /** Such as gpu and gpu:a100. */
    Set<String> gresKinds() {
        return index.gresKinds();
    }

    List<String> typesOf(String gres) {
        return gresKinds().stream()
                .filter(kind -> kind.startsWith(gres + ":") && !kind.endsWith(":"))
                .map(kind -> kind.substring(gres.length() + 1))
                .toList();
    }

    Set<String> features() {
        return index.features();
    }

    private Pool with(FreeResources[] newResources) {
        return new Pool(this, now, newResources, started, ended);
    }

    Pool at(Instant later) {
        return new Pool(this, later, resources, started, ended);
    }

    /** From now on, each time at which a reservation begins or ends. */
    List<Instant> reservationTimes() {
        return cluster.context().reservations().stream()
                .flatMap(reservation ->
                        Stream.concat(Stream.ofNullable(reservation.start()), Stream.ofNullable(reservation.end())))
                .filter(now::isBefore)
                .distinct()
                .sorted()
                .toList();
    }

    /** With no job anywhere and every node in service, which is what Slurm tests a request against when it is submitted. */
    Pool idle() {
        Pool known = idle;
        if (known == null) {
            known = with(Stream.of(resources).map(free -> free.emptied(true)).toArray(FreeResources[]::new));
            idle = known;
        }
        return known;
    }

    /** With every job and reservation over, and the nodes that are out of service still out. */
    Pool afterAllJobs() {
        return with(Stream.of(resources)
                        .map(free -> free.emptied(free.returnsByItself()))
                        .toArray(FreeResources[]::new))
                .at(reservationTimes().stream().max(Instant::compareTo).orElse(now));
    }

    public Pool withReturned(Predicate<Node> returns) {
        return with(Stream.of(resources)
                .map(free -> !free.inService && returns.test(free.node) ? free.returned() : free)
                .toArray(FreeResources[]::new));
    }

    public Pool withDrained(Collection<String> nodes) {
        FreeResources[] changed = resources.clone();
        nodes.stream()
                .map(positions::get)
                .filter(Objects::nonNull)
                .forEach(position -> changed[position] = changed[position].drained());
        return with(changed);
    }

    public Pool withAllocations(List<Allocation> allocations) {
        return changed(allocations, (free, on) -> free.with(on, free.tenants));
    }

    Pool withoutJobs(List<Job> jobs) {
        FreeResources[] freed = resources.clone();
        for (Job job : jobs) {
            for (Allocation on : job.allocations()) {
                Integer position = positions.get(on.node());
                if (position != null) {
                    freed[position] = freed[position].without(job, on);
                }
            }
        }
        Pool pool = new Pool(
                this,
                now,
                freed,
                started,
                Stream.concat(ended.stream(), jobs.stream().map(Job::id)).collect(toSet()));
        pool.idle = idle;
        return pool;
    }

    private Pool changed(List<Allocation> allocations, BiFunction<FreeResources, Allocation, FreeResources> change) {
        FreeResources[] changed = resources.clone();
        for (Allocation allocation : allocations) {
            Integer position = positions.get(allocation.node());
            if (position != null) {
                changed[position] = change.apply(changed[position], allocation);
            }
        }
        Pool pool = with(changed);
        pool.idle = idle;
        return pool;
    }
}
