package gresdeck.model.change.repair;

import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Verdict;
import java.time.Duration;
import java.util.List;

/** Restarts the slurmd of a node that registered invalid before its MIG instances were restored. */
public record RegisterAgain(Repair repair) implements RepairStep {
    @Override
    public String action() {
        return "restart slurmd, so that it finds the MIG instances";
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(cluster.config().restart(List.of(repair.node()), "slurmd"));
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromSlurm(
                Duration.ofSeconds(30),
                (cluster, earlier) -> Verdict.of(
                        cluster.node(repair.node())
                                        .filter(node -> !node.state().has(NodeFlag.INVALID_REG))
                                        .isPresent()
                                ? ""
                                : "Its registration is still invalid.",
                        Verdict.Status.NOT_YET));
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.unless(repair.takenOver(now.cluster()), this);
    }
}
