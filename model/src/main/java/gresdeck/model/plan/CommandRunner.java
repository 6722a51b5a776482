package gresdeck.model.plan;

import java.util.List;
import java.util.Optional;

/** Carries out steps on one cluster. */
public interface CommandRunner {
    /** Empty if the step cannot run here. */
    Optional<List<Operation>> operationsOf(Step step);

    /** Empty where steps are only simulated. */
    Optional<ReadBack.Hosts> hosts();

    /** Says what this login may change, without changing anything. Throws what a change would throw. */
    String checkRights();
}
