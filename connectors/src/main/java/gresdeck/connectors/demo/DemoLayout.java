package gresdeck.connectors.demo;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reason;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The demo's nodes before any job is on them. */
final class DemoLayout {
    private DemoLayout() {}

    static List<Node> nodes(Instant now) {
        List<Node> nodes = new ArrayList<>();
        add(nodes, "h[01-15]", "train", "gpu:h100:8", "hopper,ib,nvlink", 64, 1000);
        add(nodes, "a[01-08]", "batch", "gpu:a100:4", "ampere,ib", 48, 500);
        add(nodes, "mixed01", "batch", "gpu:a100:2,gpu:rtx3090:1,gpu:gv100:2,gpu:mi100:1,gpu:mi200:2", "", 32, 250);
        add(nodes, "old01", "batch", "gpu:2", "pascal", 16, 125);
        add(nodes, "l[01-02]", "interactive", "gpu:l40s:4,shard:l40s:16", "ada", 32, 250);
        add(nodes, "v01", "interactive", "gpu:v100:3,mps:v100:300", "volta", 24, 188);
        add(nodes, "mig01", "interactive", "gpu:3g.40gb:1,gpu:1g.10gb:4", "ampere,mig", 32, 250);
        add(nodes, "cloud[01-04]", "cloud", "gpu:l4:4", "ada,spot", 48, 188);
        add(nodes, "cpu[01-02]", "cpu", "", "", 128, 500);
        Map<String, Node> byName = new LinkedHashMap<>();
        nodes.forEach(node -> byName.put(node.name(), node));
        mark(
                byName,
                "h14",
                "IDLE+DRAIN",
                new Reason("Xid 79 on GPU 3, ticket 4711", "root", now.minus(Duration.ofMinutes(35))));
        mark(byName, "a05", "IDLE+DRAIN", new Reason("firmware update", "root", now.minus(Duration.ofHours(2))));
        mark(
                byName,
                "a08",
                "DOWN+NOT_RESPONDING",
                new Reason("Not responding", "slurm", now.minus(Duration.ofHours(9))));
        mark(byName, "cloud01", "IDLE+CLOUD", null);
        mark(byName, "cloud[02-04]", "IDLE+CLOUD+POWERED_DOWN", null);
        return List.copyOf(byName.values());
    }

    private static void add(
            List<Node> nodes, String names, String partition, String gres, String features, int cpus, long gibibytes) {
        List<String> featureList = features.isEmpty() ? List.of() : List.of(features.split(","));
        for (String name : Hostlist.expand(names)) {
            nodes.add(new Node(
                    name,
                    NodeState.parse("IDLE"),
                    null,
                    featureList,
                    featureList,
                    List.of(partition),
                    new Capacity(cpus, 2, cpus / 2, 1, gibibytes * 1024, 0),
                    0,
                    0,
                    1,
                    name,
                    new NodeGres(GresText.parse(gres), List.of(), null),
                    List.of()));
        }
    }

    private static void mark(Map<String, Node> nodes, String names, String state, @Nullable Reason reason) {
        Hostlist.expand(names)
                .forEach(name ->
                        nodes.computeIfPresent(name, (key, node) -> node.withState(NodeState.parse(state), reason)));
    }
}
