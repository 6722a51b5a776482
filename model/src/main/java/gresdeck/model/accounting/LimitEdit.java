package gresdeck.model.accounting;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A new value for one limit.
 *
 * @param tres empty for a limit on jobs or on wall time
 * @param value in minutes where it is a time, and {@link #NONE} to clear the limit
 */
public record LimitEdit(LimitKind kind, String tres, long value) {
    public static final long NONE = -1;

    /** Slurm keeps counts of jobs and minutes in 32 bits, and gives the highest values a meaning. */
    private static final long MOST = Integer.MAX_VALUE;

    /** Reads words such as GrpTRES=gres/gpu=16,cpu=64 or MaxWall=-1, as sacctmgr takes them. */
    public static List<LimitEdit> parse(List<String> words, boolean ofQos) {
        Map<String, LimitEdit> edits = new LinkedHashMap<>();
        for (String word : words) {
            String[] parts = word.split("=", 2);
            if (parts.length < 2 || parts[1].isBlank() || Words.items(parts[1]).isEmpty()) {
                throw new BadInputException(Words.quoted(word)
                        + " is not KEY=VALUE. Write GrpTRES=gres/gpu=16 or MaxJobs=4, and -1 to clear a limit.");
            }
            LimitKind kind = kindNamed(parts[0].strip(), ofQos);
            for (String item : kind.isPerTres() ? Words.items(parts[1]) : List.of(parts[1])) {
                LimitEdit edit = of(kind, item.strip());
                if (edits.put(edit.name(), edit) != null) {
                    throw new BadInputException(edit.name() + " is given twice.");
                }
            }
        }
        if (edits.isEmpty()) {
            throw new BadInputException("Give a limit, such as GrpTRES=gres/gpu=16.");
        }
        return List.copyOf(edits.values());
    }

    private static LimitKind kindNamed(String key, boolean ofQos) {
        List<LimitKind> kinds = Stream.of(LimitKind.values())
                .filter(kind -> kind.existsOn(ofQos))
                .toList();
        List<String> known = kinds.stream().map(kind -> kind.setting).toList();
        return kinds.stream()
                .filter(kind -> kind.names(ofQos).stream().anyMatch(key::equalsIgnoreCase))
                .findFirst()
                .orElseThrow(() -> new BadInputException(Words.quoted(key) + " is not a limit that Gresdeck edits on "
                        + (ofQos ? "a QOS." : "an account or a user.") + Words.suggestion(key, known) + " There are: "
                        + String.join(", ", known) + "."));
    }

    private static LimitEdit of(LimitKind kind, String item) {
        if (!kind.isPerTres()) {
            return new LimitEdit(kind, "", amount(kind, "", item));
        }
        String[] parts = item.split("=", 2);
        if (parts.length < 2 || parts[0].isBlank()) {
            throw new BadInputException(kind.setting + " needs a TRES with each amount, such as " + kind.setting
                    + "=gres/gpu=" + (item.matches("-?\\d{1,9}") ? item : "16") + ".");
        }
        String tres = Words.lower(parts[0].strip());
        return new LimitEdit(kind, tres, amount(kind, tres, parts[1].strip()));
    }

    private static long amount(LimitKind kind, String tres, String text) {
        if (text.matches("(?i)-1|unlimited|infinite")) {
            return NONE;
        }
        boolean isMemory = tres.equals("mem");
        if (kind.measure == LimitKind.Measure.WALL) {
            return Optional.of(text.equals("0") ? 0 : Times.minutesRoundedUp(TimeText.span(text)))
                    .filter(minutes -> minutes <= MOST)
                    .orElseThrow(() -> new BadInputException(Words.quoted(text) + " is too long."));
        }
        if (isMemory && text.matches("(?i)\\d{1,9}(\\.\\d{1,3})?[MGT]")) {
            return Tres.parse("mem=" + text.toUpperCase(Locale.ROOT)).getOrDefault("mem", 0L);
        }
        if (!text.matches("\\d{1,15}") || (tres.isEmpty() && Long.parseLong(text) > MOST)) {
            throw new BadInputException(Words.quoted(text) + " cannot be the value of "
                    + (kind.setting + " " + Words.printable(tres)).strip() + ". Give a whole number"
                    + (tres.isEmpty() ? " up to " + MOST : "")
                    + (isMemory ? " or a size such as 500G" : "") + ", or -1 to clear the limit.");
        }
        return Long.parseLong(text);
    }

    /** The edit that would give this limit the value that it has among these. */
    public LimitEdit asIn(List<Limit> limits) {
        return new LimitEdit(
                kind,
                tres,
                limits.stream()
                        .filter(limit()::isSameKindAs)
                        .mapToLong(Limit::value)
                        .findFirst()
                        .orElse(NONE));
    }

    public Limit limit() {
        return new Limit(kind, tres, value);
    }

    public boolean concerns(Limit other) {
        return limit().isSameKindAs(other);
    }

    public boolean isBelow(LimitEdit other) {
        return value != NONE && (other.value == NONE || value < other.value);
    }

    public String name() {
        return limit().name();
    }

    public String valueText() {
        return value == NONE
                ? "none"
                : kind.measure == LimitKind.Measure.WALL
                        ? limit().describe(value)
                        : value + (tres.equals("mem") ? "M" : "");
    }

    /** As sacctmgr takes them. It would keep only the last of two words with one key. */
    public static List<String> words(List<LimitEdit> edits) {
        return edits.stream()
                .collect(groupingBy(
                        LimitEdit::kind,
                        LinkedHashMap::new,
                        mapping(edit -> (edit.tres.isEmpty() ? "" : edit.tres + "=") + edit.value, joining(","))))
                .entrySet()
                .stream()
                .map(group -> group.getKey().setting + "=" + group.getValue())
                .toList();
    }

    static List<Limit> applied(List<LimitEdit> edits, List<Limit> limits) {
        return Stream.concat(
                        limits.stream().filter(limit -> edits.stream().noneMatch(edit -> edit.concerns(limit))),
                        edits.stream().filter(edit -> edit.value != NONE).map(LimitEdit::limit))
                .sorted(Comparator.comparing(Limit::kind))
                .toList();
    }
}
