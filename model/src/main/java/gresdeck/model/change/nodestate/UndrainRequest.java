package gresdeck.model.change.nodestate;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.Remedy;
import java.util.List;
import java.util.Optional;

/** Lifts a drain. A down node stays down. */
public record UndrainRequest(List<String> nodes, boolean override) implements ChangeRequest {
    public UndrainRequest(List<String> nodes) {
        this(nodes, false);
    }

    @Override
    public Optional<ChangeRequest> with(Remedy remedy) {
        return remedy == Remedy.OVERRIDE ? Optional.of(new UndrainRequest(nodes, true)) : Optional.empty();
    }

    @Override
    public Plan plan(Facts facts) {
        return ReturnCheck.of(ServiceStatePlanner.undrain(facts, this), facts, override);
    }

    @Override
    public ChangeKind kind() {
        return new NodeStateChange();
    }
}
