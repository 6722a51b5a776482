package gresdeck.model.text;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helpers for message text: counts, lists, and safe display of text from users. */
public final class Words {
    private static final int QUOTE_LIMIT = 80;

    private Words() {}

    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** A short, printable excerpt for an error message. */
    public static String quoted(String text) {
        return "'" + printable(shortened(text, QUOTE_LIMIT)) + "'";
    }

    public static String shortened(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 1) + "…";
    }

    /** The first few items and how many more there are. */
    public static String some(Collection<String> items, int max) {
        String shown = items.stream().limit(max).collect(joining(", "));
        return items.size() <= max ? shown : shown + " and " + (items.size() - max) + " more";
    }

    /** One line with control and bidi characters escaped, so that it cannot control a terminal or fake a row. */
    public static String printable(String text) {
        StringBuilder safe = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '\n') {
                safe.append("\\n");
            } else if (c == '\t') {
                safe.append(' ');
            } else if (ExactText.isRawByte(text, i)) {
                safe.append(String.format("\\x%02x", c & 0xff));
            } else if (isControl(c)) {
                safe.append(String.format("\\u%04x", (int) c));
            } else {
                safe.append(c);
            }
        }
        return safe.toString();
    }

    /** Like {@link #printable} for text whose lines and tabs matter, such as a diff. */
    public static String printableLines(String text) {
        return text.lines()
                .map(line ->
                        Stream.of(line.split("\t", -1)).map(Words::printable).collect(joining("\t")))
                .collect(joining("\n"));
    }

    public static boolean isControl(int c) {
        return Character.isISOControl(c) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    }

    public static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (!NaturalOrder.isDigit(text.charAt(i))) {
                return false;
            }
        }
        return !text.isEmpty();
    }

    /** The parts of a comma-separated list, without empty ones. */
    public static List<String> items(String list) {
        return nonEmpty(list.split(","));
    }

    /** The comma-separated list with the item at its end, unless it has it already. */
    public static String withItem(String list, String item) {
        return items(list + "," + item).stream().distinct().collect(joining(","));
    }

    public static List<String> nonEmpty(String... texts) {
        return Stream.of(texts).filter(text -> !text.isEmpty()).toList();
    }

    public static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    public static String memory(long mebibytes) {
        if (mebibytes < 1024) {
            return mebibytes + " MiB";
        }
        double gibibytes = mebibytes / 1024.0;
        return String.format(Locale.ROOT, gibibytes < 10 && mebibytes % 1024 != 0 ? "%.1f GiB" : "%.0f GiB", gibibytes);
    }

    /** " Did you mean x?" for the candidate nearest to a mistyped word, or nothing if none is near. */
    public static String suggestion(String word, Collection<String> candidates) {
        return nearest(word, candidates)
                .filter(near -> distance(lower(word), lower(near)) <= Math.max(2, word.length() / 3))
                .map(near -> " Did you mean " + printable(near) + "?")
                .orElse("");
    }

    public static Optional<String> nearest(String word, Collection<String> candidates) {
        String typed = lower(shortened(word, QUOTE_LIMIT));
        return candidates.stream().min(Comparator.comparingInt(candidate -> distance(typed, lower(candidate))));
    }

    private static int distance(String a, String b) {
        return LevenshteinDistance.getDefaultInstance().apply(a, b);
    }
}
