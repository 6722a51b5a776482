package gresdeck.model.plan;

import java.time.Duration;
import java.util.Optional;

/** What an admin asks for, before it is known which steps that takes. The journal stores it, so it is a record of plain values. */
public interface ChangeRequest {
    /** What estimates allow for a change to a node that is empty. */
    Duration USUAL_WORK = Duration.ofMinutes(5);

    ChangeKind kind();

    Plan plan(Facts facts);

    /** The same request with that way around a blocker. Empty if it does not offer it. */
    default Optional<ChangeRequest> with(Remedy remedy) {
        return Optional.empty();
    }

    /** For estimates: how long a procedure works on a node once that is empty. */
    default Duration work() {
        return USUAL_WORK;
    }
}
