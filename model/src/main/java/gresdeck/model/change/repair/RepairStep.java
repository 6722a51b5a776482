package gresdeck.model.change.repair;

import gresdeck.model.change.nodestate.SetServiceState;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Optional;

/** A step on one node that is being repaired. Its failure stops no other node. */
public interface RepairStep extends Step {
    /** As it is when the step begins. */
    Repair repair();

    String action();

    /** Where an admin's next try starts, if this step fails. */
    default Repair afterFailure() {
        return repair();
    }

    /** A job may start just before the drain of the same part. The repair then waits for it. */
    default Recheck onlyIfEmpty(LastCheck now) {
        Optional<String> objection = repair().whyNotNow(now.cluster());
        boolean isEarly = repair().takenOver(now.cluster()).isEmpty()
                && Step.only(SetServiceState.class, now.done()).stream()
                        .anyMatch(drain -> drain.nodes().contains(repair().node()));
        return objection
                .map(text -> new Recheck(Optional.empty(), text, isEarly))
                .orElse(Recheck.of(this));
    }

    @Override
    default String summary() {
        return repair().node() + ": " + action();
    }

    @Override
    default Optional<OnNode> onNode() {
        return Optional.of(new OnNode(repair().node(), List.of(), action()));
    }

    /** One that changes nothing. */
    interface Passive extends RepairStep {
        @Override
        default Risk risk() {
            return Risk.NONE;
        }

        @Override
        default Recheck recheck(LastCheck now) {
            return Recheck.of(this);
        }

        @Override
        default List<Operation> operations(Operations cluster) {
            return List.of();
        }
    }
}
