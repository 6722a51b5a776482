package gresdeck.model.accounting;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A job as limits see it.
 *
 * @param owners in order of precedence: the partition's QOS and the job's, then its association and those above it
 * @param tres what it holds, or would hold
 * @param minutes the time that it has left, or its time limit if it waits. Empty without a limit
 */
public record Charge(
        Job job,
        List<LimitOwner> owners,
        double usageFactor,
        Map<String, Long> tres,
        List<String> nodes,
        OptionalLong minutes) {
    /** What a job without a time limit counts as. */
    private static final long YEAR_MINUTES = 365 * 24 * 60;

    private static final Pattern TASK_RANGE =
            Pattern.compile("(?<=[\\[,])(\\d{1,9})(?:-(\\d{1,9})(?::([1-9]\\d{0,8}))?)?");

    /** Empty if its user has no association for its account. */
    public static Optional<Charge> of(Job job, Accounting accounting, Cluster cluster, Instant now) {
        String partition = job.partition().split(",", 2)[0];
        Optional<Qos> own = accounting.qos(job.field("QOS"));
        Optional<Qos> ofPartition = cluster.context().partitions().stream()
                .filter(one -> one.name().equals(partition))
                .findFirst()
                .flatMap(one -> accounting.qos(one.setting("QoS")));
        List<Optional<Qos>> qos = own.filter(one -> one.has("OverPartQOS")).isPresent()
                ? List.of(own, ofPartition)
                : List.of(ofPartition, own);
        Optional<Duration> left = job.isOnNodes()
                ? job.limitEnd().map(end -> Duration.between(now, end))
                : Optional.ofNullable(job.timing().limit());
        return accounting
                .association(job.user(), job.owner().account(), partition)
                .map(association -> new Charge(
                        job,
                        Stream.<LimitOwner>concat(
                                        qos.stream().flatMap(Optional::stream).distinct(),
                                        accounting.lineage(association).stream())
                                .toList(),
                        own.map(Qos::usageFactor).orElse(1.0),
                        tresOf(job),
                        job.nodes(),
                        left.stream()
                                .mapToLong(span -> Math.max(0, (span.toSeconds() + 59) / 60))
                                .findFirst()));
    }

    private static Map<String, Long> tresOf(Job job) {
        try {
            return Tres.parse(job.tres());
        } catch (BadInputException forged) {
            // A user can imitate the field, and that must not hide everyone's limits.
            return Map.of();
        }
    }

    /** Waiting jobs with equal demands break the same limits. */
    public record Demand(List<LimitOwner> owners, Map<String, Long> tres, OptionalLong minutes, String timeMin) {}

    public Demand demand() {
        return new Demand(owners, tres, minutes, job.field("TimeMin"));
    }

    /** With the time that a running job has left then. */
    public Charge at(Instant time) {
        return job.limitEnd()
                .map(end -> new Charge(
                        job,
                        owners,
                        usageFactor,
                        tres,
                        nodes,
                        OptionalLong.of(Math.max(0, (end.getEpochSecond() - time.getEpochSecond() + 59) / 60))))
                .orElse(this);
    }

    /** On nodes that are yet to be chosen. */
    public Charge anywhere() {
        return new Charge(job, owners, usageFactor, tres, List.of(), minutes);
    }

    /** As the main scheduler tests it, which does not shorten a job. */
    public Charge withoutTimeMin() {
        Map<String, String> fields = new HashMap<>(job.request());
        fields.remove("TimeMin");
        return new Charge(job.waiting(job.reason(), fields), owners, usageFactor, tres, nodes, minutes);
    }

    /** A waiting job's --time-min is enough for a limit on minutes, but not for MaxWall. */
    public OptionalLong minutesFor(Limit limit) {
        return job.isPending() && limit.kind().measure != LimitKind.Measure.WALL
                ? Times.limit(job.field("TimeMin"))
                        .map(least -> OptionalLong.of(least.toMinutes()))
                        .orElse(minutes)
                : minutes;
    }

    long amount(Limit limit) {
        long count = tres.getOrDefault(limit.tres(), 0L);
        return switch (limit.kind().measure) {
            case TRES ->
                limit.kind().scope == LimitKind.Scope.NODE
                        ? count / Math.max(1, tres.getOrDefault(Tres.NODE, 1L))
                        : count;
            // Slurm applies UsageFactor once the job runs, and not to the job that it is about to start.
            case MINUTES, RUN_MINUTES ->
                (long) (count * minutesFor(limit).orElse(YEAR_MINUTES) * (job.isPending() ? 1 : usageFactor));
            case JOBS -> 1;
            case SUBMITTED -> arrayTasks(job);
            case WALL -> minutes.orElse(YEAR_MINUTES);
        };
    }

    /** One record, such as 16_[2-6%1], stands for all the waiting tasks of an array. */
    public static long arrayTasks(Job job) {
        return arrayTasks(job.label());
    }

    public static long arrayTasks(String label) {
        return Math.max(
                1,
                TASK_RANGE
                        .matcher(label)
                        .results()
                        .mapToLong(range -> range.group(2) == null
                                ? 1
                                : (Long.parseLong(range.group(2)) - Long.parseLong(range.group(1)))
                                                / Long.parseLong(requireNonNullElse(range.group(3), "1"))
                                        + 1)
                        .sum());
    }

    /** The indices of an array's waiting tasks, in order. */
    public static LongStream taskIndices(String label) {
        return TASK_RANGE.matcher(label).results().flatMapToLong(range -> {
            long first = Long.parseLong(range.group(1));
            long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
            long step = Long.parseLong(requireNonNullElse(range.group(3), "1"));
            return LongStream.iterate(first, index -> index <= last, index -> index + step);
        });
    }
}
