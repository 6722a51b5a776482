package gresdeck.model.change.nodestate;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import java.util.List;

/** Sets nodes down. It is blocked while that would end a job. */
public record DownRequest(List<String> nodes, String reason) implements ChangeRequest {
    public DownRequest {
        reason = DrainRequest.checked(reason, "Setting a node down");
    }

    @Override
    public Plan plan(Facts facts) {
        return ServiceStatePlanner.down(
                facts,
                new DownRequest(
                        nodes,
                        facts.signature()
                                .map(admin -> reason + " (" + admin + ")")
                                .orElse(reason)));
    }

    @Override
    public ChangeKind kind() {
        return new NodeStateChange();
    }
}
