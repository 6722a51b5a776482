package gresdeck.connectors;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;

/** The way to the cards themselves. */
public interface GpuAccess {
    /** Never throws for a fault of the node: the scan says what went wrong. A thorough one relies on nothing seen earlier. */
    NodeScan scan(Cluster cluster, Node node, boolean thorough);
}
