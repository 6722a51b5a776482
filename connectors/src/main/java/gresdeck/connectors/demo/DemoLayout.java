package gresdeck.connectors.demo;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The demo's nodes before any job is on them. */
final class DemoLayout {
    private DemoLayout() {}

    static List<Node> nodes(Instant now) {
        Map<String, Node> byName = new LinkedHashMap<>();
        ConfiguredCluster.of(DemoConfig.files(), now)
                .nodes()
                .forEach(node -> byName.put(node.name(), node.withState(NodeState.parse("IDLE"), null)));
        mark(
                byName,
                "h14",
                "IDLE+DRAIN",
                new Reason("Xid 79 on GPU 3, ticket 4711", "root", now.minus(Duration.ofMinutes(35))));
        mark(byName, "a05", "IDLE+DRAIN", new Reason("firmware update", "root", now.minus(Duration.ofDays(12))));
        mark(
                byName,
                "a08",
                "DOWN+NOT_RESPONDING",
                new Reason("Not responding", "slurm", now.minus(Duration.ofHours(9))));
        mark(byName, "cloud[01-02]", "IDLE+CLOUD", null);
        mark(byName, "cloud[03-04]", "IDLE+CLOUD+POWERED_DOWN", null);
        return List.copyOf(byName.values());
    }

    private static void mark(Map<String, Node> nodes, String names, String state, @Nullable Reason reason) {
        Hostlist.expand(names)
                .forEach(name ->
                        nodes.computeIfPresent(name, (key, node) -> node.withState(NodeState.parse(state), reason)));
    }
}
