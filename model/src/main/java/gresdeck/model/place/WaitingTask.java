package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.accounting.Charge;
import gresdeck.model.cluster.Job;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A waiting job, or one task of an array, while the queue is played forward. */
final class WaitingTask {
    /** One partition and set of features in which it could run, and its request there as limits see it. */
    record Way(NodeFit fit, JobNeeds needs, Optional<Submitter> submitter, Optional<Charge> charge) {}

    /** What Slurm's backfill scheduler takes for a job without a time limit. */
    private static final long YEAR_SECONDS = 365 * 24 * 3600L;

    final Job job;
    final Request request;
    final List<Way> ways;

    /** Its place in the queue. */
    final int rank;

    /** The id that its run gets. */
    final long id;

    /** Such as 8_3 for a task. */
    final String label;

    /** The time that it needs to start. With --time-min, the backfill scheduler shortens its limit to fit. */
    final long seconds;

    long notBefore;
    List<Job> preempted = List.of();

    @Nullable
    Job run;

    /** Why its start cannot be told, or why it has none. */
    String obstacle = "";

    WaitingTask(Job job, long id, String label, Request request, List<Way> ways, int rank) {
        this.job = job;
        this.id = id;
        this.label = label;
        this.request = request;
        this.ways = ways;
        this.rank = rank;
        seconds = request.minTime
                .or(() -> Optional.ofNullable(job.timing().limit()))
                .map(Duration::toSeconds)
                .orElse(YEAR_SECONDS);
        Instant begin = job.timing().start();
        notBefore = begin != null && job.reason().equals("BeginTime") ? begin.getEpochSecond() : 0;
    }

    /** From when it would start on these nodes. It refuses more switches than it asked for, until its wait for them is over. */
    long acceptsFrom(Stream<String> nodes, Way way, Pool pool) {
        JobNeeds needs = way.needs();
        return needs.maxSwitches > 0
                        && pool.tree(needs.partition)
                                .filter(tree -> tree.leavesOf(nodes) > needs.maxSwitches)
                                .isPresent()
                ? requireNonNullElse(job.timing().submitted(), pool.now)
                        .plus(needs.switchWait)
                        .getEpochSecond()
                : 0;
    }

    /** Of its first task, or 0 if it is no array. */
    static long firstIndexOf(Job job) {
        return job.label().contains("_") ? JobNeeds.number(job.label().replaceFirst(".*_\\[?(\\d*).*", "$1")) : 0;
    }

    /** The id by which dependencies name it: the array's, for a task. */
    static String familyOf(Job job) {
        int mark = job.label().indexOf('_');
        return mark < 0 ? Long.toString(job.id()) : job.label().substring(0, mark);
    }
}
