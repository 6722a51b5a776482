package gresdeck.model.change.config;

import gresdeck.model.change.nodestate.RolloutDrain;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.config.check.Drift;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Waits for the nodes to show what the files say.
 *
 * @param drained the nodes that are drained for the change
 * @param restarted the nodes whose slurmd must have registered anew
 * @param invalid the nodes that are invalid for another cause; no other may become so
 */
public record RequireRegistered(
        List<Expected> before, List<Expected> after, List<String> drained, List<String> restarted, List<String> invalid)
        implements Step.Check {
    /** What the files say of some nodes. */
    public record Expected(List<String> nodes, String gres, boolean detected, List<String> features) {
        static Map<String, Expected> byNode(List<Expected> groups) {
            Map<String, Expected> byNode = new LinkedHashMap<>();
            groups.forEach(group -> group.nodes().forEach(node -> byNode.put(node, group)));
            return byNode;
        }
    }

    /** The nodes that the change is about. */
    List<String> nodes() {
        return after.stream().flatMap(expected -> expected.nodes().stream()).toList();
    }

    @Override
    public String summary() {
        return "Confirm that " + (nodes().isEmpty() ? "" : Hostlist.fold(nodes()) + " took up the change, and that ")
                + "no node became invalid";
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromSlurm(Duration.ofSeconds(60), this::judge);
    }

    private Verdict judge(Cluster cluster, Cluster earlier) {
        NodesByText problems = new NodesByText();
        Set<String> mustRegister = Set.copyOf(restarted);
        Set<String> excused = Set.copyOf(invalid);
        boolean mayYetPass = true;
        for (Node node : cluster.nodes()) {
            boolean anew = node.slurmdStart() != null
                    && !earlier.node(node.name()).map(Node::slurmdStart).equals(Optional.of(node.slurmdStart()));
            if (node.state().has(NodeFlag.INVALID_REG)
                    && (mustRegister.contains(node.name()) || !excused.contains(node.name()))) {
                problems.add(
                        node.name(),
                        "registered invalid"
                                + (node.reason() == null || RolloutDrain.is(ServiceState.of(node))
                                        ? "; slurmctld's log has the cause."
                                        : " (" + Words.printable(node.reason().text()) + ")."));
                mayYetPass &= !anew;
            } else if (mustRegister.contains(node.name()) && !anew) {
                problems.add(node.name(), "slurmd has not registered anew; its log has the cause.");
            }
        }
        Map<String, Expected> old = Expected.byNode(before);
        for (Expected expected : after) {
            for (Node node : expected.nodes().stream()
                    .flatMap(name -> cluster.node(name).stream())
                    .toList()) {
                // Slurm shows an invalid node with the GPUs that it has found, whatever the files say.
                boolean showsFiles = mustRegister.contains(node.name()) || !excused.contains(node.name());
                if (showsFiles
                        && !Drift.sameGres(
                                node.gres().configured(), GresText.parse(expected.gres()), expected.detected())) {
                    problems.add(
                            node.name(),
                            "runs with " + Drift.describe(node.gres().configured()) + ".");
                } else if (!hasFeatures(node, expected, old.getOrDefault(node.name(), expected), cluster)) {
                    problems.add(
                            node.name(),
                            "has the features " + FeatureLists.of(node).describe() + ".");
                }
            }
        }
        return Verdict.of(
                String.join(" ", problems.sentences()), mayYetPass ? Verdict.Status.NOT_YET : Verdict.Status.UNCHANGED);
    }

    /** A node_features plugin adds features of its own, so then only the files' features and the removed ones count. */
    private static boolean hasFeatures(Node node, Expected after, Expected before, Cluster cluster) {
        return node.features().containsAll(after.features())
                && node.features().stream()
                        .allMatch(feature -> after.features().contains(feature)
                                || (PluginFeatures.inUse(cluster.config())
                                        && !before.features().contains(feature)));
    }
}
