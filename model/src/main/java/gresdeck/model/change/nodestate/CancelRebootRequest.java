package gresdeck.model.change.nodestate;

import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import java.util.ArrayList;
import java.util.List;

/** Cancels reboots that Slurm has not begun. */
public record CancelRebootRequest(List<String> nodes) implements ChangeRequest {
    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder("Cancel the reboot of " + Hostlist.fold(nodes));
        add(plan, facts.cluster().require(nodes));
        return plan.build();
    }

    static void add(PlanBuilder plan, List<Node> nodes) {
        NodesByText leftOut = new NodesByText();
        NodesByText results = new NodesByText();
        List<CancelReboot> steps = new ArrayList<>();
        for (Node node : nodes) {
            if (node.state().isRebootPending()) {
                steps.add(new CancelReboot(node.name(), ServiceState.of(node)));
                results.add(
                        node.name(),
                        node.isOutOfService()
                                ? "stays " + ServiceState.of(node).describe() + ". Undrain it to let jobs on."
                                : "goes on taking jobs.");
            } else {
                leftOut.add(
                        node.name(),
                        node.state().isRebooting()
                                ? "the reboot has begun, and cannot be cancelled."
                                : "no reboot is pending.");
            }
        }
        plan.blockOrWarnAll(steps.isEmpty(), ConcernKind.NODE_STATE, leftOut.sentences());
        results.sentences().forEach(plan::effect);
        plan.effect("Running jobs are not touched.");
        plan.stage("Cancel", steps);
    }

    @Override
    public ChangeKind kind() {
        return new NodeStateChange();
    }
}
