package gresdeck.model.usage;

import java.util.Collection;
import java.util.Optional;

/**
 * What readings tell of some GPU time, in GPU-seconds.
 *
 * @param covered the time for which there are readings
 * @param used that time, weighted by the load
 */
public record Load(double covered, double used) {
    public static final Load NONE = new Load(0, 0);

    public Load plus(Load other) {
        return new Load(covered + other.covered, used + other.used);
    }

    static Load sum(Collection<Load> loads) {
        Load sum = NONE;
        for (Load load : loads) {
            sum = sum.plus(load);
        }
        return sum;
    }

    /** From 0 to 1. Empty without readings. */
    public Optional<Double> share() {
        return covered > 0 ? Optional.of(used / covered) : Optional.empty();
    }

    public Load times(double share) {
        return new Load(covered * share, used * share);
    }

    public double idleHours() {
        return (covered - used) / 3600;
    }

    /** Empty without readings. */
    public Optional<Double> usedHours() {
        return covered > 0 ? Optional.of(used / 3600) : Optional.empty();
    }
}
