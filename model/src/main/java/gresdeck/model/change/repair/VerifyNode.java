package gresdeck.model.change.repair;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Node;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Verdict;
import java.util.Optional;

/** Fails unless every check passes. */
public record VerifyNode(Repair repair, ReturnTests tests) implements RepairStep.Passive {
    public VerifyNode {
        tests = requireNonNullElse(tests, ReturnTests.NONE);
    }

    /** The tests load the cards, and the verdict is of no use to a node that someone else has returned. */
    @Override
    public Recheck recheck(LastCheck now) {
        boolean isInService =
                now.cluster().node(repair.node()).filter(Node::isOutOfService).isEmpty();
        return Recheck.unless(isInService ? repair.takenOver(now.cluster()) : Optional.empty(), this);
    }

    @Override
    public String action() {
        return tests.action() + (repair.returns() ? "" : "; it then stays out of service until it is resumed");
    }

    @Override
    public ReadBack readBack() {
        return new ReadBack.FromCards(repair.node(), tests, found -> Verdict.of(found.problem(), true));
    }
}
