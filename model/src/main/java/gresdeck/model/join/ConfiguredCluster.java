package gresdeck.model.join;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The cluster that config files describe, for when there is no reading of the running one. */
public final class ConfiguredCluster {
    private ConfiguredCluster() {}

    public static Cluster of(ConfigSet files, Instant now) {
        Map<String, List<String>> partitions = Partitions.byNode(files);
        List<Node> nodes = new ArrayList<>();
        files.nodes()
                .forEach((name, config) -> nodes.add(node(name, config, partitions.getOrDefault(name, List.of()))));
        Cluster.Context context = new Cluster.Context(now, RunningConfig.UNKNOWN, List.of(), List.of(), false);
        return new Cluster(
                context,
                nodes.isEmpty()
                        ? nodes
                        : ClusterAssembler.assemble(context, nodes, List.of()).nodes(),
                List.of(),
                List.of("These are config files alone, so nothing is known of states or jobs."));
    }

    private static Node node(String name, NodeConfig config, List<String> partitions) {
        boolean inSlurmConf = !config.slurmLines().isEmpty();
        Capacity capacity = inSlurmConf ? config.capacity() : Capacity.UNKNOWN;
        List<GresItem> gres = inSlurmConf ? config.gres() : fromDevices(config);
        return Node.configured(name, config.features(), partitions, capacity, config.weight(), gres);
    }

    public static Cluster completed(Cluster read, ConfigSet files) {
        return read.context().partitions().isEmpty()
                ? new Cluster(completed(read.context(), files), read.nodes(), read.jobs(), read.notes())
                : read;
    }

    /** Fills in from slurm.conf the settings and partitions that a reading lacks. */
    public static Cluster.Context completed(Cluster.Context read, ConfigSet files) {
        if (!files.has(ConfigSet.SLURM)) {
            return read;
        }
        return new Cluster.Context(
                read.readAt(),
                read.config().get("SelectType").isEmpty() ? settings(files, read.config()) : read.config(),
                read.partitions().isEmpty() ? partitions(files) : read.partitions(),
                read.reservations(),
                read.jobsRead());
    }

    private static Map<String, String> written(ConfigLine line) {
        return line.settings().stream()
                .collect(toMap(ConfigLine.Setting::key, ConfigLine.Setting::value, (first, last) -> last));
    }

    private static RunningConfig settings(ConfigSet files, RunningConfig known) {
        // scontrol prints the cluster's defaults like a partition's, so Partition can convert them.
        Partition all =
                new Partition("", Map.of("SelectType", "select/cons_tres", "SelectTypeParameters", "CR_Core_Memory"));
        for (ConfigLine line : files.slurmLines()) {
            all = line.isClusterWide() ? all.with(written(line)) : all;
        }
        return new RunningConfig(all.with(known.values()).settings());
    }

    public static List<Partition> partitions(ConfigSet files) {
        List<Partition> partitions = new ArrayList<>();
        Partitions.definitions(files).forEach((name, lines) -> {
            Partition partition = new Partition(name, Map.of("State", "UP"));
            for (ConfigLine line : lines) {
                partition = partition.with(written(line));
            }
            partitions.add(partition);
        });
        return partitions;
    }

    private static List<GresItem> fromDevices(NodeConfig config) {
        return config.devices().stream()
                .collect(groupingBy(device -> device.line().type(), LinkedHashMap::new, counting()))
                .entrySet()
                .stream()
                .map(type -> GresItem.of("gpu", type.getKey().isEmpty() ? null : type.getKey(), type.getValue()))
                .toList();
    }
}
