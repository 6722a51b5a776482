package gresdeck.model.query;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import java.util.List;

/** A partition with what is in it. A waiting job that names several partitions counts in each. */
public record PartitionRow(Partition partition, List<String> nodes, long gpus, long running, long waiting) {
    public static List<PartitionRow> of(Cluster cluster) {
        return cluster.context().partitions().stream()
                .map(partition -> {
                    List<Node> nodes = cluster.nodesIn(partition);
                    List<Job> jobs = cluster.jobsIn(partition.name());
                    long waiting = jobs.stream().filter(Job::isPending).count();
                    return new PartitionRow(
                            partition,
                            Node.names(nodes),
                            nodes.stream().mapToLong(node -> node.gpus().size()).sum(),
                            jobs.size() - waiting,
                            waiting);
                })
                .toList();
    }

    /** The default partition has a star, as in sinfo. */
    public String title() {
        return partition.name() + (partition.isDefault() ? "*" : "");
    }
}
