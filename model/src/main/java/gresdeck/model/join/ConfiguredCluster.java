package gresdeck.model.join;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The cluster that config files describe, for when there is no reading of the running one. */
public final class ConfiguredCluster {
    private ConfiguredCluster() {}

    public static Cluster of(ConfigSet files, Instant now) {
        Map<String, List<String>> partitions = Partitions.byNode(files);
        List<Node> nodes = files.nodes().entrySet().stream()
                .map(node -> {
                    NodeConfig config = node.getValue();
                    return Node.configured(
                            node.getKey(),
                            config.features(),
                            partitions.getOrDefault(node.getKey(), List.of()),
                            config.slurmLines().isEmpty() ? Capacity.UNKNOWN : config.capacity(),
                            Math.max(1, config.number("Weight")),
                            config.slurmLines().isEmpty() ? fromDevices(config) : config.gres());
                })
                .toList();
        Cluster.Context context = new Cluster.Context(now, RunningConfig.UNKNOWN, List.of(), List.of(), false);
        return new Cluster(
                context,
                nodes.isEmpty()
                        ? nodes
                        : ClusterAssembler.assemble(context, nodes, List.of()).nodes(),
                List.of(),
                List.of("These are config files alone, so nothing is known of states or jobs."));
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
