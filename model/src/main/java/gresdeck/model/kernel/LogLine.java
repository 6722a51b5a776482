package gresdeck.model.kernel;

import static java.util.Objects.requireNonNullElse;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of a driver or of Gresdeck in the kernel log, split into its parts.
 *
 * @param prefix what stands before the message, with the time
 * @param isCertain whether the prefix is of a known form, which no user can forge. Only such a line may end a fault
 */
record LogLine(String text, String host, String prefix, String message, boolean isCertain) {
    static final String BOOT = "Linux version ";

    private static final int MAX_LENGTH = 1000;
    private static final String MESSAGE =
            "(?<message>(?:NVRM|gresdeck|nvidia-nvswitch\\d+): .*|(?:amdgpu[ :]|\\[drm:\\w+ \\[amdgpu]]).*|" + BOOT
                    + ".*)";
    private static final String CLUSH =
            "\\s*(?:(?!kern(?:el)?:|NVRM:|amdgpu:)(?<node>[\\w.-]+): +|[\\w./-]*/[\\w.-]+:)?";
    private static final String DMESG_LEVEL = "(?:\\w+ *:\\w+ *: |<\\d+>|\\d+,\\d+,\\d+,[^;]{1,40};)?";
    private static final String TIME =
            "\\[[^]]{1,40}]|(?:\\w{3} )?\\d{4}-\\d\\d-\\d\\d[T ][\\d:.,+Z-]+(?: [A-Z]{3,5}(?= \\S+ kernel:))?|\\w{3} +\\d\\d? [\\d:.]{8,18}|\\d{10}\\.\\d+";
    private static final Pattern KNOWN = Pattern.compile(
            CLUSH + "(?<prefix>" + DMESG_LEVEL + "(?:(?:" + TIME
                    + ") *(?:(?<host>(?!amdgpu )\\w[\\w.-]*) )?)?(?:kernel: *)?(?:\\[[ \\w.]{1,20}] *){0,2})" + MESSAGE,
            Pattern.DOTALL);

    /** Any start that ends in the tag "kernel", a time in brackets, the journal's field name or grep's line number. */
    private static final Pattern OTHER = Pattern.compile(
            CLUSH
                    + "(?<prefix>[^\"]*?(?:(?:(?<host>[a-zA-Z][\\w.-]*) )?kernel(?:\\[\\d+])?(?::|(?: -)+)(?: *\\[[ \\d.]+])?|(?<!\\w)\\[[^]]*\\d[^]]*]:?|\\bMESSAGE=)|\\d+:)\\s*"
                    + MESSAGE,
            Pattern.DOTALL);

    static Optional<LogLine> parse(String whole) {
        String text = whole.contains("\"MESSAGE\"") ? fromJournalJson(whole) : whole;
        String start = text.substring(0, Math.min(text.length(), MAX_LENGTH));
        return match(KNOWN, start, true).or(() -> match(OTHER, start, false));
    }

    private static Optional<LogLine> match(Pattern form, String text, boolean isCertain) {
        Matcher line = form.matcher(text);
        return line.matches()
                ? Optional.of(new LogLine(
                        text.strip(),
                        requireNonNullElse(line.group("node"), requireNonNullElse(line.group("host"), "")),
                        line.group("prefix"),
                        line.group("message"),
                        isCertain))
                : Optional.empty();
    }

    /** As {@code journalctl -o short-unix} would print it. */
    private static String fromJournalJson(String json) {
        String micros = field(json, "__REALTIME_TIMESTAMP");
        String time = micros.length() == 16
                ? micros.substring(0, 10) + "." + micros.substring(10) + " " + field(json, "_HOSTNAME") + " "
                : "";
        String message = field(json, "MESSAGE");
        return !message.isEmpty() && field(json, "_TRANSPORT").matches("|kernel") ? time + "kernel: " + message : json;
    }

    private static String field(String json, String name) {
        Matcher field =
                Pattern.compile("(?<!\\\\)\"" + name + "\"\\s*:\\s*\"([^\"]*+)").matcher(json);
        return field.find() ? field.group(1) : "";
    }
}
