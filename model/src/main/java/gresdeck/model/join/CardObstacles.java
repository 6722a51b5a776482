package gresdeck.model.join;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.health.Fault;
import gresdeck.model.health.Faults;
import gresdeck.model.text.NodesByText;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The GPUs that scans have shown to be unusable, by node and IDX. */
public record CardObstacles(Map<String, Map<Integer, Obstacle>> byNode) {
    public static final CardObstacles NONE = new CardObstacles(Map.of());

    private static final Obstacle PROHIBITED =
            new Obstacle(Obstacle.Kind.PROHIBITED, "Its compute mode is Prohibited.");

    public static CardObstacles of(Cluster cluster, Function<String, Optional<NodeScan>> scans) {
        return NONE.updated(cluster, scans);
    }

    /** Applies new scans. A node that could not be reached keeps its earlier obstacles. */
    public CardObstacles updated(Cluster cluster, Function<String, Optional<NodeScan>> scans) {
        Map<String, Map<Integer, Obstacle>> found = new HashMap<>();
        for (Node node : cluster.nodes()) {
            Map<Integer, Obstacle> obstacles = scans.apply(node.name())
                    .filter(CardObstacles::isConclusive)
                    .map(scan -> in(node, scan))
                    .orElse(byNode.getOrDefault(node.name(), Map.of()));
            if (!obstacles.isEmpty()) {
                found.put(node.name(), obstacles);
            }
        }
        return new CardObstacles(Map.copyOf(found));
    }

    private static boolean isConclusive(NodeScan scan) {
        return scan.problem().isEmpty() || scan.callsForDrain();
    }

    private static Map<Integer, Obstacle> in(Node node, NodeScan scan) {
        Map<Integer, Obstacle> obstacles = new HashMap<>();
        List<Fault> faults = Faults.urgent(scan);
        for (Gpu gpu : node.gpus()) {
            ResolvedGpu slot = scan.slot(gpu.index());
            Optional<Fault> fault =
                    faults.stream().filter(one -> one.affects(gpu.index())).findFirst();
            if (!scan.problem().isEmpty()) {
                obstacles.put(gpu.index(), new Obstacle(Obstacle.Kind.DRIVER_FAULT, scan.problem()));
            } else if (Faults.isLost(scan, slot)) {
                obstacles.put(gpu.index(), new Obstacle(Obstacle.Kind.LOST, slot.problem()));
            } else if (fault.isPresent()) {
                obstacles.put(
                        gpu.index(),
                        new Obstacle(Obstacle.Kind.FAULTY, fault.get().text()));
            } else if (slot.mode().equals(Optional.of(ComputeMode.PROHIBITED))) {
                obstacles.put(gpu.index(), PROHIBITED);
            }
        }
        return obstacles;
    }

    /** Sentences about the nodes whose cards were not all read, and so may have unknown obstacles. */
    public static List<String> gaps(Collection<Node> nodes, Function<String, Optional<NodeScan>> scans) {
        NodesByText gaps = new NodesByText();
        for (Node node : nodes) {
            Optional<NodeScan> scan = scans.apply(node.name());
            String gap = scan.map(found -> gapIn(node, found)).orElse("the cards have not been read.");
            if (!gap.isEmpty() && !node.gpus().isEmpty()) {
                gaps.add(node.name(), gap);
            }
        }
        return gaps.sentences();
    }

    private static String gapIn(Node node, NodeScan scan) {
        Set<Integer> explained = isConclusive(scan) ? in(node, scan).keySet() : Set.of();
        return node.gpus().stream()
                .map(gpu -> scan.slot(gpu.index()))
                .filter(slot -> slot.card() == null && !explained.contains(slot.index()))
                .findFirst()
                .map(slot -> "not every card could be read. " + slot.problem())
                .orElse("");
    }

    /** A copy of the cluster in which these GPUs have their obstacles and are not free. */
    public Cluster mark(Cluster cluster) {
        return byNode.isEmpty()
                ? cluster
                : cluster.withNodes(cluster.nodes().stream().map(this::mark).toList());
    }

    private Node mark(Node node) {
        Map<Integer, Obstacle> obstacles = byNode.get(node.name());
        // A node that is off or rebooting comes back with its cards reset.
        if (obstacles == null || !node.isAwake() || node.state().isRebooting()) {
            return node;
        }
        return node.withGpus(node.gpus().stream()
                .map(gpu -> Optional.ofNullable(obstacles.get(gpu.index()))
                        .map(gpu::with)
                        .orElse(gpu))
                .toList());
    }
}
