package gresdeck.model.change.repair;

import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Verdict;

/** A node whose repair has failed while others go on. It stays in the plan, so that it is reported and can be tried again. */
public record StoppedRepair(Repair repair, String cause, boolean takenOver) implements RepairStep.Passive {
    @Override
    public String action() {
        return takenOver ? "left alone" : "stays out of service";
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> Verdict.of(cause, true));
    }
}
