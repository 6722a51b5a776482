package gresdeck.model.change.campaign;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Optional;

/** Changes the state or the reason of one node of a campaign. Its failure stops no other node. */
public record MoveMember(String node, ServiceState before, ServiceState after) implements Step {
    public SetServiceState move() {
        return new SetServiceState(List.of(node), before, after);
    }

    @Override
    public String summary() {
        return move().summary();
    }

    @Override
    public Optional<OnNode> onNode() {
        return Optional.of(new OnNode(node, List.of(), before.describe() + " → " + after.describe()));
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return move().operations(cluster);
    }

    @Override
    public ReadBack readBack() {
        return move().readBack();
    }

    /** Draining a node that powers up would requeue its jobs. */
    @Override
    public Recheck recheck(LastCheck now) {
        if (now.cluster()
                .node(node)
                .filter(found -> found.state().has(NodeFlag.POWERING_UP))
                .isPresent()) {
            return Recheck.unless(Optional.of("It is powering up."), this);
        }
        Recheck clearance = move().recheck(now);
        return new Recheck(clearance.step().map(step -> this), clearance.objection());
    }
}
