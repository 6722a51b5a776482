package gresdeck.model.plan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects a plan's parts as a planner finds them. */
final class PlanBuilder {
    private final String title;
    private final List<Stage> stages = new ArrayList<>();
    private final Set<String> effects = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Set<String> blockers = new LinkedHashSet<>();

    PlanBuilder(String title) {
        this.title = title;
    }

    /** A stage without steps is left out. */
    void stage(String name, List<? extends Step> steps) {
        if (!steps.isEmpty()) {
            stages.add(new Stage(name, List.copyOf(steps)));
        }
    }

    void effect(String text) {
        effects.add(text);
    }

    void warn(String text) {
        warnings.add(text);
    }

    void block(String text) {
        blockers.add(text);
    }

    Plan build() {
        return new Plan(title, List.copyOf(stages), List.copyOf(effects), List.copyOf(warnings), List.copyOf(blockers));
    }
}
