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
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** One run of the doctor: the input that the rules read, and what they have reported. */
final class RuleContext {

    final DoctorInput input;
    final Cluster cluster;
    /** The running settings and partitions; where those were not read, the ones in the files. */
    final Cluster.Context effective;

    final SlurmVersion version;
    final Map<String, NodeConfig> configs;
    final List<Node> gpuNodes;

    private final List<Diagnosis> diagnoses = new ArrayList<>();
    private final Map<String, Map<String, Set<String>>> uncheckedByReason = new LinkedHashMap<>();

    RuleContext(DoctorInput input) {
        this.input = input;
        // No rule may count a lost or Prohibited card as free.
        cluster = CardObstacles.of(input.cluster(), name -> recentScan(input, name))
                .mark(input.cluster());
        effective = files().map(files -> ConfiguredCluster.completed(cluster.context(), files))
                .orElse(cluster.context());
        version = cluster.config().versionOrNewest();
        configs = input.config().files().map(Deployment::nodes).orElse(Map.of());
        gpuNodes = cluster.gpuNodes();
    }

    Optional<ConfigSet> files() {
        return input.config().files().map(Deployment::main);
    }

    List<Partition> partitions() {
        return effective.partitions();
    }

    RunningConfig settings() {
        return effective.config();
    }

    /** Whether the cluster's settings are known. If not, records that the rule could not run. */
    boolean hasSettingsFor(Rule rule) {
        if (settings().get("SelectType").isEmpty()) {
            cannotCheck(rule, List.of(), "Neither slurm.conf nor the output of 'scontrol show config' is at hand.");
        }
        return !settings().get("SelectType").isEmpty();
    }

    boolean hasJobsFor(Rule rule) {
        if (!effective.jobsRead()) {
            cannotCheck(rule, List.of(), "There are no job records.");
        }
        return effective.jobsRead();
    }

    /** Whether jobs are confined to their devices; empty if that is unknown. */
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
                : input.config()
                        .files()
                        .filter(files -> files.isLive() || files.main().has(ConfigSet.CGROUP))
                        .map(files -> files.main().asksToConstrainDevices());
    }

    Optional<NodeScan> recentScan(Node node) {
        return recentScan(input, node.name()).filter(scan -> node.isAwake());
    }

    private static Optional<NodeScan> recentScan(DoctorInput input, String node) {
        return Optional.ofNullable(input.cards().scans().get(node))
                .filter(scan -> scan.at()
                        .plus(NodeScan.HOLDS_FOR)
                        .isAfter(input.cluster().readAt()));
    }

    /** A recent, successful scan. Without one, records that the rule could not check the node. */
    Optional<NodeScan> scanFor(Rule rule, Node node) {
        Optional<NodeScan> scan = recentScan(node);
        String reason = scan.map(NodeScan::problem)
                .orElse("It needs a scan of the cards that is at most " + Times.span(NodeScan.HOLDS_FOR)
                        + " old, and was given none.");
        if (!reason.isEmpty() && node.isAwake()) {
            cannotCheck(rule, List.of(node.name()), reason);
        }
        return scan.filter(read -> reason.isEmpty());
    }

    void report(Diagnosis diagnosis) {
        diagnoses.add(diagnosis);
    }

    void cannotCheck(Rule rule, List<String> nodes, String reason) {
        cannotCheck(rule.id(), nodes, reason);
    }

    void cannotCheck(Rule rule, Node node, String reason) {
        cannotCheck(rule, List.of(node.name()), reason);
    }

    void cannotCheck(String rule, List<String> nodes, String reason) {
        uncheckedByReason
                .computeIfAbsent(reason, key -> new LinkedHashMap<>())
                .computeIfAbsent(rule, key -> new LinkedHashSet<>())
                .addAll(nodes);
    }

    Report toReport() {
        List<Report.Unchecked> unchecked = new ArrayList<>();
        uncheckedByReason.forEach((reason, byRule) -> unchecked.add(new Report.Unchecked(
                List.copyOf(byRule.keySet()),
                byRule.values().stream().flatMap(Set::stream).distinct().toList(),
                reason)));
        return new Report(
                cluster.readAt(), diagnoses.stream().sorted(Doctor.WORST_FIRST).toList(), List.of(), unchecked);
    }

    static Map<String, List<Integer>> freeGpus(Collection<Node> nodes) {
        return gpus(nodes, gpu -> gpu.use() == Gpu.Use.FREE);
    }

    static Map<String, List<Integer>> gpus(Collection<Node> nodes, Predicate<Gpu> chosen) {
        Map<String, List<Integer>> gpus = new LinkedHashMap<>();
        nodes.forEach(node -> gpus.put(
                node.name(), node.gpus().stream().filter(chosen).map(Gpu::index).toList()));
        return gpus;
    }
}
