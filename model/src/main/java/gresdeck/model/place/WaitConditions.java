package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Explains the reasons for waiting that have nothing to do with free resources or limits. */
final class WaitConditions {
    private static final Pattern JOB_ID = Pattern.compile("(?<=:)\\d{1,10}");

    private WaitConditions() {}

    static Optional<String> explain(Pool pool, Job job) {
        String reason = job.reason();
        if (reason.startsWith("Dependency")) {
            return Optional.of(dependency(pool, job));
        }
        if (reason.startsWith("JobHeld") || reason.matches("JobHoldMaxRequeue|(?i).*[ _]held.*")) {
            return Optional.of((reason.equals("JobHeldUser") ? "Its owner or an administrator" : "An administrator")
                    + " can release it with 'scontrol release " + job.id() + "'.");
        }
        if (reason.equals("BeginTime")) {
            return Optional.of((job.field("Restarts").isEmpty()
                            ? ""
                            : "It was requeued, as after preemption or a node failure, and Slurm waits a"
                                    + " moment before it tries again. ")
                    + Optional.ofNullable(job.timing().start())
                            .map(start -> "It may start from " + Times.clock(start, pool.now) + ".")
                            .orElse(""));
        }
        if (reason.equals("JobArrayTaskLimit")) {
            return Optional.of(arrayLimit(pool, job));
        }
        return pool.cluster.context().reservations().stream()
                .filter(one -> reason.equals("Reservation")
                        && one.name().equals(job.field("Reservation"))
                        && one.startsIn(pool.now).isPresent())
                .findFirst()
                .map(one -> one.sentence(pool.now));
    }

    private static String dependency(Pool pool, Job job) {
        Stream<String> states = JOB_ID.matcher(job.field("Dependency"))
                .results()
                .limit(5)
                .flatMap(id -> pool.cluster.job(Long.parseLong(id.group())).stream())
                .map(other -> " Job " + other.label() + " (" + Words.printable(other.user()) + ") "
                        + (other.isPending()
                                ? "is waiting too"
                                : other.isOnNodes()
                                        ? "is running" + until(pool, other)
                                        : "has ended as " + Words.printable(other.state()))
                        + ".");
        return "It depends on " + Words.printable(job.field("Dependency")) + "." + states.collect(joining())
                + (job.reason().endsWith("NeverSatisfied")
                        ? " Cancel it, or clear the dependency with 'scontrol update JobId=" + job.id()
                                + " Dependency='."
                        : "");
    }

    private static String arrayLimit(Pool pool, Job job) {
        String array = job.label().substring(0, job.label().indexOf('_') + 1);
        List<Job> running = pool.cluster.jobs().stream()
                .filter(task ->
                        !array.isEmpty() && task.isOnNodes() && task.label().startsWith(array))
                .sorted(Comparator.comparing(task -> task.latestEnd().orElse(Instant.MAX)))
                .toList();
        String limit = job.label().contains("%")
                ? "The limit is " + job.label().replaceAll(".*%|\\D", "") + " at a time. "
                : "";
        return limit
                + (running.isEmpty()
                        ? ""
                        : "Running: " + new Occupancy(running, false).names() + ". The first runs"
                                + until(pool, running.get(0)) + ".");
    }

    private static String until(Pool pool, Job job) {
        return job.latestEnd()
                .map(end -> " until " + Times.clock(end, pool.now) + " at the latest")
                .orElse(" without a time limit");
    }
}
