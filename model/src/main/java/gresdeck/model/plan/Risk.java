package gresdeck.model.plan;

import java.util.List;

/**
 * What a step can do to the cluster.
 *
 * @param reach what it does beyond its own nodes, such as "restarts slurmctld"; may be empty
 * @param activatesConfig whether it has a daemon read the config files
 * @param loss a sentence on what no undo brings back; empty if the step is reversible
 */
public record Risk(boolean changes, String reach, boolean activatesConfig, String loss) {
    public static final Risk NONE = new Risk(false, "", false, "");
    public static final Risk REVERSIBLE = new Risk(true, "", false, "");

    public static Risk activating(String reach) {
        return new Risk(true, reach, true, "");
    }

    public static Risk irreversible(String loss) {
        return new Risk(true, "", false, loss);
    }

    static List<String> losses(List<Step> steps) {
        return steps.stream()
                .map(step -> step.risk().loss())
                .filter(loss -> !loss.isEmpty())
                .distinct()
                .toList();
    }
}
