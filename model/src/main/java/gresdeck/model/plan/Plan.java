package gresdeck.model.plan;

import java.util.List;
import java.util.stream.Stream;

/**
 * A change, ready for review.
 *
 * @param effects what it means for jobs and capacity. These move on a busy cluster and do not outdate the plan
 * @param blockers why it may not run, each with the way through
 */
public record Plan(
        String title, List<Stage> stages, List<String> effects, List<String> warnings, List<String> blockers) {
    public List<Step> steps() {
        return stages.stream().flatMap(stage -> stage.steps().stream()).toList();
    }

    public boolean isBlocked() {
        return !blockers.isEmpty();
    }

    public boolean isEmpty() {
        return stages.isEmpty();
    }

    /** Whether a review of this plan also covers the other: same steps from the same values, and no new risk. */
    public boolean covers(Plan other) {
        return stages.equals(other.stages)
                && warnings.containsAll(other.warnings)
                && blockers.containsAll(other.blockers);
    }

    /** Whether it is blocked only by GPU jobs, which draining and waiting would get round. */
    public boolean canWait() {
        return isBlocked() && blockers.stream().allMatch(blocker -> blocker.endsWith(RolloutPlanner.WAY_THROUGH));
    }

    /** Whether it is blocked only by GPUs being in use, which the admin may override. */
    public boolean canOverride() {
        return isBlocked()
                && blockers.stream()
                        .allMatch(blocker ->
                                blocker.endsWith(GpuPlanner.WAY_THROUGH) || blocker.endsWith(Recovery.WAY_THROUGH));
    }

    /** Whether it is blocked only by GPUs that are in use, which the admin may leave out. */
    public boolean canSkipBusy() {
        return isBlocked() && blockers.stream().allMatch(blocker -> blocker.endsWith(GpuPlanner.WAY_THROUGH));
    }

    public Plan warnedOf(String warning) {
        return new Plan(
                title,
                stages,
                effects,
                Stream.concat(warnings.stream(), Stream.of(warning)).toList(),
                blockers);
    }

    public Plan blockedBy(String blocker) {
        return new Plan(
                title,
                stages,
                effects,
                warnings,
                Stream.concat(Stream.of(blocker), blockers.stream()).toList());
    }
}
