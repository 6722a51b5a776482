package gresdeck.model.text;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the times and spans that an admin types. A time without a zone is in this machine's. */
public final class TimeText {
    private static final String UNIT = "(\\d{1,6}(?:\\.\\d{1,3})?)"
            + " ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?) ?";
    private static final Pattern PART = Pattern.compile(UNIT);
    private static final Pattern RELATIVE =
            Pattern.compile("(now ?\\+ ?|\\+|in )?(?:now)?-?((?:" + UNIT + "){1,5})(?:ago)?");

    private TimeText() {}

    /** ISO 8601, "now", a span ago such as 7d, or a span ahead such as now+2h. */
    public static Instant instant(String text, Instant now) {
        String typed = text.strip();
        Matcher relative = RELATIVE.matcher(Words.lower(typed));
        if (relative.matches()) {
            return relative.group(1) == null ? now.minus(span(relative.group(2))) : now.plus(span(relative.group(2)));
        }
        try {
            Instant time = typed.equalsIgnoreCase("now")
                    ? now
                    : Instant.from(DateTimeFormatter.ISO_DATE_TIME
                            .withZone(ZoneId.systemDefault())
                            .parse(typed.length() == 10 ? typed + "T00:00" : typed.replace(' ', 'T')));
            if (Duration.between(time, now).abs().toDays() < 365_000) {
                return time;
            }
        } catch (DateTimeException e) {
            throw new BadInputException(notATime(text), e);
        }
        throw new BadInputException(notATime(text));
    }

    private static String notATime(String text) {
        return Words.quoted(text)
                + " is not a time. Write 2026-03-01, 2026-03-01T08:00, now+2h for later, or 3d for three days ago.";
    }

    /** Such as 90m or 1h30m, or as Slurm writes a time limit. It is never zero. */
    public static Duration span(String text) {
        String typed = Words.lower(text.strip());
        Optional<Duration> span = typed.matches("(?:" + UNIT + "){1,5}")
                ? Optional.of(Duration.ofSeconds(PART.matcher(typed)
                        .results()
                        .mapToLong(part -> Math.round(Double.parseDouble(part.group(1))
                                * List.of(1, 60, 3600, 86_400, 604_800)
                                        .get("smhdw".indexOf(part.group(2).charAt(0)))))
                        .sum()))
                : Times.limit(typed);
        return span.filter(length -> !length.isZero())
                .orElseThrow(() -> new BadInputException(Words.quoted(text)
                        + " is not a length of time. Write 90m, 4h, 2d, or 1-12:00:00 as in Slurm."));
    }
}
