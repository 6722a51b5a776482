package gresdeck.model.usage;

import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Job;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One run of a job that has ended, from sacct. */
public record FinishedJob(
        String label,
        String name,
        String user,
        String account,
        String partition,
        String qos,
        String state,
        String exitCode,
        Optional<Instant> start,
        Instant end,
        String nodes,
        Map<String, Long> tres,
        String workDir,
        String submitLine) {
    public static final String FILE = "sacct-finished.txt";

    /** The states of the runs that ended badly. */
    public static final List<String> FAILURES = List.of("NODE_FAIL", "BOOT_FAIL", "FAILED", "TIMEOUT", "OUT_OF_MEMORY");

    private static final String FIELDS =
            "JobID,JobName,User,Account,Partition,QOS,State,ExitCode,Start,End,NodeList,AllocTRES,WorkDir";

    /** What a search looks at. */
    public enum By {
        ID,
        USER,
        NAME,
        FAILURE
    }

    /** The newest first. Users write names, so the delimiter is one that none of them can know. A job is found by its id whenever it ran. */
    public static Query<List<FinishedJob>> query(By by, String term, Period period) {
        String delimiter = "<" + UUID.randomUUID() + ">";
        Stream<String> times = by == By.ID
                ? Stream.empty()
                : Stream.of(
                        "-S",
                        "uts" + period.from().getEpochSecond(),
                        "-E",
                        "uts" + period.until().getEpochSecond());
        List<String> filter = Stream.concat(
                        Stream.of(
                                by == By.USER ? "--user=" + term : "-a",
                                by == By.ID
                                        ? "--jobs=" + term
                                        : by == By.NAME
                                                ? "--name=" + term
                                                : by == By.FAILURE ? "--state=" + String.join(",", FAILURES) : "-X"),
                        times)
                .toList();
        return new Query<>(
                FILE,
                config -> Query.commandIf(
                        config.hasSlurmdbd(),
                        "This cluster has no slurmdbd, so Slurm keeps no record of jobs that have ended.",
                        Stream.concat(
                                        Stream.of(
                                                "sacct",
                                                "-X",
                                                "-D",
                                                "-n",
                                                "-p",
                                                "--delimiter=" + delimiter,
                                                "-o",
                                                FIELDS
                                                        + (config.versionOrNewest()
                                                                        .atLeast(21, 8)
                                                                ? ",SubmitLine"
                                                                : ",WorkDir")),
                                        filter.stream())
                                .toArray(String[]::new)),
                List.of("jobs"),
                text -> parse(text, delimiter),
                Duration.ZERO);
    }

    private static List<FinishedJob> parse(String text, String delimiter) {
        List<String> cells = List.of(text.split(Pattern.quote(delimiter), -1));
        int width = Words.items(FIELDS).size() + 1;
        if (cells.size() % width != 1) {
            throw new BadInputException("The output of sacct is cut off.");
        }
        return IntStream.range(0, cells.size() / width)
                .mapToObj(row -> cells.subList(row * width, (row + 1) * width))
                .flatMap(row -> time(row.get(9)).stream()
                        .map(end -> new FinishedJob(
                                row.get(0).strip(),
                                row.get(1),
                                row.get(2),
                                row.get(3),
                                row.get(4),
                                row.get(5),
                                row.get(6),
                                row.get(7),
                                time(row.get(8)),
                                end,
                                row.get(10).startsWith("None") ? "" : row.get(10),
                                Tres.parse(row.get(11)),
                                row.get(12),
                                row.get(13).equals(row.get(12)) ? "" : row.get(13))))
                .sorted(Comparator.comparing(FinishedJob::end).reversed())
                .toList();
    }

    private static Optional<Instant> time(String text) {
        try {
            return text.matches("Unknown|None|")
                    ? Optional.empty()
                    : Optional.of(LocalDateTime.parse(text).toInstant(ZoneOffset.UTC));
        } catch (DateTimeException e) {
            throw new BadInputException(Words.quoted(text) + " in the output of sacct is not a time.", e);
        }
    }

    public Job asJob() {
        String request = tres.entrySet().stream()
                .filter(one -> one.getKey().startsWith(Tres.GPU + ":"))
                .map(one -> one.getKey() + ":" + one.getValue())
                .collect(joining(","));
        return new Job(
                0,
                label,
                name,
                new Job.Owner(user, account),
                partition,
                state,
                "",
                new Job.Timing(null, start.orElse(null), end, null),
                Hostlist.fold(Hostlist.expandOrEmpty(nodes)),
                List.of(),
                Map.of("TresPerJob", request),
                Job.Evidence.EXACT);
    }

    public long gpus() {
        return tres.getOrDefault(Tres.GPU, 0L);
    }

    public String elapsed() {
        return start.filter(unused -> !nodes.isEmpty())
                .map(time -> Times.span(Duration.between(time, end)))
                .orElse("never ran");
    }
}
