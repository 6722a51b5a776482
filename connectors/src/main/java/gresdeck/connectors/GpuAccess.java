package gresdeck.connectors;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;

/** Access to the GPUs on the nodes. */
public interface GpuAccess {
    /** Node faults are reported in the scan, not thrown. With {@code thorough}, no cached data is used. */
    NodeScan scan(Cluster cluster, Node node, boolean thorough);

    /** Brings a scan up to date as cheaply as it can. */
    default NodeScan refresh(Cluster cluster, Node node, NodeScan previous) {
        return scan(cluster, node, false);
    }
}
