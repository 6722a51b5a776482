package gresdeck.model.plan;

import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/** Collects a plan's parts as a planner finds them. */
public final class PlanBuilder {
    private final String title;
    private final List<Stage> stages = new ArrayList<>();
    private final List<Plan.Row> rows = new ArrayList<>();
    private final Map<Long, JobEffect> jobs = new LinkedHashMap<>();
    private final Set<String> effects = new LinkedHashSet<>();
    private final Set<Concern> warnings = new LinkedHashSet<>();
    private final Set<Concern> blockers = new LinkedHashSet<>();

    private Optional<Procedure> procedure = Optional.empty();

    public PlanBuilder(String title) {
        this.title = title;
    }

    public PlanBuilder(Plan start) {
        this(start.title());
        include(start);
        procedure = start.procedure();
    }

    /** Adds another plan's stages, effects and concerns. */
    public void include(Plan other) {
        stages.addAll(other.stages());
        rows.addAll(other.rows());
        other.jobs().forEach(this::job);
        effects.addAll(other.effects());
        warnings.addAll(other.warnings());
        blockers.addAll(other.blockers());
    }

    /** A stage without steps is left out. */
    public void stage(String name, List<? extends Step> steps) {
        if (!steps.isEmpty()) {
            stages.add(new Stage(name, List.copyOf(steps)));
        }
    }

    /** Makes the plan one part of a procedure, which is in this state once the steps have run. */
    public void then(Procedure next) {
        procedure = Optional.of(next);
    }

    /** For the cause that explains the others. */
    public void blockFirst(ConcernKind kind, String message) {
        List<Concern> later = List.copyOf(blockers);
        blockers.clear();
        block(kind, message);
        blockers.addAll(later);
    }

    public void row(Plan.Row row) {
        rows.add(row);
    }

    /** Of two effects on one job, the worse one is kept. */
    public void job(JobEffect effect) {
        jobs.merge(effect.job().id(), effect, BinaryOperator.minBy(Comparator.comparing(JobEffect::kind)));
    }

    public void effect(String text) {
        effects.add(text);
    }

    public void warn(ConcernKind kind, String message) {
        warnings.add(new Concern(kind, message, Set.of()));
    }

    public void warn(Concern warning) {
        warnings.add(warning);
    }

    /** The same fact on each of the nodes. */
    public void warnOn(ConcernKind kind, List<String> nodes, String fact) {
        warn(new Concern(kind, (nodes.isEmpty() ? "" : Hostlist.fold(nodes) + ": ") + fact, Set.of(), fact, nodes));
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
        return new Plan(
                title,
                List.copyOf(stages),
                List.copyOf(rows),
                jobs.values().stream()
                        .sorted(Comparator.comparing(JobEffect::kind))
                        .toList(),
                List.copyOf(effects),
                List.copyOf(warnings),
                List.copyOf(blockers),
                procedure);
    }
}
