package gresdeck.model.change.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.check.ConfigMeaning;
import gresdeck.model.config.check.Difference;
import gresdeck.model.config.check.Difference.Subject;
import gresdeck.model.config.check.RunningDifferences;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.config.edit.RemoveNodes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a rollout changes, and so which nodes it drains and which daemons it restarts. */
final class RolloutScope {
    final List<Difference> differences;

    /** The nodes that must be free of GPU jobs, and need no more than that. */
    final List<String> gpuNodes;

    /** The nodes that must be free of all jobs. Those that leave are among them. */
    final List<String> emptied;

    final List<String> leaving;

    /** The nodes whose slurmd it starts, and which take jobs once they are verified. */
    final List<String> joining;

    private final Cluster cluster;
    private final Draft draft;
    private final Map<Difference, Need> needs = new LinkedHashMap<>();
    private final List<String> changedGpus;

    /** An earlier attempt's differences may no longer show, since its files are written. Its new nodes may be in Slurm already. */
    RolloutScope(Cluster cluster, Draft draft, List<Difference> earlier, List<String> unverified) {
        this.cluster = cluster;
        this.draft = draft;
        differences = differences(earlier);
        differences.forEach(one -> needs.put(one, Need.of(one, draft.version(), cluster.config())));
        Set<String> gone = new LinkedHashSet<>(nodes(one -> one.removes(Subject.NODE)));
        draft.edits(RemoveNodes.class).forEach(edit -> gone.addAll(edit.names()));
        leaving = running(gone);
        boolean isWholeCluster = needs.values().stream().anyMatch(need -> need.drain() == Need.Drain.CLUSTER);
        emptied = isWholeCluster
                ? Node.names(cluster.nodes())
                : running(Stream.concat(leaving.stream(), nodes(one -> need(one).drain() == Need.Drain.NODES).stream())
                        .toList());
        Set<String> whole = Set.copyOf(emptied);
        Map<String, NodeConfig> after = draft.after().main().nodes();
        joining = Stream.concat(
                        nodes(one -> !one.removes(Subject.NODE)).stream()
                                .filter(name -> isRead() && cluster.node(name).isEmpty()),
                        unverified.stream())
                .distinct()
                .filter(name ->
                        after.containsKey(name) && after.get(name).get("State").matches("(?i)|UNKNOWN|IDLE"))
                .toList();
        Set<String> fresh = Set.copyOf(joining);
        changedGpus = Stream.concat(
                        draft.gpuNodes().stream(), nodes(one -> need(one).drain() == Need.Drain.GPU_JOBS).stream())
                .distinct()
                .filter(name -> after.containsKey(name) && !fresh.contains(name))
                .toList();
        gpuNodes = changedGpus.stream().filter(name -> !whole.contains(name)).toList();
    }

    private boolean isRead() {
        return cluster.config().isKnown() || !cluster.nodes().isEmpty();
    }

    private List<Difference> differences(List<Difference> earlier) {
        List<Difference> all =
                new ArrayList<>(ConfigMeaning.of(draft.before()).differencesTo(ConfigMeaning.of(draft.after())));
        Set<String> nodes = draft.edits(ConfigEdit.Adopt.class).stream()
                .flatMap(edit -> edit.nodes().stream())
                .collect(toSet());
        Set<String> partitions = draft.edits(EditPartition.class).stream()
                .map(EditPartition::name)
                .collect(toSet());
        if (draft.before().isLive() && (draft.adoptsAll() || !nodes.isEmpty() || !partitions.isEmpty())) {
            List<Difference> ofRunning = new ArrayList<>();
            for (Difference one : RunningDifferences.of(cluster, draft.after())) {
                List<String> names = one.names().stream()
                        .filter(name -> draft.adoptsAll()
                                || (one.subject() == Subject.NODE && nodes.contains(name))
                                || (one.subject() == Subject.PARTITION && partitions.contains(name)))
                        .toList();
                if (!names.isEmpty()) {
                    ofRunning.add(one.of(names));
                }
            }
            // Who leaves or joins a partition is decided by its running members.
            all.addAll(0, ofRunning.stream().filter(Difference::isOfMembers).toList());
            all.addAll(ofRunning);
        }
        all.addAll(earlier);
        return Difference.merged(all);
    }

    Need need(Difference difference) {
        return requireNonNull(needs.get(difference));
    }

    List<String> nodes(Predicate<Difference> test) {
        return differences.stream()
                .filter(one -> one.subject() == Subject.NODE && test.test(one))
                .flatMap(one -> one.names().stream())
                .distinct()
                .toList();
    }

    private List<String> running(Collection<String> names) {
        return names.stream()
                .distinct()
                .filter(name -> cluster.node(name).isPresent())
                .toList();
    }

    /** All nodes that are drained for it. */
    List<String> drained() {
        return Stream.concat(gpuNodes.stream(), emptied.stream()).toList();
    }

    /** Those whose GRES change, whatever else does. */
    List<String> changedGpus() {
        return changedGpus;
    }

    List<String> deletedPartitions() {
        return differences.stream()
                .filter(one -> one.removes(Subject.PARTITION))
                .map(Difference::name)
                .filter(name -> cluster.partition(name).isPresent())
                .toList();
    }

    List<String> deletedDynamicNodes() {
        return leaving.stream()
                .filter(name -> cluster.node(name)
                        .filter(node -> node.state().has(NodeFlag.DYNAMIC_NORM))
                        .isPresent())
                .toList();
    }

    boolean restartsController() {
        return restartsGpuNodes() || needs.values().stream().anyMatch(need -> need.restart() != Need.Restart.NONE);
    }

    private boolean restartsGpuNodes() {
        return !draft.version().atLeast(23, 11) && !changedGpus.isEmpty();
    }

    boolean restartsEverySlurmd() {
        return needs.values().stream().anyMatch(need -> need.restart() == Need.Restart.ALL);
    }

    /** The nodes whose slurmd must start anew, without those that leave or join. */
    List<String> restarted() {
        Set<String> own = new HashSet<>(nodes(one -> need(one).restart() == Need.Restart.NODES));
        own.addAll(restartsGpuNodes() ? changedGpus : List.of());
        Set<String> others = Stream.concat(leaving.stream(), joining.stream()).collect(toSet());
        boolean isEvery = restartsEverySlurmd();
        return Node.names(cluster.nodes()).stream()
                .filter(name -> (isEvery || own.contains(name)) && !others.contains(name))
                .toList();
    }

    /** Those that {@link RequireRegistered} does not confirm. */
    List<Difference> beyondGpusAndFeatures() {
        return differences.stream()
                .filter(one -> !one.is(Subject.NODE, "Gres", Difference.GRES_LINES, "Features"))
                .toList();
    }
}
