package gresdeck.model.change.nodestate;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import java.util.List;

/** Returns down nodes to service. */
public record ResumeRequest(List<String> nodes) implements ChangeRequest {
    @Override
    public Plan plan(Facts facts) {
        return ServiceStatePlanner.resume(facts.cluster(), this);
    }

    @Override
    public ChangeKind kind() {
        return new NodeStateChange();
    }
}
