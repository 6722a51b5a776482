package gresdeck.model.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.accounting.Charge;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks sacct for the jobs of a time window, and reads its rows as runs and waits. */
@SuppressWarnings("EnumOrdinal") // A million lines are parsed, and an array by field is fastest.
public final class Sacct {
    public static final String FILE = "sacct.txt";

    /** A user can write none of these. */
    public static final String FIELDS =
            "JobIDRaw,JobID,User,Account,Partition,Submit,Eligible,Start,End,State,NodeList,ReqTRES,AllocTRES";

    static final String HOW = " Save it with: sacct -a -X -D -P -S TIME -o " + FIELDS;
    private static final List<String> COLUMNS = List.of((FIELDS + ",Elapsed,Cluster").split(","));
    private static final Pattern GRES = Pattern.compile("gres/(gpu|shard|mps)(?::([^=,]+))?=(\\d{1,9})([KM]?)");
    private static final Pattern LABEL = Pattern.compile("\\d{1,10}([_+].*)?");

    private static final DateTimeFormatter ISO_TIME = new DateTimeFormatterBuilder()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .appendPattern("[XXX][XX]")
            .toFormatter();

    /** In the order of {@link #COLUMNS}. */
    private enum Field {
        RAW_ID,
        ID,
        USER,
        ACCOUNT,
        PARTITION,
        SUBMIT,
        ELIGIBLE,
        START,
        END,
        STATE,
        NODES,
        WANTED,
        GOT,
        ELAPSED,
        CLUSTER
    }

    /** What saved output is read for. */
    public enum Purpose {
        HOURS,
        WAITS
    }

    private final List<String> header;
    private final int[] positions;
    private final ZoneId zone;
    private final Map<Run.Key, List<Run>> runs = new LinkedHashMap<>();
    private final List<Wait> waits = new ArrayList<>();
    private final Set<Wait> unstarted = new HashSet<>();

    /** Each job with the time of a resize. */
    private final Set<Run.Key> resizes = new HashSet<>();

    private final Map<String, Long> clusters = new HashMap<>();
    private final Map<List<String>, Integer> rowsWithCutId = new HashMap<>();
    private Instant seenUntil = Instant.EPOCH;
    private final Set<String> notes = new LinkedHashSet<>();
    private final Map<String, List<GresItem>> gresLists = new HashMap<>();
    private final Map<String, Long> hours = new HashMap<>();

    /** Takes any columns, in any order. */
    public Sacct(List<String> header, ZoneId zone) {
        this.header = header;
        this.zone = zone;
        positions = COLUMNS.stream().mapToInt(header::indexOf).toArray();
    }

    static String asSacctSpells(String heading) {
        return COLUMNS.stream().filter(heading::equalsIgnoreCase).findFirst().orElse(heading);
    }

    static boolean reads(String column) {
        return COLUMNS.contains(column);
    }

    /** -D lists every run of a requeued job. */
    public static Query<String> text(Period period, String... filters) {
        String[] words = Stream.concat(
                        Stream.of(
                                "sacct",
                                "-a",
                                "-X",
                                "-D",
                                "-P",
                                "-S",
                                "uts" + period.from().getEpochSecond(),
                                "-E",
                                "uts" + period.until().getEpochSecond(),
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
                text -> text,
                Duration.ZERO);
    }

    public static Query<List<Run>> query(Instant from, Instant until, String... filters) {
        return text(new Period(from, until), filters)
                .map(text -> parse(text, ZoneOffset.UTC, Purpose.HOURS).runs());
    }

    /** Steps and repeated rows are left out. */
    public static JobRecords parse(String text, ZoneId zone, Purpose purpose) {
        SacctText rows = new SacctText(text);
        Sacct reader = new Sacct(rows.header, zone);
        reader.require(purpose);
        rows.forEachRow(cells -> {
            if (rows.isTable()) {
                reader.checkWidths(cells, purpose);
            }
            reader.add(cells);
        });
        return reader.records();
    }

    private void require(Purpose purpose) {
        boolean lacksEligible = purpose == Purpose.WAITS && !header.contains("Eligible");
        (purpose == Purpose.HOURS
                        ? Stream.of("Start", header.contains("Elapsed") ? "Elapsed" : "End", "AllocTRES")
                        : Stream.of("Start", lacksEligible && header.contains("Submit") ? "Submit" : "Eligible"))
                .filter(column -> !header.contains(column))
                .findFirst()
                .ifPresent(column -> {
                    throw new BadInputException("The output of sacct has no column " + column + "." + HOW);
                });
        if (lacksEligible) {
            notes.add(
                    "The output has no column Eligible, so the waits count from Submit, and include holds and dependencies.");
        }
    }

    /** In its table, sacct ends a value that is too wide with a plus. */
    private void checkWidths(List<String> cells, Purpose purpose) {
        for (Field field : Field.values()) {
            String column = COLUMNS.get(field.ordinal());
            if (cell(cells, field).endsWith("+")
                    && field != Field.STATE
                    && !cell(cells, Field.ID).contains(".")) {
                if (field == Field.GOT && purpose == Purpose.HOURS) {
                    throw new BadInputException(
                            "sacct has cut the AllocTRES of job " + Words.printable(cell(cells, Field.ID))
                                    + " short, so its GPUs are not known. Widen the column with AllocTRES%200." + HOW);
                }
                notes.add("sacct has cut values of " + column
                        + " short, so different ones may look the same. Save the output with -P.");
            }
        }
    }

    private String cell(List<String> cells, Field field) {
        int position = positions[field.ordinal()];
        return position < 0 ? "" : cells.get(position).strip();
    }

    public void add(List<String> cells) {
        String rawId = cell(cells, Field.RAW_ID);
        String label = cell(cells, Field.ID).isEmpty() ? rawId : cell(cells, Field.ID);
        boolean isCut = label.endsWith("+") && !Words.isDigits(rawId);
        if (label.contains(".") || rawId.contains(".") || (isCut && isStep(cells, label))) {
            return;
        }
        if (!(Words.isDigits(label) && label.length() <= 10)
                && !LABEL.matcher(label).matches()) {
            throw new BadInputException(Words.quoted(label) + " in the output of sacct is not a job id.");
        }
        long id = idOf(rawId, isCut ? cells + " " + rowsWithCutId.merge(cells, 1, Integer::sum) : label)
                + clusterOffset(cells);
        Instant start = time(cell(cells, Field.START));
        Instant submit = time(cell(cells, Field.SUBMIT));
        Instant end = time(cell(cells, Field.END));
        if (start != null
                && end != null
                && (end.isBefore(start) || !cell(cells, Field.ELAPSED).isEmpty())) {
            Period ran = new Period(start, end).acrossClockChange(zone, Times.limit(cell(cells, Field.ELAPSED)));
            start = ran.from();
            end = ran.until();
        }
        see(submit);
        String state = cell(cells, Field.STATE).split(" ", 2)[0];
        String nodes = cell(cells, Field.NODES);
        List<GresItem> got = gres(cell(cells, Field.GOT), label);
        // Before 23.02, a job that is cancelled while it waits gets that time as its start.
        boolean started = start != null
                && !(start.equals(end)
                        && (nodes.startsWith("None")
                                || (header.contains("AllocTRES")
                                        && cell(cells, Field.GOT).isEmpty())));
        if (start != null && started) {
            Run run = new Run(
                    new Run.Key(id, start.getEpochSecond()),
                    label,
                    cell(cells, Field.USER),
                    cell(cells, Field.ACCOUNT),
                    cell(cells, Field.PARTITION),
                    submit != null && submit.isAfter(start) ? submit : start,
                    end != null || state.equals("SUSPENDED") ? end : endByElapsed(start, cells),
                    nodes,
                    got,
                    state);
            see(start);
            see(run.end());
            if (!addRun(run)) {
                return;
            }
        }
        see(end);
        Instant eligible = header.contains("Eligible") ? time(cell(cells, Field.ELIGIBLE)) : submit;
        boolean isCancelled =
                !started && end == null && (cell(cells, Field.START).equals("None") || state.startsWith("CANCELLED"));
        Wait wait = new Wait(
                id,
                label,
                cell(cells, Field.USER),
                cell(cells, Field.ACCOUNT),
                cell(cells, Field.PARTITION),
                eligible,
                started ? start : isCancelled ? requireNonNullElse(eligible, Instant.EPOCH) : end,
                started,
                cell(cells, Field.WANTED).isEmpty() ? got : gres(cell(cells, Field.WANTED), label),
                got,
                started ? 1 : Charge.arrayTasks(label));
        if (started || unstarted.add(wait)) {
            waits.add(wait);
        }
    }

    private void see(@Nullable Instant time) {
        if (time != null && time.isAfter(seenUntil)) {
            seenUntil = time;
        }
    }

    /** Where the table has cut the id before the dot of a step, only its empty user or partition marks it. */
    private boolean isStep(List<String> cells, String label) {
        if (!header.contains("User") && !header.contains("Partition")) {
            throw new BadInputException("sacct has cut the JobID " + Words.printable(label)
                    + " short, so jobs cannot be told from their steps. Widen the column with JobID%30." + HOW);
        }
        return cell(cells, Field.USER).isEmpty() && cell(cells, Field.PARTITION).isEmpty();
    }

    /** Without JobIDRaw, the label alone tells the tasks of an array apart. */
    private static long idOf(String rawId, String label) {
        String digits = Words.isDigits(rawId) ? rawId : label;
        return Words.isDigits(digits) && digits.length() <= 10
                ? Long.parseLong(digits)
                : UUID.nameUUIDFromBytes(label.getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** Each cluster numbers its own jobs, with ten digits at most. */
    private long clusterOffset(List<String> cells) {
        String cluster = cell(cells, Field.CLUSTER);
        return cluster.isEmpty() ? 0 : clusters.computeIfAbsent(cluster, name -> (long) clusters.size() << 34);
    }

    private @Nullable Instant endByElapsed(Instant start, List<String> cells) {
        return Times.limit(cell(cells, Field.ELAPSED)).map(start::plus).orElse(null);
    }

    /** Returns whether the run followed a wait. One that a resize began did not, and begins where the size before it ended. */
    private boolean addRun(Run run) {
        if (run.state().equals("RESIZING") && run.end() != null) {
            resizes.add(new Run.Key(run.id(), run.end().getEpochSecond()));
        }
        List<Run> sizes = runs.computeIfAbsent(run.key(), key -> new ArrayList<>(1));
        if (sizes.isEmpty()) {
            sizes.add(run);
            return run.start().getEpochSecond() == run.key().startSecond() && !resizes.contains(run.key());
        }
        boolean isRepeat = sizes.stream()
                .anyMatch(known -> known.gres().equals(run.gres())
                        && known.nodeList().equals(run.nodeList())
                        && (run.end() == null || run.end().equals(known.end())));
        Run last = sizes.get(sizes.size() - 1);
        if (!isRepeat && last.end() == null) {
            sizes.set(sizes.size() - 1, run.during(last.start(), run.end()));
        } else if (!isRepeat) {
            sizes.add(run.during(Collections.max(List.of(requireNonNull(last.end()), run.start())), run.end()));
        }
        return false;
    }

    public JobRecords records() {
        return new JobRecords(
                runs.values().stream().flatMap(List::stream).toList(),
                List.copyOf(waits),
                seenUntil,
                List.copyOf(notes));
    }

    private List<GresItem> gres(String tres, String label) {
        return gresLists.computeIfAbsent(tres, unused -> {
            if (!tres.matches("(?s)(.*=[^,=]+)?") && !tres.endsWith("+")) {
                throw new BadInputException("The output of sacct is cut off in the TRES of job " + label + "." + HOW);
            }
            return GRES.matcher(tres)
                    .results()
                    .map(item -> GresItem.of(
                            item.group(1),
                            item.group(2),
                            GresText.count(item.group(3) + item.group(4)).orElse(0)))
                    .toList();
        });
    }

    /** Each hour is parsed once, since that is most of the work for a long period. */
    private @Nullable Instant time(String text) {
        if (text.isEmpty() || text.equals("Unknown") || text.equals("None")) {
            return null;
        }
        try {
            if (text.length() == 19 && text.charAt(13) == ':' && text.charAt(16) == ':') {
                return Instant.ofEpochSecond(hours.computeIfAbsent(
                                text.substring(0, 13),
                                hour -> LocalDateTime.parse(hour.replace(" ", "T") + ":00")
                                        .atZone(zone)
                                        .toEpochSecond())
                        + 60L * Integer.parseInt(text, 14, 16, 10)
                        + Integer.parseInt(text, 17, 19, 10));
            }
            return Words.isDigits(text) && text.length() < 12
                    ? Instant.ofEpochSecond(Long.parseLong(text))
                    : Instant.from(ISO_TIME.withZone(zone).parse(text));
        } catch (DateTimeException | NumberFormatException e) {
            throw new BadInputException(
                    Words.quoted(text)
                            + " in the output of sacct is not a time. Save it with SLURM_TIME_FORMAT=standard.",
                    e);
        }
    }
}
