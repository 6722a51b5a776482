package gresdeck.model.accounting;

import gresdeck.model.cluster.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * How much of a limit is used, and by which jobs.
 *
 * @param subject the user or account whose share of a QOS this is; empty for any other limit
 * @param consumed the minutes of a GrpTRESMins or GrpWall limit that are used up
 */
public record LimitUse(LimitOwner owner, Limit limit, String subject, List<Charge> jobs, long consumed) {
    public long used() {
        return usedBy(jobs);
    }

    private long usedBy(List<Charge> some) {
        // Jobs that share a node are charged for it once.
        boolean countsNodes = limit.tres().equals(Tres.NODE) && limit.kind().measure == LimitKind.Measure.TRES;
        long inUse = countsNodes
                ? some.stream().flatMap(job -> job.nodes().stream()).distinct().count()
                : some.stream().mapToLong(this::amountOf).sum();
        return consumed + inUse;
    }

    /** Whether the other is the same limit of the same owner, and is at least as low. */
    boolean isNoStricterThan(LimitUse other) {
        return other.owner.label().equals(owner.label())
                && other.limit.name().equals(limit.name())
                && other.limit.value() <= limit.value();
    }

    public long amountOf(Charge job) {
        return job.amount(limit);
    }

    boolean fits(Charge job) {
        return fitsBeside(jobs, job);
    }

    private boolean fitsBeside(List<Charge> others, Charge job) {
        if (limit.kind() == LimitKind.MIN_TRES) {
            return amountOf(job) >= limit.value();
        }
        // A job is not held by a limit on something that it does not ask for, even if that is overdrawn.
        if (amountOf(job) == 0) {
            return true;
        }
        return (others.isEmpty() || job.nodes().isEmpty())
                ? usedBy(others) + amountOf(job) <= limit.value()
                : usedBy(Stream.concat(others.stream(), Stream.of(job)).toList()) <= limit.value();
    }

    /** Whether the job breaks the limit all by itself. */
    public boolean neverFits(Charge job) {
        return !new LimitUse(owner, limit, subject, List.of(), 0).fits(job);
    }

    /** When enough of it is free for the job, if the jobs that use it run to their time limits and no other starts. */
    public Optional<Instant> freeFor(Charge job, Instant now) {
        if (limit.kind().measure == LimitKind.Measure.RUN_MINUTES) {
            return runMinutesFreeFor(job, now);
        }
        List<Charge> left = jobs.stream()
                .sorted(Comparator.comparing(one -> one.job().latestEnd().orElse(Instant.MAX)))
                .toList();
        boolean endsFreeIt =
                limit.kind().measure != LimitKind.Measure.MINUTES && limit.kind().measure != LimitKind.Measure.WALL;
        int ended = firstThat(left.size(), count -> fitsBeside(left.subList(count, left.size()), job));
        return ended < 1 || !endsFreeIt
                ? Optional.empty()
                : Optional.of(left.get(ended - 1).job()).filter(Job::isOnNodes).flatMap(Job::latestEnd);
    }

    /** Run-minutes come back minute by minute, as the running jobs' remaining time shrinks. */
    private Optional<Instant> runMinutesFreeFor(Charge job, Instant now) {
        int longest = (int)
                jobs.stream().mapToLong(one -> one.minutes().orElse(0)).max().orElse(0);
        int minutes = firstThat(
                longest,
                passed -> fitsBeside(
                        jobs.stream()
                                .map(one -> new Charge(
                                        one.job(),
                                        one.owners(),
                                        one.usageFactor(),
                                        one.tres(),
                                        one.nodes(),
                                        one.minutes().stream()
                                                .map(left -> Math.max(0, left - passed))
                                                .findFirst()))
                                .toList(),
                        job));
        return minutes < 0 ? Optional.empty() : Optional.of(now.plus(Duration.ofMinutes(minutes)));
    }

    /** The least number up to {@code max} that passes, or -1. */
    private static int firstThat(int max, IntPredicate passes) {
        int low = -1;
        int high = max + 1;
        while (high - low > 1) {
            int middle = (low + high) / 2;
            if (passes.test(middle)) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return high > max ? -1 : high;
    }

    /** Whether it is a limit on each job, of which nothing is used up. */
    public boolean isPerJob() {
        return limit.kind().scope == LimitKind.Scope.JOB || limit.kind().scope == LimitKind.Scope.NODE;
    }

    /** Such as "24 of 32 GPUs", or for a limit on each job "2 GPUs". */
    public String usedText() {
        return (isPerJob()
                        ? ""
                        : (limit.kind().measure == LimitKind.Measure.WALL ? limit.describe(used()) : used()) + " of ")
                + limit.describe(limit.value());
    }

    /** From 0 to 1. */
    public double share() {
        return used() >= limit.value() ? 1 : used() / (double) limit.value();
    }

    public String reasonCode() {
        return limit.kind().reasonCode(owner instanceof Qos, limit.tres());
    }

    /** Such as "QOS normal allows each user 24 h100 GPUs (MaxTRESPerUser gres/gpu:h100=24)." */
    public String rule() {
        String amount = limit.describe(limit.value()) + (limit.kind() == LimitKind.GRP_WALL ? " of run time" : "");
        String allows = switch (limit.kind().scope) {
            case JOB ->
                (limit.kind() == LimitKind.MIN_TRES
                                ? "requires of each job "
                                : owner instanceof Qos ? "allows each job " : "may give each job ")
                        + (limit.kind() == LimitKind.WALL_PER_JOB ? "a time limit of " : "")
                        + amount;
            case NODE -> (owner instanceof Qos ? "allows each job " : "may give each job ") + amount + " on a node";
            case USER -> (owner instanceof Qos ? "allows each user " : "may have ") + amount;
            case ACCOUNT -> "allows each account " + amount;
            case GROUP -> (owner instanceof Qos ? "allows " : "may use ") + amount + " in all";
        };
        return Character.toUpperCase(owner.label().charAt(0)) + owner.label().substring(1) + " " + allows + " (" + limit
                + ").";
    }
}
