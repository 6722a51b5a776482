package gresdeck.model.place;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.check.ConfigMeaning;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Difference.Subject;
import gresdeck.model.config.check.RunningDifferences;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.fact.Answer;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The cluster as it would run with a draft's files. A node that leaves stays as a drained one, since jobs may still be on it. */
public final class EditedCluster {
    /** Slurm's reasons that come from a partition's settings. */
    private static final String BY_PARTITION = "Partition.*|.*NotAllowed|MaxMemPerLimit";

    private EditedCluster() {}

    public static Cluster of(Cluster cluster, Draft draft) {
        ConfigMeaning wanted = ConfigMeaning.of(draft.after());
        List<Difference> differences =
                new ArrayList<>(ConfigMeaning.of(draft.before()).differencesTo(wanted));
        // A partition's setting that is in the files and not yet live goes live too.
        if (!cluster.config().lists("ReconfigFlags", "KeepPartInfo")) {
            RunningDifferences.partitions(cluster, draft.after().main(), wanted).stream()
                    .filter(one -> !one.key().isEmpty() && !one.isOfMembers())
                    .forEach(differences::add);
        }
        Set<String> edited = Stream.concat(
                        draft.edits().stream().map(ConfigEdit::nodes),
                        differences.stream()
                                .filter(one -> one.subject() == Subject.NODE)
                                .map(Difference::names))
                .flatMap(List::stream)
                .collect(toCollection(LinkedHashSet::new));
        Map<String, NodeConfig> after = draft.after().nodes();
        Map<String, List<String>> wasIn = Partitions.byNode(draft.before().main());
        Map<String, List<String>> isIn = Partitions.byNode(draft.after().main());
        Set<String> resized = differences.stream()
                .filter(one -> one.is(
                        Subject.NODE, "CPUs", "RealMemory", "Sockets", "CoresPerSocket", "ThreadsPerCore", "TmpDisk"))
                .flatMap(one -> one.names().stream())
                .collect(toSet());
        List<Node> nodes = new ArrayList<>();
        for (Node node : cluster.nodes()) {
            NodeConfig config = after.get(node.name());
            List<String> partitions = isIn.getOrDefault(node.name(), List.of());
            boolean moves = !partitions.equals(wasIn.getOrDefault(node.name(), List.of()));
            if (config == null) {
                nodes.add(edited.contains(node.name()) ? Scenario.drain(node) : node);
            } else {
                nodes.add(
                        edited.contains(node.name()) || moves
                                ? configured(
                                        node,
                                        resized.contains(node.name()) ? config.capacity() : node.capacity(),
                                        config,
                                        moves ? partitions : node.partitions())
                                : node);
            }
        }
        edited.stream()
                .filter(name -> cluster.node(name).isEmpty() && after.containsKey(name))
                .forEach(name -> {
                    NodeConfig config = requireNonNull(after.get(name));
                    Node idle = Node.configured(name, List.of(), List.of(), config.capacity(), 1, List.of())
                            .withState(new NodeState("IDLE", List.of()), null);
                    nodes.add(configured(idle, config.capacity(), config, isIn.getOrDefault(name, List.of())));
                });
        Set<String> changedPartitions = differences.stream()
                .filter(one -> one.subject() == Subject.PARTITION)
                .map(Difference::name)
                .collect(toSet());
        Cluster.Context context = cluster.context();
        return new Cluster(
                new Cluster.Context(
                        context.readAt(),
                        withMemoryLimit(context.config(), differences),
                        partitions(cluster, draft, differences),
                        context.reservations(),
                        context.jobsRead(),
                        context.clockOffset()),
                nodes,
                cluster.jobs().stream()
                        .map(job -> job.isPending()
                                        && job.reason().matches(BY_PARTITION)
                                        && changedPartitions.stream().anyMatch(job::namesPartition)
                                ? job.waiting("", job.request())
                                : job)
                        .toList(),
                cluster.notes());
    }

    private static RunningConfig withMemoryLimit(RunningConfig config, List<Difference> differences) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.putAll(config.values());
        differences.stream()
                .filter(one -> one.is(Subject.SETTING, "MaxMemPerNode", "MaxMemPerCPU"))
                .forEach(one -> values.put(one.key(), one.after()));
        return new RunningConfig(values);
    }

    /** Empty if the draft leaves the topology's file alone. */
    static Optional<Answer<Topology>> topology(Draft draft) {
        Optional<ConfigFile> file = draft.after().main().part(ConfigSet.TOPOLOGY);
        if (file.isEmpty()
                || file.equals(draft.before().main().part(ConfigSet.TOPOLOGY))
                || draft.after().main().linesOf(ConfigSet.TOPOLOGY).stream()
                        .anyMatch(line -> line.included().isPresent())) {
            return Optional.empty();
        }
        try {
            return Optional.of(Answer.of(Topology.parse(file.get().text())));
        } catch (BadInputException e) {
            return Optional.of(Answer.unknown(e.getMessage()));
        }
    }

    private static List<Partition> partitions(Cluster cluster, Draft draft, List<Difference> differences) {
        Map<String, Partition> partitions = new LinkedHashMap<>();
        cluster.context().partitions().forEach(partition -> partitions.put(partition.name(), partition));
        Set<String> changed = differences.stream()
                .filter(one -> one.subject() == Subject.PARTITION && !one.isOfMembers())
                .map(Difference::name)
                .collect(toSet());
        partitions.keySet().removeIf(changed::contains);
        ConfiguredCluster.partitions(draft.after().main()).stream()
                .filter(partition -> changed.contains(partition.name()))
                .forEach(partition -> partitions.put(partition.name(), partition));
        return List.copyOf(partitions.values());
    }

    /** GPUs that are in use stay in use, under their new type. */
    private static Node configured(Node node, Capacity capacity, NodeConfig config, List<String> partitions) {
        List<GresItem> gres = config.gres();
        List<GresItem> types = gres.stream()
                .filter(GresItem::isGpu)
                .flatMap(item -> LongStream.range(0, item.count()).mapToObj(i -> item))
                .toList();
        long shares = GresItem.total(gres, GresItem::isShared);
        List<Gpu> gpus = IntStream.range(0, types.size())
                .mapToObj(index -> {
                    Gpu old = index < node.gpus().size()
                            ? node.gpus().get(index)
                            : new Gpu(index, null, Scenario.idle(node), List.of(), 0, 0, null, null);
                    return new Gpu(
                            index,
                            types.get(index).type(),
                            old.use(),
                            old.holders(),
                            Math.max(old.sharesUsed(), shares / types.size()),
                            old.sharesUsed(),
                            old.doubt(),
                            old.obstacle());
                })
                .toList();
        return Node.configured(node.name(), config.features(), partitions, capacity, config.weight(), gres)
                .withState(node.state(), node.reason())
                .withLoad(node.allocatedCpus(), node.allocatedMiB(), new NodeGres(gres, null, null))
                .withGpus(gpus);
    }
}
