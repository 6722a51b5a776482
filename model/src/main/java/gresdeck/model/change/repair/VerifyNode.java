package gresdeck.model.change.repair;

import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Verdict;

/** Fails unless every check passes. */
public record VerifyNode(Repair repair) implements RepairStep.Passive {
    @Override
    public String action() {
        return repair.returns() ? "verify" : "verify; it then stays out of service until it is resumed";
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromCards(repair.node(), found -> Verdict.of(found.problem(), true));
    }
}
