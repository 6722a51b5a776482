package gresdeck.model.usage;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One metric of one GPU from Prometheus. Each value stands for the step that ends at its time.
 *
 * @param job from dcgm-exporter's job mapping; empty without it
 * @param values NaN where there is none
 */
public record Series(
        String node, String uuid, String gpu, String job, Instant first, long stepSeconds, List<Float> values) {
    public Instant timeOf(int point) {
        return first.plusSeconds(point * stepSeconds);
    }

    /** dcgm-exporter can pass on a huge number that stands for "no value". */
    public Series withoutImpossibleLoads() {
        return new Series(
                node,
                uuid,
                gpu,
                job,
                first,
                stepSeconds,
                values.stream()
                        .map(value -> value >= 0 && value <= 100 ? value : Float.NaN)
                        .toList());
    }

    /** The points whose step overlaps the period. */
    IntStream pointsWithin(Instant from, Instant until) {
        return IntStream.range((int) Math.max(0, Duration.between(first, from).toSeconds() / stepSeconds), (int)
                Math.min(values.size(), Duration.between(first, until).toSeconds() / stepSeconds + 2));
    }
}
