package gresdeck.model.cluster;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A reservation, with its other settings under the names that scontrol prints. */
public record Reservation(
        String name,
        List<String> nodes,
        @Nullable Instant start,
        @Nullable Instant end,
        Map<String, String> settings) {

    public boolean isMaintenance() {
        return hasFlag("MAINT");
    }

    public boolean hasFlag(String flag) {
        return Words.items(settings.getOrDefault("Flags", "")).contains(flag);
    }

    /** The starts of its further occurrences, without end. None unless it repeats. The days are this machine's. */
    public Stream<Instant> laterStarts() {
        if (start == null
                || Stream.of("HOURLY", "DAILY", "WEEKDAY", "WEEKEND", "WEEKLY").noneMatch(this::hasFlag)) {
            return Stream.empty();
        }
        ChronoUnit step = hasFlag("HOURLY") ? ChronoUnit.HOURS : hasFlag("WEEKLY") ? ChronoUnit.WEEKS : ChronoUnit.DAYS;

        return Stream.iterate(start.atZone(ZoneId.systemDefault()).plus(1, step), time -> time.plus(1, step))
                .filter(time -> !hasFlag(time.getDayOfWeek().compareTo(DayOfWeek.FRIDAY) > 0 ? "WEEKDAY" : "WEEKEND"))
                .map(ZonedDateTime::toInstant);
    }

    /** Whether any of its occurrences lies partly within that time. */
    public boolean overlaps(Instant from, Instant until) {
        Instant first = requireNonNullElse(start, from);
        return Stream.concat(Stream.of(first), laterStarts())
                .takeWhile(until::isAfter)
                .anyMatch(begin ->
                        end == null || begin.plus(Duration.between(first, end)).isAfter(from));
    }

    /** Such as "maintenance" or "accounts teaching". */
    public String audience() {
        return isMaintenance()
                ? "maintenance"
                : Stream.of("Users", "Accounts", "Groups")
                        .filter(key -> !settings.getOrDefault(key, "").isEmpty())
                        .map(key -> Words.lower(key) + " " + settings.get(key))
                        .collect(joining(", "));
    }

    boolean isOver(Instant now) {
        return end != null && !end.isAfter(now);
    }

    /** Empty once it has begun, or where its start could not be read. */
    public Optional<Duration> startsIn(Instant now) {
        return Optional.ofNullable(start).filter(now::isBefore).map(time -> Duration.between(now, time));
    }

    /** Such as "Maintenance reservation fw starts in 30 min, at 14:00, and ends at 16:00." */
    public String sentence(Instant now) {
        return (isMaintenance() ? "Maintenance reservation " : "Reservation ") + Words.printable(name)
                + startsIn(now)
                        .map(wait -> " starts in " + Times.span(wait) + ", at " + Times.clock(now.plus(wait), now))
                        .orElse(" is in force")
                + (end == null ? "" : ", and ends at " + Times.clock(end, now)) + ".";
    }
}
