package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeGres;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.join.ClusterAssembler;
import gresdeck.model.join.ConfiguredCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One partition with no job on it, to try settings on. */
public final class EmptyCluster {
    private static final int MAX_JOBS = 256;

    /** So many jobs in a row get this type. */
    public record Run(String type, int jobs) {}

    private final Pool pool;
    private final String partition;

    public EmptyCluster(
            Cluster.Context context, Partition partition, List<Node> nodes, Map<String, NodeConfig> configs) {
        this.partition = partition.name();
        List<Node> idle = nodes.stream()
                .map(node -> node.withState(NodeState.parse("IDLE"), null)
                        .withLoad(0, 0, new NodeGres(node.gres().configured(), List.of(), null)))
                .toList();
        Cluster.Context alone =
                new Cluster.Context(context.readAt(), context.config(), List.of(partition), List.of(), true);
        pool = Pool.of(ClusterAssembler.assemble(alone, idle, List.of()), configs);
    }

    /** The partition as these files would have it. */
    public static EmptyCluster of(Cluster.Context context, Partition partition, Deployment files) {
        List<Node> nodes = ConfiguredCluster.of(files.main(), context.readAt()).nodesIn(partition);
        return new EmptyCluster(context, partition, nodes, files.nodes());
    }

    /** How many jobs that name nothing but one GPU run at once. On a lone GPU that is shared, they name one share. */
    public int jobsAtOnce() {
        Node first = pool.cluster.nodes().get(0);
        String gres = first.gpus().size() > 1 ? "gpu" : first.gres().sharing().orElse("gpu");
        return fill(Map.of("gres", gres + ":1")).size();
    }

    /** The types that small untyped jobs get, in the order in which they start. */
    public List<Run> typesInStartOrder() {
        List<Run> runs = new ArrayList<>();
        for (Allocation on : fill(Map.of("gres", "gpu:1", "mem", "1"))) {
            String type = pool.gpusOf(on).get(on.claims().firstKey()).typeLabel();
            boolean continues =
                    !runs.isEmpty() && runs.get(runs.size() - 1).type().equals(type);
            runs.add(new Run(type, continues ? runs.remove(runs.size() - 1).jobs() + 1 : 1));
        }
        return runs;
    }

    private List<Allocation> fill(Map<String, String> options) {
        Request request = new Request(options).with("partition", partition);
        List<Allocation> started = new ArrayList<>();
        Pool left = pool;
        for (Placement next = Allocator.place(left, request);
                next.starts() && started.size() < MAX_JOBS;
                next = Allocator.place(left, request)) {
            started.addAll(next.allocations());
            left = left.withAllocations(next.allocations());
        }
        return started;
    }
}
