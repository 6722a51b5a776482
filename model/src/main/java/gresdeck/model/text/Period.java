package gresdeck.model.text;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** From one time until another. */
public record Period(Instant from, Instant until) {
    /** A calendar week such as 2026-W52, a month such as 2026-12, or this-week, last-week, this-month or last-month. Weeks begin on Monday. */
    public static Period named(String name, Instant now) {
        LocalDate today = LocalDate.ofInstant(now, ZoneId.systemDefault());
        String text = Words.lower(name.strip()).replace(' ', '-');
        int back = text.startsWith("last") ? 1 : 0;
        try {
            if (text.matches("(this|last)-week|\\d{4}-w\\d\\d")) {
                LocalDate monday = text.endsWith("week")
                        ? today.with(DayOfWeek.MONDAY).minusWeeks(back)
                        : LocalDate.parse(text.replace('w', 'W') + "-1", DateTimeFormatter.ISO_WEEK_DATE);
                return ofDays(monday, monday.plusWeeks(1));
            }
            YearMonth month =
                    text.matches("(this|last)-month") ? YearMonth.from(today).minusMonths(back) : YearMonth.parse(text);
            return ofDays(month.atDay(1), month.plusMonths(1).atDay(1));
        } catch (DateTimeException e) {
            throw new BadInputException(
                    Words.quoted(name) + " is no week or month. Write last-week, this-month, 2026-W52 or 2026-12.", e);
        }
    }

    private static Period ofDays(LocalDate first, LocalDate next) {
        return new Period(
                first.atStartOfDay(ZoneId.systemDefault()).toInstant(),
                next.atStartOfDay(ZoneId.systemDefault()).toInstant());
    }

    /** Such as "Mon 21 Dec 2026 00:00 to Mon 28 Dec 2026 00:00", in this machine's time zone. */
    public String describe() {
        DateTimeFormatter format = DateTimeFormatter.ofPattern("EEE d MMM yyyy HH:mm", Locale.ENGLISH)
                .withZone(ZoneId.systemDefault());
        return format.format(from) + " to " + format.format(until);
    }

    /** For two local times, each read as the earlier of its meanings. In the hour that the clocks repeat, either may be the later one. */
    public Period acrossClockChange(ZoneId zone, Optional<Duration> known) {
        UnaryOperator<Instant> later =
                time -> time.atZone(zone).withLaterOffsetAtOverlap().toInstant();
        List<Period> readings =
                List.of(this, new Period(from, later.apply(until)), new Period(later.apply(from), until));
        return readings.stream()
                .filter(one -> known.equals(Optional.of(one.length())))
                .findFirst()
                .orElse(until.isBefore(from) ? readings.get(1) : this);
    }

    public Duration length() {
        return Duration.between(from, until);
    }

    public double hours() {
        return length().toSeconds() / 3600.0;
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

    /** At most so many times within it, which are round in this machine's time zone. */
    public List<Instant> ticks(double most) {
        long step = Stream.of(1L, 5L, 15L, 30L, 60L, 120L, 180L, 360L, 720L)
                .filter(minutes -> 60 * hours() / minutes <= most)
                .findFirst()
                .orElse(1440 * (long) Math.ceil(hours() / 24 / Math.max(1, most)));
        return steps(Duration.ofMinutes(Math.max(1, step)))
                .map(Period::from)
                .filter(from::isBefore)
                .toList();
    }

    /** Some dozens of parts, which begin on the hour or at midnight in this machine's time zone. */
    public List<Period> bars() {
        long hours = length().toHours();
        int step = hours <= 48 ? 1 : hours <= 240 ? 6 : 24 * (int) (1 + hours / 24 / 62);
        return steps(Duration.ofHours(step))
                .flatMap(bar -> bar.within(this).stream())
                .toList();
    }

    /** By the local clock, from the midnight before its start until its end. */
    private Stream<Period> steps(Duration step) {
        ZoneId zone = ZoneId.systemDefault();
        return Stream.iterate(LocalDate.ofInstant(from, zone).atStartOfDay(), time -> time.plus(step))
                .map(time -> new Period(
                        time.atZone(zone).toInstant(),
                        time.plus(step).atZone(zone).toInstant()))
                .takeWhile(part -> part.from.isBefore(until));
    }
}
