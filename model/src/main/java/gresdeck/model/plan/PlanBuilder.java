package gresdeck.model.plan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Collects a plan's parts as a planner finds them. */
public final class PlanBuilder {
    private final String title;
    private final List<Stage> stages = new ArrayList<>();
    private final Set<String> effects = new LinkedHashSet<>();
    private final Set<Concern> warnings = new LinkedHashSet<>();
    private final Set<Concern> blockers = new LinkedHashSet<>();

    public PlanBuilder(String title) {
        this.title = title;
    }

    public PlanBuilder(Plan start) {
        this(start.title());
        stages.addAll(start.stages());
        effects.addAll(start.effects());
        warnings.addAll(start.warnings());
        blockers.addAll(start.blockers());
    }

    /** A stage without steps is left out. */
    public void stage(String name, List<? extends Step> steps) {
        if (!steps.isEmpty()) {
            stages.add(new Stage(name, List.copyOf(steps)));
        }
    }

    public void effect(String text) {
        effects.add(text);
    }

    public void warn(ConcernKind kind, String message) {
        warnings.add(new Concern(kind, message, Set.of()));
    }

    public void block(ConcernKind kind, String message, Remedy... remedies) {
        blockers.add(new Concern(kind, message, Set.of(remedies)));
    }

    public void warnAll(ConcernKind kind, List<String> messages) {
        messages.forEach(message -> warn(kind, message));
    }

    public void blockAll(ConcernKind kind, List<String> messages) {
        messages.forEach(message -> block(kind, message));
    }

    public void blockOrWarnAll(boolean blocks, ConcernKind kind, List<String> messages) {
        messages.forEach(message -> (blocks ? blockers : warnings).add(new Concern(kind, message, Set.of())));
    }

    public Plan build() {
        return new Plan(title, List.copyOf(stages), List.copyOf(effects), List.copyOf(warnings), List.copyOf(blockers));
    }
}
