package gresdeck.connectors.slurm;

import gresdeck.model.cluster.GresText;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses scontrol's simple values. Unset or unreadable ones are returned as unknown. */
final class Values {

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
            // Parsed by hand: a formatter would dominate the parse time of a large queue.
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

    /** The GPU count in AllocTRES, valid only if CfgTRES lists GPUs. */
    static @Nullable Long trackedGpus(@Nullable String configured, @Nullable String allocated) {
        return configured == null || allocated == null || !configured.contains("gres/gpu")
                ? null
                : GresText.gpusInTres(allocated);
    }
}
