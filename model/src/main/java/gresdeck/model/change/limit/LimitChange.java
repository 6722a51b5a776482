package gresdeck.model.change.limit;

import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.SupposedLimit;
import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Edits of the limits of a QOS or an association. */
public record LimitChange() implements ChangeKind {
    @Override
    public String id() {
        return "limit";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of("set-limits", LimitRequest.class, "set-limit", SetLimits.class);
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        LimitPlanner planner = new LimitPlanner(plan, facts, replay.busy() == BusyGpus.OVERRIDE);
        List<String> leftAlone = new ArrayList<>();
        for (SetLimits step : replay.steps(SetLimits.class)) {
            List<Limit> now = planner.ownLimits(step.target());
            List<LimitEdit> goals = new ArrayList<>();
            for (LimitEdit goal : replay.isUndo() ? step.before() : step.after()) {
                LimitEdit found = goal.asIn(now);
                if (step.before().contains(found) || step.after().contains(found)) {
                    goals.add(goal);
                } else {
                    leftAlone.add(found.name() + " of " + step.target().label() + " has been changed to "
                            + found.valueText() + " since, and is left alone.");
                }
            }
            planner.add(new SupposedLimit(step.target(), goals));
        }
        planner.finish();
        plan.blockOrWarnAll(plan.build().isEmpty() && !replay.givesUp(), ConcernKind.OTHERS_CHANGE, leftAlone);
    }
}
