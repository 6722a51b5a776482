package gresdeck.connectors.slurm;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.GresText;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the plain values in scontrol's text. Whatever is unset or unreadable comes back as unknown. */
final class Values {
    private static final Pattern DURATION = Pattern.compile("(?:(\\d{1,6})-)?(\\d{1,6}):(\\d\\d):(\\d\\d)");

    private Values() {}

    static long number(@Nullable String text) {
        return text != null && text.length() < 18 && Words.isDigits(text) ? Long.parseLong(text) : 0;
    }

    static List<String> list(@Nullable String text) {
        return text == null || text.isEmpty()
                ? List.of()
                : Stream.of(text.split(",")).map(String::intern).toList();
    }

    static @Nullable Instant time(@Nullable String text, ZoneId zone) {
        if (text == null || text.length() != 19 || text.charAt(10) != 'T') {
            return null;
        }
        try {
            // By hand, since a formatter would take most of the time that a large queue needs.
            return LocalDateTime.of(
                            part(text, 0, 4),
                            part(text, 5, 7),
                            part(text, 8, 10),
                            part(text, 11, 13),
                            part(text, 14, 16),
                            part(text, 17, 19))
                    .atZone(zone)
                    .toInstant();
        } catch (NumberFormatException | DateTimeException e) {
            return null;
        }
    }

    private static int part(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }

    static @Nullable Duration duration(@Nullable String text) {
        Matcher match = DURATION.matcher(requireNonNullElse(text, ""));
        if (!match.matches()) {
            return null;
        }
        return Duration.ofDays(number(match.group(1)))
                .plusHours(number(match.group(2)))
                .plusMinutes(number(match.group(3)))
                .plusSeconds(number(match.group(4)));
    }

    /** The GPUs in AllocTRES, which means something only where CfgTRES shows that they are tracked. */
    static @Nullable Long trackedGpus(@Nullable String configured, @Nullable String allocated) {
        return configured == null || allocated == null || !configured.contains("gres/gpu")
                ? null
                : GresText.gpusInTres(allocated);
    }
}
