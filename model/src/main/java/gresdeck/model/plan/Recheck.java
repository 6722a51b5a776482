package gresdeck.model.plan;

import java.util.Optional;

/**
 * The part of a step that may still run.
 *
 * @param objection why the rest may not; empty if the rest needs no change
 * @param isEarly whether the step is only left to a later part of its procedure
 */
public record Recheck(Optional<Step> step, String objection, boolean isEarly) {
    public Recheck(Optional<Step> step, String objection) {
        this(step, objection, false);
    }

    public static Recheck of(Step step) {
        return new Recheck(Optional.of(step), "");
    }

    public static Recheck unless(Optional<String> objection, Step step) {
        return objection.map(text -> new Recheck(Optional.empty(), text)).orElse(of(step));
    }
}
