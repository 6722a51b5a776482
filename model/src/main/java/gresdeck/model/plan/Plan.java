package gresdeck.model.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A change, ready for review.
 *
 * @param effects what it means for jobs and capacity. These vary on a busy cluster, and do not outdate a review
 */
public record Plan(
        String title, List<Stage> stages, List<String> effects, List<Concern> warnings, List<Concern> blockers) {
    public List<Step> steps() {
        return stages.stream().flatMap(stage -> stage.steps().stream()).toList();
    }

    public boolean isBlocked() {
        return !blockers.isEmpty();
    }

    public boolean isEmpty() {
        return stages.isEmpty();
    }

    /** What its irreversible steps lose. */
    public List<String> losses() {
        return Risk.losses(steps());
    }

    /** Whether a review of this plan also covers the other: the same steps from the same values, and no new concern. */
    public boolean covers(Plan other) {
        return stages.equals(other.stages)
                && warnings.containsAll(other.warnings)
                && blockers.containsAll(other.blockers);
    }

    /** Whether it is blocked, and that remedy would remove every blocker. */
    public boolean isUnblockedBy(Remedy remedy) {
        return isBlocked()
                && blockers.stream().allMatch(blocker -> blocker.remedies().contains(remedy));
    }

    public Plan withWarning(ConcernKind kind, String message) {
        return new Plan(
                title,
                stages,
                effects,
                Stream.concat(warnings.stream(), Stream.of(new Concern(kind, message, Set.of())))
                        .toList(),
                blockers);
    }

    /** The new blocker comes first. */
    public Plan withBlocker(ConcernKind kind, String message) {
        return new Plan(
                title,
                stages,
                effects,
                warnings,
                Stream.concat(Stream.of(new Concern(kind, message, Set.of())), blockers.stream())
                        .toList());
    }
}
