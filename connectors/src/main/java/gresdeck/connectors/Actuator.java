package gresdeck.connectors;

import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Optional;

/** Carries out a plan's steps. */
public interface Actuator {
    /** Exactly what {@link #perform} will run, as one would type it. */
    List<String> commands(Step step);

    /** Does the waiting that a step needs, so that nothing comes between the last check and the step. */
    default void prepare(Step step) {}

    /** Returning is no proof that it worked: the caller reads back. A check that could not be made in full says so. */
    Optional<String> perform(Step step);

    /** Asks the hosts whether a step took effect. Empty for a step that leaves nothing to see there. */
    Optional<ReadBack.Verdict> readBack(Step step);

    /** Says what this login may change, without changing anything. Throws what a change would throw. */
    String checkRights();
}
