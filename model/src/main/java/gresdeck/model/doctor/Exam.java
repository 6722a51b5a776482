package gresdeck.model.doctor;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** One run of the rules: the facts as they need them, and what they have found. */
final class Exam {
    private static final Duration OLDEST_SCAN = Duration.ofMinutes(20);

    final Facts facts;
    final Cluster cluster;
    /** The running settings and partitions; where those were not read, the ones in the files. */
    final Cluster.Context context;

    final SlurmVersion version;
    final Map<String, NodeConfig> configs;
    final List<Node> gpuNodes;

    private final List<Diagnosis> found = new ArrayList<>();
    private final Map<String, Map<String, Set<String>>> nodesByRuleByGap = new LinkedHashMap<>();

    Exam(Facts facts) {
        this.facts = facts;
        // No rule may count a lost or Prohibited card as free.
        cluster = CardObstacles.of(facts.cluster(), name -> recentScan(facts, name))
                .mark(facts.cluster());
        context = files().map(files -> ConfiguredCluster.completed(cluster.context(), files))
                .orElse(cluster.context());
        version = cluster.config().version().orElse(SlurmVersion.NEWEST);
        configs = facts.config().files().map(Deployment::nodes).orElse(Map.of());
        gpuNodes =
                cluster.nodes().stream().filter(node -> !node.gpus().isEmpty()).toList();
    }

    Optional<ConfigSet> files() {
        return facts.config().files().map(Deployment::main);
    }

    RunningConfig settings() {
        return context.config();
    }

    /** If they are not known, notes that the rule could not check. */
    boolean hasSettingsFor(Rule rule) {
        if (settings().get("SelectType").isEmpty()) {
            cannotCheck(rule, List.of(), "Neither slurm.conf nor the output of 'scontrol show config' is at hand.");
        }
        return !settings().get("SelectType").isEmpty();
    }

    boolean hasJobsFor(Rule rule) {
        if (!context.jobsRead()) {
            cannotCheck(rule, List.of(), "There are no job records.");
        }
        return context.jobsRead();
    }

    /** Empty where that is not known. */
    Optional<Boolean> constrainsDevices() {
        if (settings().get("SelectType").isEmpty()) {
            return Optional.empty();
        }
        if (!settings().get("TaskPlugin").contains("cgroup")) {
            return Optional.of(false);
        }
        String printed = settings().get("ConstrainDevices");
        // Saved files may lack a cgroup.conf that the cluster has.
        return !printed.isEmpty()
                ? Optional.of(printed.equalsIgnoreCase("yes"))
                : facts.config()
                        .files()
                        .filter(files -> files.isLive() || files.main().has(ConfigSet.CGROUP))
                        .map(files -> files.main().asksToConstrainDevices());
    }

    Optional<NodeScan> recentScan(Node node) {
        return recentScan(facts, node.name()).filter(scan -> node.isAwake());
    }

    private static Optional<NodeScan> recentScan(Facts facts, String node) {
        return Optional.ofNullable(facts.cards().scans().get(node))
                .filter(scan ->
                        scan.at().plus(OLDEST_SCAN).isAfter(facts.cluster().readAt()));
    }

    /** A recent scan that worked. Without one, notes that the rule could not check the node. */
    Optional<NodeScan> scanFor(Rule rule, Node node) {
        Optional<NodeScan> scan = recentScan(node);
        String gap = scan.map(NodeScan::problem)
                .orElse("It needs a scan of the cards that is at most " + Times.span(OLDEST_SCAN)
                        + " old, and was given none.");
        if (!gap.isEmpty() && node.isAwake()) {
            cannotCheck(rule, List.of(node.name()), gap);
        }
        return scan.filter(read -> gap.isEmpty());
    }

    List<Node> nodesOf(Partition partition) {
        return cluster.nodes().stream()
                .filter(node -> node.partitions().contains(partition.name()))
                .toList();
    }

    void report(Diagnosis diagnosis) {
        found.add(diagnosis);
    }

    void cannotCheck(Rule rule, List<String> nodes, String reason) {
        cannotCheck(rule.id(), nodes, reason);
    }

    void cannotCheck(String rule, List<String> nodes, String reason) {
        nodesByRuleByGap
                .computeIfAbsent(reason, key -> new LinkedHashMap<>())
                .computeIfAbsent(rule, key -> new LinkedHashSet<>())
                .addAll(nodes);
    }

    Report report() {
        List<Report.Unchecked> gaps = new ArrayList<>();
        nodesByRuleByGap.forEach((reason, byRule) -> gaps.add(new Report.Unchecked(
                List.copyOf(byRule.keySet()),
                byRule.values().stream().flatMap(Set::stream).distinct().toList(),
                reason)));
        return new Report(
                cluster.readAt(), found.stream().sorted(Doctor.WORST_FIRST).toList(), List.of(), gaps);
    }

    static List<String> names(Collection<Node> nodes) {
        return nodes.stream().map(Node::name).toList();
    }

    static Map<String, List<Integer>> gpus(Collection<Node> nodes, Predicate<Gpu> chosen) {
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        nodes.forEach(node -> gpus.put(
                node.name(), node.gpus().stream().filter(chosen).map(Gpu::index).toList()));
        return gpus;
    }
}
