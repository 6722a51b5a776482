package gresdeck.model.usage;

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
