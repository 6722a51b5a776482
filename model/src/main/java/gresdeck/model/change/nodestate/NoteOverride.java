package gresdeck.model.change.nodestate;

import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import java.util.List;

/** Puts into the journal that a node was returned to service against a known fault. It runs nothing. */
public record NoteOverride(String node, String faults) implements Step.Check {
    @Override
    public String summary() {
        return "Note the override: " + node + " returns although " + faults;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }
}
