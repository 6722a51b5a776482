package gresdeck.model.kernel;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the times of dmesg, journalctl and syslog.
 *
 * @param zone for times that name none
 * @param now a date without a year is the last such date up to a day after this
 * @param boot for times that count from the boot; null if it is not known
 */
public record LogTimes(ZoneId zone, Instant now, @Nullable Instant boot) {
    private static final Pattern ISO = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)[T ](\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?)(Z| UTC|[+-]\\d\\d:?\\d\\d)?");
    private static final Pattern NAMED_MONTH =
            Pattern.compile("([A-Z][a-z]{2}) +(\\d\\d?) (\\d\\d:\\d\\d:\\d\\d)(?: (\\d{4})])?");
    private static final Pattern UNIX = Pattern.compile("^(\\d{10}\\.\\d{1,9}) ");
    private static final Pattern UPTIME = Pattern.compile("\\[ *(\\d{1,9}\\.\\d{1,9})[] ]|^\\d+,\\d+,(\\d{1,15}),");
    private static final DateTimeFormatter DAY = DateTimeFormatter.ofPattern("MMM d", Locale.ENGLISH);

    /** The prefix is what stands before the message. */
    Optional<Instant> instant(String prefix) {
        try {
            return first(ISO, prefix)
                    .map(this::fromIso)
                    .or(() -> first(NAMED_MONTH, prefix).map(this::fromNamedMonth))
                    .or(() -> first(UNIX, prefix).map(match -> Instant.EPOCH.plus(seconds(match.group(1)))))
                    .or(() -> Optional.ofNullable(boot)
                            .flatMap(start -> uptime(prefix).map(start::plus)));
        } catch (DateTimeException noSuchDate) {
            return Optional.empty();
        }
    }

    static Optional<Duration> uptime(String prefix) {
        return first(UPTIME, prefix)
                .map(match -> match.group(1) != null
                        ? seconds(match.group(1))
                        : Duration.ofNanos(Long.parseLong(match.group(2)) * 1000));
    }

    private Instant fromIso(MatchResult match) {
        ZoneId named =
                match.group(3) == null ? zone : ZoneOffset.of(match.group(3).replace(" UTC", "Z"));
        return LocalDateTime.parse(match.group(1) + "T" + match.group(2).replace(',', '.'))
                .atZone(named)
                .toInstant();
    }

    private Instant fromNamedMonth(MatchResult match) {
        MonthDay day = MonthDay.parse(match.group(1) + " " + match.group(2), DAY);
        LocalDate tomorrow = LocalDate.ofInstant(now, zone).plusDays(1);
        int year = match.group(4) != null
                ? Integer.parseInt(match.group(4))
                : tomorrow.getYear() - (day.isAfter(MonthDay.from(tomorrow)) ? 1 : 0);
        return day.atYear(year)
                .atTime(LocalTime.parse(match.group(3)))
                .atZone(zone)
                .toInstant();
    }

    private static Duration seconds(String decimal) {
        return Duration.parse("PT" + decimal + "S");
    }

    private static Optional<MatchResult> first(Pattern pattern, String text) {
        return pattern.matcher(text).results().findFirst();
    }
}
