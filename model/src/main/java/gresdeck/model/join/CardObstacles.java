package gresdeck.model.join;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Slot;
import gresdeck.model.text.NodesByText;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The GPUs that scans have shown to be of no use to a job, by node and IDX. */
public record CardObstacles(Map<String, Map<Integer, Obstacle>> byNode) {
    public static final CardObstacles NONE = new CardObstacles(Map.of());

    private static final Pattern DRIVER_FAULT = Pattern.compile("(?s)nvidia-smi(:| hangs).*");
    private static final Obstacle PROHIBITED =
            new Obstacle(Obstacle.Kind.PROHIBITED, "Its compute mode is Prohibited.");

    public static CardObstacles of(Cluster cluster, Function<String, Optional<NodeScan>> scans) {
        return NONE.updated(cluster, scans);
    }

    /** A node that could not be reached keeps what was known of it: no card is mended by a failed login. */
    public CardObstacles updated(Cluster cluster, Function<String, Optional<NodeScan>> scans) {
        Map<String, Map<Integer, Obstacle>> found = new HashMap<>();
        for (Node node : cluster.nodes()) {
            Map<Integer, Obstacle> obstacles = scans.apply(node.name())
                    .filter(CardObstacles::tells)
                    .map(scan -> in(node, scan))
                    .orElse(byNode.getOrDefault(node.name(), Map.of()));
            if (!obstacles.isEmpty()) {
                found.put(node.name(), obstacles);
            }
        }
        return new CardObstacles(Map.copyOf(found));
    }

    private static boolean tells(NodeScan scan) {
        return scan.problem().isEmpty() || DRIVER_FAULT.matcher(scan.problem()).matches();
    }

    private static Map<Integer, Obstacle> in(Node node, NodeScan scan) {
        Map<Integer, Obstacle> obstacles = new HashMap<>();
        for (Gpu gpu : node.gpus()) {
            Slot slot = scan.slot(gpu.index());
            if (!scan.problem().isEmpty()) {
                obstacles.put(gpu.index(), new Obstacle(Obstacle.Kind.DRIVER_FAULT, scan.problem()));
            } else if (isLost(scan, slot)) {
                obstacles.put(gpu.index(), new Obstacle(Obstacle.Kind.LOST, slot.problem()));
            } else if (slot.mode().equals(Optional.of(ComputeMode.PROHIBITED))) {
                obstacles.put(gpu.index(), PROHIBITED);
            }
        }
        return obstacles;
    }

    /** A device file without a card may just not have been matched, so the driver must complain or show too few. */
    private static boolean isLost(NodeScan scan, Slot slot) {
        return slot.card() == null
                && (DRIVER_FAULT.matcher(slot.problem()).matches()
                        || (slot.problem().equals(Slot.NO_CARD) && showsTooFew(scan, slot)));
    }

    private static boolean showsTooFew(NodeScan scan, Slot slot) {
        if (isMig(slot)) {
            return scan.cards().stream()
                            .mapToLong(card -> card.instances().size())
                            .sum()
                    < scan.slots().stream().filter(CardObstacles::isMig).count();
        }
        Optional<Card.Vendor> vendor = Card.Vendor.ofFile(slot.file());
        return vendor.isPresent()
                && scan.cards().stream()
                                .filter(card -> card.vendor() == vendor.get()
                                        && card.instances().isEmpty())
                                .count()
                        < scan.slots().stream()
                                .filter(other ->
                                        Card.Vendor.ofFile(other.file()).equals(vendor))
                                .count();
    }

    private static boolean isMig(Slot slot) {
        return slot.file().contains("nvidia-cap");
    }

    /** Sentences about those of the nodes whose cards may have obstacles that no scan has shown. */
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
        Set<Integer> explained = tells(scan) ? in(node, scan).keySet() : Set.of();
        return node.gpus().stream()
                .map(gpu -> scan.slot(gpu.index()))
                .filter(slot -> slot.card() == null && !explained.contains(slot.index()))
                .findFirst()
                .map(slot -> "not every card could be read. " + slot.problem())
                .orElse("");
    }

    /** The same reading, in which these GPUs carry their obstacles and are not free. */
    public Cluster mark(Cluster cluster) {
        return byNode.isEmpty()
                ? cluster
                : new Cluster(
                        cluster.context(),
                        cluster.nodes().stream().map(this::mark).toList(),
                        cluster.jobs(),
                        cluster.notes());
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
