package gresdeck.model.past;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** From one time until another. */
public record Period(Instant from, Instant until) {
    public Duration length() {
        return Duration.between(from, until);
    }

    public Optional<Period> within(Period outer) {
        return Optional.of(new Period(
                        Collections.max(List.of(from, outer.from)), Collections.min(List.of(until, outer.until))))
                .filter(part -> part.from.isBefore(part.until));
    }

    /** What these parts, which are in order and do not overlap, leave of it. */
    public List<Period> without(List<Period> parts) {
        List<Period> rest = new ArrayList<>();
        Instant next = from;
        for (Period part : parts) {
            new Period(next, part.from).within(this).ifPresent(rest::add);
            next = part.until;
        }
        new Period(next, until).within(this).ifPresent(rest::add);
        return rest;
    }
}
