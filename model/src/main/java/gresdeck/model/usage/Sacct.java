package gresdeck.model.usage;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks sacct for the runs in a time window, and reads its output. */
public final class Sacct {
    public static final String FILE = "sacct.txt";
    public static final String FIELDS = "JobIDRaw,JobID,User,Account,Start,End,NodeList,AllocTRES";
    private static final Pattern HEADER = Pattern.compile("[A-Za-z]+([^\\w\\s]{1,4}|\\t)[A-Za-z].*");
    private static final Pattern GRES = Pattern.compile("gres/(gpu|shard|mps)(?::([^=,]+))?=(\\d{1,9})([KM]?)");
    private static final String HOW = " Save it with: sacct -a -X -D -P -S TIME -o " + FIELDS;

    private Sacct() {}

    /** It asks for no field that a user can write. -D lists every run of a requeued job. */
    public static Query<List<Run>> query(Instant from, Instant until, String... filters) {
        String[] words = Stream.concat(
                        Stream.of(
                                "sacct",
                                "-a",
                                "-X",
                                "-D",
                                "-P",
                                "-S",
                                "uts" + from.getEpochSecond(),
                                "-E",
                                "uts" + until.getEpochSecond(),
                                "-o",
                                FIELDS),
                        Stream.of(filters))
                .toArray(String[]::new);
        return new Query<>(
                FILE,
                config -> Query.commandIf(
                        config.hasSlurmdbd(),
                        "This cluster has no slurmdbd, so Slurm keeps no record of jobs that have ended.",
                        words),
                List.of("jobs"),
                text -> parse(text, ZoneOffset.UTC),
                Duration.ZERO);
    }

    /** Takes any columns, in any order and with any delimiter. Steps, jobs that never started and repeated rows are left out. */
    public static List<Run> parse(String text, ZoneId zone) {
        Iterator<String> lines = text.lines()
                .dropWhile(line ->
                        !HEADER.matcher(line.strip()).matches() || !line.contains("JobID") || line.contains("sacct "))
                .iterator();
        if (!lines.hasNext()) {
            throw new BadInputException((text.isBlank()
                            ? "The output of sacct is empty."
                            : "This is not the output of sacct -P with its header line.")
                    + HOW);
        }
        String headerLine = lines.next().strip();
        Pattern delimiter =
                Pattern.compile(Pattern.quote(HEADER.matcher(headerLine).replaceFirst("$1")));
        List<String> header = List.of(delimiter.split(headerLine, -1));
        Stream.of("Start", "End", "AllocTRES")
                .filter(column -> !header.contains(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new BadInputException("The output of sacct has no column " + column + "." + HOW);
                });
        Map<Run.Key, Run> runs = new LinkedHashMap<>();
        Map<String, List<GresItem>> gresLists = new HashMap<>();
        while (lines.hasNext()) {
            String line = lines.next();
            if (!line.isBlank()
                    && !line.strip().equals(headerLine)
                    && !line.startsWith("sacct: ")
                    && (lines.hasNext() || !line.matches("[^|]*[$#] *"))) {
                List<String> cells = cells(line, lines, delimiter, header.size());
                run(
                                column -> header.contains(column)
                                        ? cells.get(header.indexOf(column)).strip()
                                        : "",
                                zone,
                                gresLists)
                        .ifPresent(run -> runs.put(run.key(), run));
            }
        }
        return List.copyOf(runs.values());
    }

    /** A field such as SubmitLine may hold line breaks. */
    private static List<String> cells(String first, Iterator<String> rest, Pattern delimiter, int expected) {
        List<String> cells = new ArrayList<>(List.of(delimiter.split(first, -1)));
        while (cells.size() < expected && rest.hasNext()) {
            Stream.of(delimiter.split(rest.next(), -1)).skip(1).forEach(cells::add);
        }
        if (cells.size() != expected) {
            throw new BadInputException("The output of sacct is cut off, or a field holds the delimiter, at "
                    + Words.quoted(first) + "." + HOW);
        }
        return cells;
    }

    private static Optional<Run> run(UnaryOperator<String> field, ZoneId zone, Map<String, List<GresItem>> gresLists) {
        String label = field.apply("JobID").isEmpty() ? field.apply("JobIDRaw") : field.apply("JobID");
        Optional<Instant> start = time(field.apply("Start"), zone);
        if (label.contains(".") || start.isEmpty()) {
            return Optional.empty();
        }
        if (!label.matches("\\d{1,10}([_+].+)?")) {
            throw new BadInputException(Words.quoted(label) + " in the output of sacct is not a job id.");
        }
        // Without JobIDRaw, the label alone tells the tasks of an array apart.
        long id = field.apply("JobIDRaw").matches("\\d{1,10}")
                ? Long.parseLong(field.apply("JobIDRaw"))
                : Words.isDigits(label)
                        ? Long.parseLong(label)
                        : UUID.nameUUIDFromBytes(label.getBytes(UTF_8)).getLeastSignificantBits();
        if (!field.apply("AllocTRES").matches("(?s)(.*=[^,=]+)?")) {
            throw new BadInputException("The output of sacct is cut off in the AllocTRES of job " + label + "." + HOW);
        }
        Optional<Instant> end = time(field.apply("End"), zone)
                .or(() -> Times.limit(field.apply("Elapsed")).map(start.get()::plus));
        return Optional.of(new Run(
                id,
                label,
                field.apply("User"),
                field.apply("Account"),
                start.get(),
                end.orElse(null),
                field.apply("NodeList"),
                gresLists.computeIfAbsent(
                        field.apply("AllocTRES"),
                        tres -> GRES.matcher(tres)
                                .results()
                                .map(item -> GresItem.of(
                                        item.group(1),
                                        item.group(2),
                                        GresText.count(item.group(3) + item.group(4))
                                                .orElse(0)))
                                .toList())));
    }

    private static Optional<Instant> time(String text, ZoneId zone) {
        try {
            return text.isEmpty() || text.equals("Unknown") || text.equals("None")
                    ? Optional.empty()
                    : Optional.of(
                            Words.isDigits(text) && text.length() < 12
                                    ? Instant.ofEpochSecond(Long.parseLong(text))
                                    : LocalDateTime.parse(text).atZone(zone).toInstant());
        } catch (DateTimeException e) {
            throw new BadInputException(
                    Words.quoted(text)
                            + " in the output of sacct is not a time. Save it with SLURM_TIME_FORMAT=standard.",
                    e);
        }
    }
}
