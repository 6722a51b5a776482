package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.NodesByText;
import java.util.Optional;

/** Decides from a fresh reading whether a step did what it should. An exit code does not decide that. */
public final class ReadBack {
    /**
     * What was found.
     *
     * @param problem empty if the step took effect
     * @param untouched whether everything is still as it was before the step
     */
    public record Verdict(String problem, boolean untouched) {}

    private ReadBack() {}

    public static Verdict check(Step step, Cluster cluster) {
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
        } else if (step instanceof Step.RequireEmpty empty) {
            for (String name : empty.nodes()) {
                Occupancy occupancy =
                        Occupancy.of(cluster, cluster.node(name).stream().toList());
                if (!occupancy.isEmpty()) {
                    problems.add(name, "not empty; it has " + occupancy.names() + ".");
                }
            }
        }
        return new Verdict(String.join(" ", problems.sentences()), untouched);
    }
}
