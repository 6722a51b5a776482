package gresdeck.model.text;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Parses Slurm's time limits, and formats times and durations in the viewer's time zone. */
public final class Times {
    private static final DateTimeFormatter TODAY = DateTimeFormatter.ofPattern("HH:mm", Locale.ENGLISH);
    private static final DateTimeFormatter THIS_YEAR = DateTimeFormatter.ofPattern("EEE d MMM HH:mm", Locale.ENGLISH);
    private static final DateTimeFormatter OTHER_YEAR = DateTimeFormatter.ofPattern("d MMM yyyy HH:mm", Locale.ENGLISH);

    private static final Pattern LIMIT = Pattern.compile(
            "(?i)unlimited|infinite|none|0||(?:(\\d{1,5})-)?(\\d{1,7})(?::(\\d{1,4}))?(?::(\\d{1,4}))?");

    private Times() {}

    /** Whether it is a time limit as Slurm spells them, such as 90, 1:30:00, 2-0 or UNLIMITED. */
    public static boolean isLimit(String text) {
        return LIMIT.matcher(text).matches();
    }

    /** Empty where the text sets no limit. */
    public static Optional<Duration> limit(String text) {
        Matcher match = LIMIT.matcher(text);
        if (!match.matches() || match.group(2) == null) {
            return Optional.empty();
        }
        long[] parts = IntStream.rangeClosed(1, 4)
                .mapToLong(group -> Long.parseLong(requireNonNullElse(match.group(group), "0")))
                .toArray();
        boolean startsWithHours = match.group(1) != null || match.group(4) != null;
        return Optional.of(
                startsWithHours
                        ? Duration.ofDays(parts[0])
                                .plusHours(parts[1])
                                .plusMinutes(parts[2])
                                .plusSeconds(parts[3])
                        : Duration.ofMinutes(parts[1]).plusSeconds(parts[2]));
    }

    public static String span(Duration span) {
        long seconds = Math.max(0, span.toSeconds());
        if (seconds < 60) {
            return seconds + " s";
        }
        if (seconds < 3600) {
            return seconds / 60 + " min";
        }
        return seconds < 48 * 3600 ? (seconds + 1800) / 3600 + " h" : (seconds + 43_200) / 86_400 + " days";
    }

    public static String ago(Instant then, Instant now) {
        return span(Duration.between(then, now)) + " ago";
    }

    /** The time of day, with the date unless that is today. */
    public static String clock(Instant time, Instant now) {
        ZonedDateTime local = time.atZone(ZoneId.systemDefault());
        LocalDate today = LocalDate.ofInstant(now, ZoneId.systemDefault());
        if (local.toLocalDate().equals(today)) {
            return TODAY.format(local);
        }
        return (Math.abs(ChronoUnit.DAYS.between(today, local.toLocalDate())) < 180 ? THIS_YEAR : OTHER_YEAR)
                .format(local);
    }

    /** As Slurm prints a time limit, such as 1-12:00:00. */
    public static String slurmLimit(Duration limit) {
        return (limit.toDays() > 0 ? limit.toDays() + "-" : "")
                + String.format(
                        Locale.ROOT,
                        "%02d:%02d:%02d",
                        limit.toHoursPart(),
                        limit.toMinutesPart(),
                        limit.toSecondsPart());
    }

    /** To the second, in a form that can be typed in again. */
    public static String full(Instant time) {
        return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                time.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneId.systemDefault()));
    }

    /** With the date, in a form that can be typed in again. */
    public static String minute(Instant time) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm", Locale.ROOT).format(time.atZone(ZoneId.systemDefault()));
    }

    /** Slurm counts limits and reservations in minutes, and rounds up. */
    public static long minutesRoundedUp(Duration length) {
        return length.plusSeconds(59).toMinutes();
    }
}
