package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import java.util.List;

/** Puts DRAIN back in place of the FAIL that a {@link RebootNode} has set. */
public record DrainAgain(Repair repair, ServiceState found) implements RepairStep {
    ServiceState after() {
        return new ServiceState(found.down(), ServiceState.DrainFlag.DRAIN, found.reason());
    }

    @Override
    public String action() {
        return "set DRAIN in place of FAIL";
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return new SetServiceState(List.of(repair.node()), found, after()).operations(cluster);
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> Verdict.of(
                cluster.node(repair.node())
                                .filter(node -> node.state().has(NodeFlag.DRAIN))
                                .isPresent()
                        ? ""
                        : "Slurm does not show it as drained.",
                true));
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(repair.takenOver(now.cluster()), this);
    }
}
