package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.plan.Clearance;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Risk;
import java.util.List;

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
    public Clearance recheck(LastCheck now) {
        Clearance clearance = move().recheck(now);
        return new Clearance(clearance.step().map(step -> this), clearance.objection());
    }
}
