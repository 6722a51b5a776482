package gresdeck.connectors;

import gresdeck.connectors.config.RemoteFiles;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.Survey;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.StoppedController;
import gresdeck.model.usage.LoadSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A source of cluster state. Calls block, and may come from any thread. */
public interface ClusterSource extends AutoCloseable {
    /** Names the cluster in the journal, the same for every alias, user and profile that reaches it. */
    String address();

    /** Slurm's ClusterName in lower case, which tells apart clusters at one address. Empty where there is no live Slurm. */
    default String name() {
        return "";
    }

    /** The admin's user name on the cluster. */
    String admin();

    Cluster read();

    /** Reads only these nodes, as fast as possible. Their jobs may be missing. */
    default List<Node> readNodes(List<String> names) {
        return read().nodes();
    }

    /** Present only if slurmctld is confirmed stopped, not merely unresponsive. */
    default Optional<StoppedController> stoppedController(List<String> nodes) {
        return Optional.empty();
    }

    /** The controller's config files, and with {@code onNodes} those of every powered-up node. */
    Deployment config(Cluster cluster, boolean onNodes);

    /** Only a live cluster has more to read. */
    default Deployment config(Cluster cluster, boolean onNodes, Survey survey) {
        return config(cluster, onNodes);
    }

    /** Empty where there are no nodes to ask. */
    default Optional<GpuAccess> gpus() {
        return Optional.empty();
    }

    /** Empty where there is no head node. */
    default Optional<RemoteFiles> headFiles() {
        return Optional.empty();
    }

    /** Empty where there is no head node. */
    default Optional<Shell> headShell() {
        return Optional.empty();
    }

    /** Present where the load of past jobs is made up. */
    default Optional<LoadSource> simulatedLoad() {
        return Optional.empty();
    }

    /** The query's raw output. */
    Answer<String> ask(Query<?> query);

    /** Snapshot files by name, excluding query output. */
    Map<String, byte[]> capture();

    /** Empty where nothing can be changed, as in a snapshot. */
    Optional<CommandRunner> commandRunner();

    @Override
    void close();
}
