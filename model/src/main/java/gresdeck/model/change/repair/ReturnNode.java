package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import java.util.List;
import java.util.Optional;

/** Returns a verified node to service, unless someone has changed its state since it was found so. */
public record ReturnNode(Repair repair, ServiceState found) implements RepairStep {
    public SetServiceState move() {
        return new SetServiceState(List.of(repair.node()), found, ServiceState.IN_SERVICE);
    }

    @Override
    public String action() {
        return "return to service";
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

    @Override
    public Recheck recheck(LastCheck now) {
        // Slurm itself ends the DOWN of a drained node whose slurmd is back, and words its reason anew.
        ReturnNode present = Optional.ofNullable(
                        now.nodes(List.of(repair.node())).get(repair.node()))
                .map(ServiceState::of)
                .filter(state -> !state.down()
                        && state.flag() == found.flag()
                        && Repair.withoutSlurmsWords(state.reason()).equals(Repair.withoutSlurmsWords(found.reason())))
                .map(state -> new ReturnNode(repair, state))
                .orElse(this);
        Recheck clearance = present.move().recheck(now);
        return new Recheck(clearance.step().map(step -> present), clearance.objection());
    }
}
