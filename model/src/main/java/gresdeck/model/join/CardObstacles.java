package gresdeck.model.join;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.health.Faults;
import gresdeck.model.health.ScanCoverage;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The GPUs that scans have shown to be unusable, by node and IDX. */
public record CardObstacles(Map<String, Map<Integer, Obstacle>> byNode) {
    public static final CardObstacles NONE = new CardObstacles(Map.of());

    private static final Obstacle PROHIBITED =
            new Obstacle(Obstacle.Kind.PROHIBITED, "Its compute mode is Prohibited.");

    public static CardObstacles of(Cluster cluster, Function<String, Optional<NodeScan>> scans) {
        return NONE.updated(cluster, scans);
    }

    /** Applies new scans. An obstacle stays until its card has been read without it. */
    public CardObstacles updated(Cluster cluster, Function<String, Optional<NodeScan>> scans) {
        Map<String, Map<Integer, Obstacle>> found = new HashMap<>();
        for (Node node : cluster.nodes()) {
            Map<Integer, Obstacle> obstacles = new HashMap<>(byNode.getOrDefault(node.name(), Map.of()));
            scans.apply(node.name()).filter(CardObstacles::isConclusive).ifPresent(scan -> {
                obstacles
                        .keySet()
                        .removeIf(index ->
                                index >= node.gpus().size() || scan.gpu(index).card() != null);
                obstacles.putAll(in(node, scan));
            });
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
            ResolvedGpu resolved = scan.gpu(gpu.index());
            Optional<Fault> fault = faults.stream()
                    .filter(one -> one.affects(gpu.index()))
                    .min(Comparator.comparing(one -> !one.isOfCard()));
            if (!scan.problem().isEmpty()) {
                obstacles.put(gpu.index(), new Obstacle(Obstacle.Kind.DRIVER_FAULT, scan.problem()));
            } else if (Faults.isLost(scan, resolved)) {
                obstacles.put(gpu.index(), new Obstacle(Obstacle.Kind.LOST, resolved.problem()));
            } else if (fault.isPresent()) {
                obstacles.put(gpu.index(), of(fault.get()));
            } else if (resolved.mode().equals(Optional.of(ComputeMode.PROHIBITED))) {
                obstacles.put(gpu.index(), PROHIBITED);
            }
        }
        return obstacles;
    }

    public static Obstacle of(Fault fault) {
        Obstacle.Kind kind = switch (fault.part()) {
            case FABRIC -> Obstacle.Kind.NO_FABRIC;
            case PORTS -> Obstacle.Kind.PORT_FAULT;
            default -> Obstacle.Kind.FAULTY;
        };
        return new Obstacle(kind, fault.text());
    }

    /** Sentences about the nodes that were not read in full, and so may have unknown obstacles. */
    public static List<String> gaps(Collection<Node> nodes, Function<String, Optional<NodeScan>> scans, Instant now) {
        List<Node> withGpus =
                nodes.stream().filter(node -> !node.gpus().isEmpty()).toList();
        return withGpus.isEmpty()
                ? List.of()
                : ScanCoverage.of(withGpus, scans).assess(false, now).unchecked();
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
