package gresdeck.model.join;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.IdxTable;
import gresdeck.model.cluster.Node;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What is known of the order of the GPUs on the nodes that use AutoDetect.
 *
 * @param autoDetected the nodes whose files ask for AutoDetect
 */
public record IdxTables(Map<String, IdxTable> byNode, Set<String> autoDetected) {
    public static final IdxTables NONE = new IdxTables(Map.of(), Set.of());

    private static final String DOUBT =
            "Under AutoDetect only the node can tell which IDX has which type, and it has not been read.";

    /** The nodes whose order only a scan would tell, those with several types first. */
    public List<Node> unread(Cluster cluster) {
        return cluster.nodes().stream()
                .filter(node -> autoDetected.contains(node.name())
                        && !byNode.containsKey(node.name())
                        && node.gpus().size() > 1)
                .sorted(Comparator.comparing(node -> node.types().size() == 1))
                .toList();
    }

    /** Gives each node its table and its GPUs their true types, or else marks those types as uncertain. */
    public Cluster mark(Cluster cluster) {
        return equals(NONE)
                ? cluster
                : cluster.withNodes(cluster.nodes().stream().map(this::mark).toList());
    }

    private Node mark(Node node) {
        IdxTable table = byNode.getOrDefault(node.name(), IdxTable.UNREAD);
        boolean isKnown = table.orders(node.gpus().size());
        Node marked = isKnown
                ? node.withLoad(
                        node.allocatedCpus(), node.allocatedMiB(), node.gres().with(table))
                : node;
        if ((!isKnown && !autoDetected.contains(node.name()))
                || node.gres().configured().size() < 2
                || node.types().size() < 2) {
            return marked;
        }
        return marked.withGpus(node.gpus().stream()
                .map(gpu -> isKnown
                        ? typed(node, gpu, table.entries().get(gpu.index()).type())
                        : inDoubt(node, gpu))
                .toList());
    }

    /** The shares that a GPU offers go with its type. */
    private static Gpu typed(Node node, Gpu gpu, String type) {
        Gpu like = node.gpus().stream()
                .filter(other -> gpu.use() != Gpu.Use.SHARED && type.equalsIgnoreCase(other.type()))
                .findFirst()
                .orElse(gpu);
        boolean wasGuessed = DOUBT.equals(gpu.doubt()) || NodeClaims.GUESSED_TYPE.equals(gpu.doubt());
        return new Gpu(
                gpu.index(),
                like.type(),
                gpu.use(),
                gpu.holders(),
                like.sharesTotal(),
                gpu.sharesUsed(),
                wasGuessed ? null : gpu.doubt(),
                gpu.obstacle());
    }

    /** Slurm names the type of each GPU that a job holds whole. */
    private static Gpu inDoubt(Node node, Gpu gpu) {
        boolean isSettled = gpu.use() == Gpu.Use.WHOLE
                || node.gpus().stream()
                        .allMatch(other -> other.use() == Gpu.Use.WHOLE || Objects.equals(other.type(), gpu.type()));
        return isSettled || gpu.doubt() != null
                ? gpu
                : new Gpu(
                        gpu.index(),
                        gpu.type(),
                        gpu.use(),
                        gpu.holders(),
                        gpu.sharesTotal(),
                        gpu.sharesUsed(),
                        DOUBT,
                        gpu.obstacle());
    }
}
