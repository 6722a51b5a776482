package gresdeck.connectors;

import gresdeck.connectors.config.RemoteFiles;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.doctor.GroupLimit;
import gresdeck.model.plan.StoppedController;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Somewhere that a cluster's state comes from. Calls block, and may come from any thread. */
public interface ClusterSource extends AutoCloseable {
    /** Names the cluster in the journal, the same for every alias, user and profile that reaches it. */
    String address();

    /** Slurm's ClusterName in lower case, which tells apart clusters at one address. Empty where there is no live Slurm. */
    default String name() {
        return "";
    }

    /** The name of the admin as the cluster knows them. */
    String admin();

    Cluster read();

    /** The named nodes as they are now, read as quickly as the source can. Their jobs may be missing. */
    default List<Node> readNodes(List<String> names) {
        return read().nodes();
    }

    /** Present only if slurmctld is seen not to be running, which is more than that it does not answer. */
    default Optional<StoppedController> stoppedController(List<String> nodes) {
        return Optional.empty();
    }

    /** The config files: the controller's, and with {@code onNodes} those of every node that is awake. */
    Deployment config(Cluster cluster, boolean onNodes);

    /** Empty where there are no nodes to ask. */
    default Optional<GpuAccess> gpus() {
        return Optional.empty();
    }

    /** Empty where there is no head node. */
    default Optional<RemoteFiles> headFiles() {
        return Optional.empty();
    }

    /** Empty where there is no accounting database to ask. */
    default Optional<List<GroupLimit>> groupLimits(Cluster cluster) {
        return Optional.empty();
    }

    /** The files of a snapshot, by name. */
    Map<String, byte[]> capture();

    /** Empty where nothing can be changed, as in a snapshot. */
    Optional<Actuator> actuator();

    @Override
    void close();
}
