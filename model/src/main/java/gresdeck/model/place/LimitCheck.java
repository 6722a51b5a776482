package gresdeck.model.place;

import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.accounting.Qos;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Tests a request against the limits of its partition's QOS, its own QOS and its associations. */
record LimitCheck(Pool pool, JobNeeds needs, Submitter submitter) {
    /** A limit that holds a job. */
    record Hold(LimitUse use, Charge job) {
        boolean isPermanent() {
            return use.neverFits(job);
        }

        /** The limit, its use, the jobs that use it, and when enough is free. */
        String sentence(Instant now) {
            Limit limit = use.limit();
            if (isPermanent()) {
                return use.rule()
                        + (job.minutesFor(limit).isEmpty()
                                        && limit.kind().measure.isOfTime()
                                ? " The job has no time limit."
                                : " The job asks for " + limit.describe(use.amountOf(job)) + ".");
            }
            String who = use.subject().isEmpty() ? "In use" : "In use by " + Words.printable(use.subject());
            List<String> jobs = use.jobs().stream()
                    .sorted(Comparator.comparingLong(one -> -use.amountOf(one)))
                    .map(one -> one.job().mention() + (limit.tres().isEmpty() ? "" : " with " + use.amountOf(one)))
                    .toList();
            return use.rule() + " " + who + ": " + limit.describe(use.used())
                    + (jobs.isEmpty() ? "" : ", through " + Words.some(jobs, 6)) + "."
                    + (limit.tres().isEmpty() ? "" : " The job needs " + use.amountOf(job) + " more.")
                    + use.freeFor(job, now).map(time -> enoughIsFree(time, now)).orElse("");
        }
    }

    static String enoughIsFree(Instant time, Instant now) {
        return " By their time limits, enough is free by " + Times.clock(time, now) + ".";
    }

    /** In the order in which Slurm tests them: jobs and time, then nodes, then other TRES. */
    List<Hold> holds(Job job) {
        return Charge.of(job, submitter.accounting(), pool.cluster, pool.now).stream()
                .flatMap(charge ->
                        pool.usage().orElseThrow().brokenBy(charge).stream().map(use -> new Hold(use, charge)))
                .sorted(Comparator.comparingInt(LimitCheck::phase)
                        .thenComparingInt(
                                hold -> hold.job().owners().indexOf(hold.use().owner())))
                .toList();
    }

    private static int phase(Hold hold) {
        LimitKind kind = hold.use().limit().kind();
        return switch (kind.measure) {
            case SUBMITTED -> 0;
            case JOBS, WALL -> 1;
            case TRES, MINUTES, RUN_MINUTES ->
                hold.isPermanent()
                                && kind.measure == LimitKind.Measure.TRES
                                && hold.use().limit().tres().equals(Tres.NODE)
                        ? 2
                        : 3;
        };
    }

    /** A limit on queued jobs always refuses. With DenyOnLimit, so does any that the job breaks by itself. */
    boolean refuses(Hold hold) {
        LimitKind.Measure measure = hold.use().limit().kind().measure;
        return measure == LimitKind.Measure.SUBMITTED
                || (hold.isPermanent()
                        && measure != LimitKind.Measure.JOBS
                        && hold.job().owners().stream()
                                .anyMatch(owner -> owner instanceof Qos qos && qos.has("DenyOnLimit")));
    }

    /** In a partition without DefaultTime, a job without a time limit gets its MaxWall, even if that is above MaxTime. */
    Optional<Duration> defaultTime(Job job) {
        return applyingTo(job)
                .filter(limit -> limit.kind() == LimitKind.WALL_PER_JOB
                        && Request.duration(needs.partition.setting("DefaultTime"))
                                .isEmpty())
                .map(limit -> Duration.ofMinutes(limit.value()))
                .findFirst();
    }

    /** Slurm picks no more nodes than a limit on nodes allows. */
    OptionalLong maxNodes(Job job) {
        return applyingTo(job)
                .filter(limit -> limit.tres().equals(Tres.NODE)
                        && limit.kind().measure == LimitKind.Measure.TRES
                        && limit.kind() != LimitKind.MIN_TRES)
                .mapToLong(Limit::value)
                .filter(max -> max >= needs.minNodes && max < needs.maxNodes)
                .min();
    }

    private Stream<Limit> applyingTo(Job job) {
        return Charge.of(job, submitter.accounting(), pool.cluster, pool.now).stream()
                .flatMap(charge -> pool.usage().orElseThrow().applyingTo(charge).stream())
                .map(LimitUse::limit);
    }

    /** Whether the limits' values are other than they read. */
    boolean areScaled(Job job) {
        return Charge.of(job, submitter.accounting(), pool.cluster, pool.now).stream()
                .flatMap(one -> one.owners().stream())
                .anyMatch(owner -> owner instanceof Qos qos && (qos.hasLimitFactor() || qos.has("Relative")));
    }

    Optional<String> unmodelled(Job job) {
        Optional<Charge> charge = Charge.of(job, submitter.accounting(), pool.cluster, pool.now);
        boolean limitsBilling = !needs.partition.setting("TRESBillingWeights").isEmpty()
                && charge.stream()
                        .flatMap(one -> one.owners().stream())
                        .flatMap(owner -> owner.limits().stream())
                        .anyMatch(limit -> limit.tres().equals("billing"));
        return Words.nonEmpty(
                        limitsBilling ? "A limit on billing applies, and TRESBillingWeights is not modelled." : "",
                        areScaled(job) ? "A QOS with LimitFactor or the flag Relative is not modelled." : "",
                        pool.cluster.context().jobsRead()
                                ? ""
                                : "What is used of the limits is not known, because the jobs are not.")
                .stream()
                .findFirst();
    }
}
