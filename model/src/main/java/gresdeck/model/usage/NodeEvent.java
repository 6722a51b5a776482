package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.accounting.Tres;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A time in which slurmdbd has a node as down or drained. Without a node and a state, it says how many GPUs the cluster had.
 *
 * @param end null while it lasts
 * @param wasIdle whether Slurm knew at its start that the node had no job
 */
public record NodeEvent(
        String node,
        Instant start,
        @Nullable Instant end,
        boolean wasIdle,
        Kind kind,
        long gpus,
        String user,
        String reason) {
    public static final String FILE = "sacctmgr-show-event.txt";
    private static final Pattern ROW = Pattern.compile(
            "([^|\\s]*)\\|(\\d[-\\dT:]{18})\\|([^|]*)\\|([^|]*)\\|(\\d{0,10})\\|([^|]*)\\|([^|(]*)[^|]*\\|(.*)");

    /** Parts of the number in sacctmgr's StateRaw. */
    private static final long BASE = 0xf;

    private static final long BASE_DOWN = 1;
    private static final long BASE_IDLE = 2;
    private static final long BASE_FUTURE = 6;
    private static final long POWERED_DOWN = 0x1000;
    private static final long MAINTENANCE = 0x8000;

    /** sreport counts DOWN and DRAINED as Down, and PLANNED as Planned Down. */
    public enum Kind {
        DOWN,
        DRAINED,
        PLANNED,
        CAPACITY
    }

    public static Query<String> text(Period period, String... filters) {
        return new Query<>(
                FILE,
                config -> Query.commandIf(
                        config.hasSlurmdbd(),
                        "This cluster has no slurmdbd, so Slurm keeps no record of when nodes were down.",
                        Stream.concat(
                                        Stream.of(
                                                "sacctmgr",
                                                "-nP",
                                                "show",
                                                "event",
                                                "Cluster=" + config.get("ClusterName"),
                                                "Start=uts" + period.from().getEpochSecond(),
                                                "End=uts" + period.until().getEpochSecond(),
                                                "format=NodeName,Start,End,State,StateRaw,TRES,User,Reason"),
                                        Stream.of(filters))
                                .toArray(String[]::new)),
                List.of("events"),
                text -> text,
                Duration.ZERO);
    }

    /** A reason may go on in further lines, which are left out. */
    public static List<NodeEvent> parse(String text) {
        List<NodeEvent> events = new ArrayList<>();
        for (String line : text.lines().filter(one -> !one.isBlank()).toList()) {
            Matcher row = ROW.matcher(line);
            if (row.matches()) {
                events.add(of(row));
            } else if (events.isEmpty()) {
                throw new BadInputException(
                        "The output of 'sacctmgr show event' has a line that cannot be read: " + Words.quoted(line));
            }
        }
        return events;
    }

    private static NodeEvent of(Matcher row) {
        long raw = row.group(5).isEmpty() ? 0 : Long.parseLong(row.group(5));
        Kind kind = row.group(1).isEmpty() && row.group(4).isEmpty()
                ? Kind.CAPACITY
                : (raw & (POWERED_DOWN | MAINTENANCE)) != 0 || (raw & BASE) == BASE_FUTURE
                        ? Kind.PLANNED
                        : (raw & BASE) == BASE_DOWN ? Kind.DOWN : Kind.DRAINED;
        try {
            return new NodeEvent(
                    row.group(1),
                    LocalDateTime.parse(row.group(2)).toInstant(ZoneOffset.UTC),
                    row.group(3).matches("Unknown|None|")
                            ? null
                            : LocalDateTime.parse(row.group(3)).toInstant(ZoneOffset.UTC),
                    (raw & BASE) == BASE_IDLE,
                    kind,
                    Tres.parse(row.group(6)).getOrDefault(Tres.GPU, 0L),
                    row.group(7),
                    row.group(8));
        } catch (DateTimeException e) {
            throw new BadInputException(
                    "The output of 'sacctmgr show event' has a time that cannot be read: " + Words.quoted(row.group()),
                    e);
        }
    }

    NodeEvent during(Instant newStart, @Nullable Instant newEnd) {
        return new NodeEvent(node, newStart, newEnd, wasIdle, kind, gpus, user, reason);
    }

    NodeEvent endingAt(@Nullable Instant newEnd) {
        return during(start, newEnd);
    }

    /** At a reconfigure that changes the TRES, slurmdbd ends every event and begins it again. */
    boolean goesOnAs(NodeEvent next) {
        return end != null
                && !next.start.isAfter(end.plusSeconds(1))
                && kind == next.kind
                && gpus == next.gpus
                && reason.equals(next.reason);
    }

    /** A reconfigure can begin an event long after the drain, while jobs still run. */
    public boolean isRecordedLate() {
        return kind == Kind.DRAINED && !wasIdle;
    }

    public Optional<Period> within(Period period) {
        return new Period(start, requireNonNullElse(end, period.until())).within(period);
    }

    public double gpuHoursWithin(Period period) {
        return gpus * within(period).map(Period::hours).orElse(0.0);
    }

    /** Such as "drained (fan 2 is failing)". */
    public String describe() {
        return (kind == Kind.PLANNED ? "out as planned" : Words.lower(kind.name()))
                + (reason.isEmpty() ? "" : " (" + Words.printable(reason) + ")");
    }
}
