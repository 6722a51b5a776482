package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.config.check.Drift;
import gresdeck.model.text.NodesByText;
import gresdeck.model.text.Words;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides from a fresh reading whether a step did what it should. An exit code does not decide that. */
public final class ReadBack {
    /**
     * What was found.
     *
     * @param problem empty if the step took effect
     * @param untouched whether everything is still as it was before the step
     */
    public record Verdict(String problem, boolean untouched, boolean mayYetPass) {
        public static Verdict of(String problem, boolean untouched) {
            return new Verdict(problem, untouched, false);
        }
    }

    private ReadBack() {}

    /** The earlier reading is from before any daemon was restarted. */
    public static Verdict check(Step step, Cluster cluster, Cluster earlier) {
        if (step instanceof Step.RequireRegistered registered) {
            return registered(registered, cluster, earlier);
        }
        if (step instanceof Step.RequireGpusIdle idle) {
            Occupancy holders = Occupancy.ofGpus(cluster, idle.nodes());
            return Verdict.of(
                    holders.isEmpty()
                            ? ""
                            : "GPUs are held by " + holders.names() + ". " + holders.summary(cluster.readAt()) + ".",
                    true);
        }
        NodesByText problems = new NodesByText();
        boolean untouched = true;
        if (step instanceof Step.SetStanding move) {
            for (String name : move.nodes()) {
                Optional<Standing> now = cluster.node(name).map(Standing::of);
                untouched &= now.equals(Optional.of(move.before()));
                if (!now.equals(Optional.of(move.after()))) {
                    problems.add(
                            name, "read back as " + now.map(Standing::describe).orElse("missing") + ".");
                }
            }
        } else if (step instanceof Step.SetFeatures change) {
            for (String name : change.nodes()) {
                Optional<Step.FeatureLists> now = cluster.node(name).map(Step.FeatureLists::of);
                untouched &= now.filter(change.before()::sameAs).isPresent();
                if (now.filter(change.after()::sameAs).isEmpty()) {
                    problems.add(
                            name,
                            "features read back as "
                                    + now.map(Step.FeatureLists::describe).orElse("missing") + ".");
                }
            }
        } else if (step instanceof Step.RequireEmpty empty) {
            for (String name : empty.nodes()) {
                Occupancy occupancy =
                        Occupancy.of(cluster, cluster.node(name).stream().toList());
                if (!occupancy.isEmpty()) {
                    problems.add(name, "not empty; it has " + occupancy.names() + ".");
                }
            }
        }
        return Verdict.of(String.join(" ", problems.sentences()), untouched);
    }

    private static Verdict registered(Step.RequireRegistered step, Cluster cluster, Cluster earlier) {
        NodesByText problems = new NodesByText();
        Set<String> restarted = Set.copyOf(step.restarted());
        Set<String> excused = Set.copyOf(step.invalid());
        boolean mayYetPass = true;
        for (Node node : cluster.nodes()) {
            boolean anew = node.slurmdStart() != null
                    && !earlier.node(node.name()).map(Node::slurmdStart).equals(Optional.of(node.slurmdStart()));
            if (node.state().has("INVALID_REG")
                    && (restarted.contains(node.name()) || !excused.contains(node.name()))) {
                problems.add(
                        node.name(),
                        "registered invalid"
                                + (node.reason() == null || Standing.of(node).equals(Standing.FENCED)
                                        ? "; slurmctld's log has the cause."
                                        : " (" + Words.printable(node.reason().text()) + ")."));
                mayYetPass &= !anew;
            } else if (restarted.contains(node.name()) && !anew) {
                problems.add(node.name(), "slurmd has not registered anew; its log has the cause.");
            }
        }
        Map<String, Step.Expected> before = Step.Expected.byNode(step.before());
        for (Step.Expected expected : step.after()) {
            for (Node node : expected.nodes().stream()
                    .flatMap(name -> cluster.node(name).stream())
                    .toList()) {
                if (!Drift.sameGres(node.gres().configured(), GresText.parse(expected.gres()), expected.detected())) {
                    problems.add(
                            node.name(),
                            "runs with " + Drift.describe(node.gres().configured()) + ".");
                } else if (!hasFeatures(node, expected, before.getOrDefault(node.name(), expected), cluster)) {
                    problems.add(
                            node.name(),
                            "has the features " + Step.FeatureLists.of(node).describe() + ".");
                }
            }
        }
        return new Verdict(String.join(" ", problems.sentences()), true, mayYetPass);
    }

    /** A node_features plugin adds features of its own, so then only the files' features and the removed ones count. */
    private static boolean hasFeatures(Node node, Step.Expected after, Step.Expected before, Cluster cluster) {
        return node.features().containsAll(after.features())
                && node.features().stream()
                        .allMatch(feature -> after.features().contains(feature)
                                || (PluginFeatures.inUse(cluster.config())
                                        && !before.features().contains(feature)));
    }
}
