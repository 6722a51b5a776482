package gresdeck.model.place;

import org.jspecify.annotations.Nullable;

/**
 * One change of one sbatch option that lets a request start now.
 *
 * @param value null to drop the option
 * @param text such as "use --partition=batch"
 */
public record Advice(String option, @Nullable String value, String text) {}
