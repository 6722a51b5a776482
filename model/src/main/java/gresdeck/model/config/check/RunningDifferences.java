package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.config.check.Difference.Subject;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the running cluster with files, as far as scontrol shows it. */
public final class RunningDifferences {
    private RunningDifferences() {}

    /** What would change if Slurm took the files up. */
    public static List<Difference> of(Cluster cluster, Deployment files) {
        ConfigMeaning wanted = ConfigMeaning.of(files);
        List<Difference> found = new ArrayList<>(nodes(cluster, files, wanted));
        found.addAll(partitions(cluster, files.main(), wanted));
        UnappliedEdits settings = new UnappliedEdits(cluster, files);
        settings.differing()
                .forEach(setting -> found.add(new Difference(
                        Subject.SETTING,
                        List.of(ConfigSet.SLURM),
                        setting.key(),
                        String.join(" ", UnappliedEdits.runningValues(cluster.config(), setting.key())),
                        setting.value())));
        return found;
    }

    private static List<Difference> nodes(Cluster cluster, Deployment files, ConfigMeaning wanted) {
        List<Difference> found = new ArrayList<>();
        Map<String, NodeConfig> configs = files.nodes();
        List<String> gresTypes = files.main().gresTypes();
        Predicate<String> fromPlugin = PluginFeatures.of(cluster.config(), files.main());
        cluster.nodes().stream()
                .filter(node -> !configs.containsKey(node.name()) && !node.isDynamic())
                .forEach(node -> found.add(new Difference(
                        Subject.NODE,
                        List.of(node.name()),
                        "",
                        "CPUs=" + node.capacity().cpus(),
                        "")));
        wanted.of(Subject.NODE).forEach((name, settings) -> {
            NodeConfig config = requireNonNull(configs.get(name));
            Node node = cluster.node(name).orElse(null);
            String state = settings.getOrDefault("State", "");
            if (node == null) {
                if (!state.matches("FUTURE|CLOUD")) {
                    found.add(new Difference(
                            Subject.NODE, List.of(name), "", "", ConfigMeaning.describe(Subject.NODE, settings)));
                }
                return;
            }
            Map<String, String> running = new TreeMap<>(numbersOf(node));
            running.keySet()
                    .removeIf(key -> !key.equals("Weight") && config.get(key).isEmpty());
            running.put(
                    "Features",
                    ConfigMeaning.features(node.features().stream()
                            .filter(feature -> config.features().contains(feature) || !fromPlugin.test(feature))
                            .toList()));
            if (Drift.hasOtherGres(node, config, gresTypes)) {
                running.put("Gres", ConfigMeaning.gres(node.gres().configured()));
            }
            if (Drift.isSetAnew(node, state)) {
                running.put("State", "");
            }
            running.forEach((key, value) -> {
                if (!value.equals(settings.getOrDefault(key, ""))) {
                    found.add(new Difference(Subject.NODE, List.of(name), key, value, settings.getOrDefault(key, "")));
                }
            });
        });
        return found;
    }

    private static Map<String, String> numbersOf(Node node) {
        return Map.of(
                "CPUs",
                Integer.toString(node.capacity().cpus()),
                "RealMemory",
                Long.toString(node.capacity().memoryMiB()),
                "Weight",
                Long.toString(node.weight()));
    }

    public static List<Difference> partitions(Cluster cluster, ConfigSet files, ConfigMeaning wanted) {
        List<Difference> found = new ArrayList<>();
        boolean isKept = cluster.config().lists("ReconfigFlags", "KeepPartInfo");
        cluster.context().partitions().stream()
                .filter(partition -> !wanted.of(Subject.PARTITION).containsKey(partition.name()))
                .forEach(partition -> found.add(new Difference(
                        Subject.PARTITION, List.of(partition.name()), "", "Nodes=" + partition.setting("Nodes"), "")));
        Partitions.definitions(files).forEach((name, lines) -> {
            Map<String, String> settings =
                    requireNonNull(wanted.of(Subject.PARTITION).get(name));
            Partition running = cluster.partition(name).orElse(null);
            if (running == null) {
                if (!cluster.config().lists("PrivateData", "partitions")) {
                    found.add(new Difference(
                            Subject.PARTITION,
                            List.of(name),
                            "",
                            "",
                            ConfigMeaning.describe(Subject.PARTITION, settings)));
                }
                return;
            }
            List<String> present = Node.names(cluster.nodesIn(running).stream()
                    .filter(node -> !node.isDynamic())
                    .toList());
            List<String> members = Hostlist.expand(settings.getOrDefault("Nodes", "")).stream()
                    .filter(node -> cluster.node(node).isPresent()
                            || !requireNonNull(wanted.of(Subject.NODE).getOrDefault(node, Map.of()))
                                    .getOrDefault("State", "")
                                    .matches("FUTURE|CLOUD"))
                    .toList();
            ConfigMeaning.members(new Difference(Subject.PARTITION, List.of(name), "Nodes", "", ""), present, members)
                    .ifPresent(found::add);
            found.addAll(PartitionSettings.unapplied(running, lines, cluster.config(), files));
            String state = settings.getOrDefault("State", "UP");
            if (!state.equalsIgnoreCase(running.setting("State"))
                    && !isKept
                    && !cluster.config().lists("ReconfigFlags", "KeepPartState")) {
                found.add(new Difference(Subject.PARTITION, List.of(name), "State", running.setting("State"), state));
            }
        });
        return found;
    }

    /** Whether the cluster shows that it has not taken the difference up. Slurm prints some values in a form of its own, so the old one must show too. */
    public static boolean isMissing(Difference difference, Cluster cluster) {
        return contradicts(cluster, difference)
                && (difference.key().isEmpty()
                        || difference.isOfMembers()
                        || !contradicts(cluster, difference.reversed()));
    }

    private static boolean contradicts(Cluster cluster, Difference wanted) {
        return switch (wanted.subject()) {
            case NODE -> wanted.names().stream().anyMatch(name -> contradicts(cluster.node(name), wanted));
            case PARTITION ->
                !cluster.config().lists("PrivateData", "partitions") && contradictsPartition(cluster, wanted);
            case SETTING ->
                wanted.name().equals(ConfigSet.SLURM)
                        && Stream.of(wanted.after().split(" "))
                                .anyMatch(value -> UnappliedEdits.differs(cluster.config(), wanted.key(), value));
            case TOPOLOGY, FILE -> false;
        };
    }

    private static boolean contradicts(Optional<Node> node, Difference wanted) {
        if (wanted.key().isEmpty()) {
            // Slurm may not show a node that is FUTURE or CLOUD.
            return wanted.after().isEmpty()
                    ? node.isPresent()
                    : node.isEmpty() && !wanted.after().matches(".*State=(FUTURE|CLOUD).*");
        }
        return node.map(found -> numbersOf(found).get(wanted.key()))
                .filter(value -> !value.equals(wanted.after()))
                .isPresent();
    }

    private static boolean contradictsPartition(Cluster cluster, Difference wanted) {
        Partition running = cluster.partition(wanted.name()).orElse(null);
        if (running == null || wanted.key().isEmpty()) {
            return (running == null) != wanted.removes(Subject.PARTITION);
        }
        if (wanted.isOfMembers()) {
            Function<String, Stream<Boolean>> isMember = hostlist -> Hostlist.expand(hostlist).stream()
                    .flatMap(name -> cluster.node(name).stream())
                    .map(node -> node.partitions().contains(running.name()));
            return isMember.apply(wanted.before()).anyMatch(is -> is)
                    || isMember.apply(wanted.after()).anyMatch(is -> !is);
        }
        if (wanted.is(Subject.PARTITION, "State")) {
            return !PartitionSettings.isSame("State", running.setting("State"), wanted.after());
        }
        List<ConfigLine> line = ConfigLine.parse(
                ConfigFile.of("", "PartitionName=any " + wanted.key() + "=\"" + wanted.after() + "\""));
        return PartitionSettings.changes(running, line, cluster.config()).stream()
                .anyMatch(change -> change.is(Subject.PARTITION, wanted.key()));
    }
}
