package gresdeck.model.change.config;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a reconfigure or a restart of slurmctld takes back of the changes that admins have made with scontrol. */
final class ReconfigureLosses {
    private ReconfigureLosses() {}

    /** With ReturnToService=2, a down node returns when its slurmd registers, which every reconfigure makes it do. */
    private static List<String> downNodes(Cluster cluster) {
        return downNodes(cluster, cluster.config().get("ReturnToService").equals("2"));
    }

    static List<String> downNodes(Cluster cluster, boolean returnsAll) {
        return cluster.nodes().stream()
                .filter(node -> returnsAll
                        && node.state().isDown()
                        && !node.state().isDrained()
                        && !node.state().has(NodeFlag.NOT_RESPONDING)
                        && !node.state().isAsleep())
                .map(Node::name)
                .toList();
    }

    /** Describes those made between two readings. The features of the rollout's own nodes are meant to change. */
    static Optional<String> since(Cluster earlier, Cluster now, Collection<String> ownNodes) {
        List<String> lost = new ArrayList<>();
        List<String> wasDown = downNodes(earlier);
        List<String> down =
                downNodes(now).stream().filter(name -> !wasDown.contains(name)).toList();
        if (!down.isEmpty()) {
            lost.add("set " + Hostlist.fold(down) + " down");
        }
        Set<String> own = Set.copyOf(ownNodes);
        List<String> featured = now.nodes().stream()
                .filter(node -> !own.contains(node.name())
                        && !PluginFeatures.inUse(now.config())
                        && earlier.node(node.name())
                                .filter(old -> !Set.copyOf(old.features()).equals(Set.copyOf(node.features())))
                                .isPresent())
                .map(Node::name)
                .toList();
        if (!featured.isEmpty()) {
            lost.add("changed the features of " + Hostlist.fold(featured));
        }
        Map<String, Partition> before = earlier.context().partitions().stream()
                .collect(toMap(Partition::name, partition -> partition, (a, b) -> a));
        for (Partition partition :
                before.isEmpty() ? List.<Partition>of() : now.context().partitions()) {
            Partition old = before.getOrDefault(partition.name(), new Partition(partition.name(), Map.of()));
            // The totals follow the nodes' GRES, and a NodeSet follows their features. Both may be the rollout's own
            // work. So may PreemptMode, which scontrol takes from its own slurm.conf where the partition sets none.
            boolean inheritsMode =
                    old.setting("PreemptMode").equals(earlier.config().get("PreemptMode"));
            List<String> changed = partition.settings().keySet().stream()
                    .filter(key -> !key.matches("Total.*|TRES|NodeIndices")
                            && !(key.equals("Nodes") && partition.settings().containsKey("NodeSets"))
                            && !(key.equals("PreemptMode") && inheritsMode)
                            && !partition.setting(key).equals(old.setting(key)))
                    .sorted()
                    .toList();
            if (!changed.isEmpty()) {
                lost.add(
                        changed.contains("State")
                                ? "set the partition " + Words.printable(partition.name()) + " "
                                        + partition.setting("State")
                                : "changed "
                                        + Words.printable(
                                                Words.some(changed, 4) + " of the partition " + partition.name()));
            }
        }
        return Optional.of(lost)
                .filter(all -> !all.isEmpty())
                .map(all -> "Someone else has " + String.join(" and ", all)
                        + " meanwhile, and a reconfigure could take that back.");
    }
}
