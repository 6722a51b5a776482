package gresdeck.model.change.limit;

import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.accounting.SupposedLimit;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;

/** Sets or clears limits. With {@code override}, it may lead to a preemption, or reach jobs that cannot be seen from here. */
public record LimitRequest(LimitTarget target, List<LimitEdit> edits, boolean override) implements ChangeRequest {
    public static LimitRequest of(LimitTarget target, List<String> settings) {
        return new LimitRequest(target, LimitEdit.parse(settings, target.isQos()), false);
    }

    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder(
                "Set " + Words.some(edits.stream().map(LimitEdit::name).toList(), 3) + " of " + target.label());
        LimitPlanner planner = new LimitPlanner(plan, facts, override);
        planner.add(new SupposedLimit(target, edits));
        planner.finish();
        return plan.build();
    }

    @Override
    public Optional<ChangeRequest> with(Remedy remedy) {
        return remedy == Remedy.OVERRIDE ? Optional.of(new LimitRequest(target, edits, true)) : Optional.empty();
    }

    @Override
    public ChangeKind kind() {
        return new LimitChange();
    }
}
