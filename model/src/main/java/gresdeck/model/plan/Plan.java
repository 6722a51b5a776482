package gresdeck.model.plan;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A change, ready for review.
 *
 * @param effects what it means for capacity, and {@code jobs} for single jobs. These vary on a busy cluster, and do not outdate a review
 * @param procedure present if further parts may follow this one
 */
public record Plan(
        String title,
        List<Stage> stages,
        List<Row> rows,
        List<JobEffect> jobs,
        List<String> effects,
        List<Concern> warnings,
        List<Concern> blockers,
        Optional<Procedure> procedure) {
    /** A row of a table: one of the things that it changes, or one of its options. It does not outdate a review. */
    public record Row(List<String> headings, List<String> cells) {
        /** A change, with what it takes and what it does to jobs. */
        public Row(String change, String needs, String jobs) {
            this(List.of("Change", "Needs", "Jobs"), List.of(change, needs, jobs));
        }
    }

    public List<Step> steps() {
        return stages.stream().flatMap(stage -> stage.steps().stream()).toList();
    }

    public boolean isBlocked() {
        return !blockers.isEmpty();
    }

    public boolean isEmpty() {
        return stages.isEmpty() && procedure.isEmpty();
    }

    /** What it, or a later part, does beyond single nodes' states. */
    public List<String> reach() {
        return Stream.concat(
                        steps().stream().map(step -> step.risk().reach()).filter(reach -> !reach.isEmpty()),
                        procedure.stream().flatMap(next -> next.reach().stream()))
                .distinct()
                .toList();
    }

    /** What its irreversible steps lose. */
    public List<String> losses() {
        return Risk.losses(steps());
    }

    /** Whether a review of this plan also covers the other: the same steps from the same values, and no new concern. */
    public boolean covers(Plan other) {
        return stages.equals(other.stages)
                && procedure.equals(other.procedure)
                && other.warnings.stream().allMatch(warning -> warning.isAmong(warnings))
                && blockers.containsAll(other.blockers);
    }

    /** Whether it is blocked, and that remedy would remove every blocker. */
    public boolean isUnblockedBy(Remedy remedy) {
        return isBlocked()
                && blockers.stream().allMatch(blocker -> blocker.remedies().contains(remedy));
    }

    public Plan withWarning(ConcernKind kind, String message) {
        PlanBuilder plan = new PlanBuilder(this);
        plan.warn(kind, message);
        return plan.build();
    }

    /** The new blocker comes first. */
    public Plan withBlocker(ConcernKind kind, String message) {
        PlanBuilder plan = new PlanBuilder(this);
        plan.blockFirst(kind, message);
        return plan.build();
    }
}
