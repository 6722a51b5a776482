package gresdeck.model.change.nodestate;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import java.util.List;

/** Lifts a drain. A down node stays down. */
public record UndrainRequest(List<String> nodes) implements ChangeRequest {
    @Override
    public Plan plan(Facts facts) {
        return ServiceStatePlanner.undrain(facts.cluster(), this);
    }

    @Override
    public ChangeKind kind() {
        return new NodeStateChange();
    }
}
