package gresdeck.model.plan;

import java.util.Optional;

/**
 * The part of a step that may still run.
 *
 * @param objection why the rest may not; empty if the rest needs no change
 */
public record Clearance(Optional<Step> step, String objection) {
    public static Clearance of(Step step) {
        return new Clearance(Optional.of(step), "");
    }

    public static Clearance unless(Optional<String> objection, Step step) {
        return objection.map(text -> new Clearance(Optional.empty(), text)).orElse(of(step));
    }
}
