package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.queue.JobPriority;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Why a job in the queue waits.
 *
 * @param details further sentences: the jobs ahead, other limits, and Slurm's own plan
 * @param forecast empty where a hold, a dependency or a begin time keeps it waiting
 */
public record WaitExplanation(String headline, List<String> details, String request, Optional<Forecast> forecast) {
    private static final int JOBS_LISTED = 5;

    public static WaitExplanation of(Pool pool, Job job) {
        if (!job.isPending()) {
            return new WaitExplanation(
                    "Job " + job.label() + " is not waiting: it is " + Words.lower(Words.printable(job.state())) + ".",
                    List.of(),
                    "",
                    Optional.empty());
        }
        Request request = JobRequest.withOwner(job, pool.cluster);
        String slurmsReason = "Slurm says that " + WaitReasons.explain(job.reason());
        Optional<String> condition = WaitConditions.explain(pool, job);
        if (condition.isPresent()) {
            Schedule.Row row = Schedule.rowOf(pool, request, job.id());
            return new WaitExplanation(
                    (slurmsReason + " " + condition.get()).strip(),
                    row.start().isPresent()
                                    || (row.outcome() == Schedule.Outcome.NEVER
                                            && !job.reason().equals("DependencyNeverSatisfied"))
                            ? List.of(Forecast.estimate(row, pool.now).strip())
                            : List.of(),
                    request.toString(),
                    Optional.empty());
        }
        Forecast forecast = Forecast.of(pool, request, job.id());
        Optional<Job> blocked = forecast.placement().starts() ? blockedComponent(pool, job) : Optional.empty();
        if (blocked.isPresent()) {
            WaitExplanation other = of(pool, blocked.get());
            return new WaitExplanation(
                    "All parts of a heterogeneous job start together, and "
                            + blocked.get().label() + " cannot. " + other.headline(),
                    other.details(),
                    other.request(),
                    other.forecast());
        }
        List<LimitCheck.Hold> holds =
                SubmitCheck.of(pool, request).isPresent() ? List.of() : Prediction.holdsOf(pool, request, job.id());
        String cause = holds.stream()
                .filter(hold -> hold.use().reasonCode().equals(job.reason()))
                .findFirst()
                .map(hold -> describe(hold, pool))
                .orElseGet(() -> describe(forecast, pool));
        Stream<String> otherLimits = holds.stream()
                .filter(hold -> !cause.contains(hold.use().rule()))
                .map(hold -> "Another limit also holds it. " + describe(hold, pool))
                .distinct();
        boolean never = forecast.scheduled()
                .filter(row -> row.outcome() == Schedule.Outcome.NEVER)
                .isPresent();
        Stream<String> estimate = forecast
                .scheduled()
                .filter(row -> row.start().isPresent() && !cause.contains(Forecast.estimate(row, pool.now)))
                .map(row -> Forecast.estimate(row, pool.now).strip())
                .stream();
        List<String> details = Stream.of(
                        estimate,
                        plan(pool, job).filter(unused -> !never).stream(),
                        jobsAhead(pool, request, job).stream(),
                        otherLimits)
                .flatMap(lines -> lines)
                .toList();
        return new WaitExplanation(cause + " " + slurmsReason, details, request.toString(), Optional.of(forecast));
    }

    private static String describe(LimitCheck.Hold hold, Pool pool) {
        return hold.sentence(pool.now)
                + (hold.isPermanent() ? " It never starts unless the job or the limit is changed." : "");
    }

    private static String describe(Forecast forecast, Pool pool) {
        Placement placement = forecast.placement();
        if (placement.lacksRoom()) {
            String obstacles = forecast.passedOver().stream()
                    .sorted(Comparator.comparingInt(passed -> -passed.nodes().size()))
                    .limit(2)
                    .map(PassedOver::sentence)
                    .collect(joining(". "));
            String estimate = forecast.scheduled()
                    .map(row -> Forecast.estimate(row, pool.now))
                    .orElse("");
            return "There is no room for it now." + (obstacles.isEmpty() ? "" : " " + Words.printable(obstacles) + ".")
                    + estimate;
        }
        return switch (placement.outcome()) {
            case STARTS ->
                placement.preempts().isEmpty()
                        ? "There is room for it on " + placement.where()
                                + ", and Gresdeck finds nothing that holds it. Slurm may not have looked at"
                                + " it since that changed."
                        : "It can start on " + placement.where() + " by preempting "
                                + new Occupancy(placement.preempts(), false).names() + ".";
            case UNKNOWN -> "The cause is not known. " + placement.reason();
            case REFUSED -> "It cannot start as the cluster is. " + placement.reason();
            case WAITS -> placement.reason();
        };
    }

    private static Optional<String> plan(Pool pool, Job job) {
        String nodes = job.field("SchedNodeList");
        return Optional.ofNullable(job.timing().start())
                .filter(pool.now::isBefore)
                .map(start -> "Slurm expects it to start at " + Times.clock(start, pool.now)
                        + (nodes.isEmpty() ? "" : " on " + Words.printable(nodes))
                        + ". Slurm's plan leaves out the jobs that limits or dependencies hold now.");
    }

    private static List<String> jobsAhead(Pool pool, Request request, Job job) {
        if (!job.reason().equals("Priority")) {
            return List.of();
        }
        JobsAhead queue = new JobsAhead(pool, Allocator.needs(pool, request).get(0), job.id());
        List<Job> ahead = queue.ahead(job.priority());
        Stream<String> listed = ahead.stream()
                .limit(JOBS_LISTED)
                .map(other -> "Ahead of it: " + other.mention() + ", "
                        + (queue.tier(other) > queue.ownTier()
                                ? "because its partition has a higher PriorityTier."
                                : lead(pool, job, other)));
        return Stream.concat(
                        listed,
                        Stream.of((ahead.size() - JOBS_LISTED) + " more are ahead of it.")
                                .filter(unused -> ahead.size() > JOBS_LISTED))
                .toList();
    }

    private static String lead(Pool pool, Job job, Job other) {
        if (other.priority() == job.priority()
                || pool.cluster.config().get("PriorityType").contains("basic")) {
            return "because it was submitted earlier.";
        }
        Function<Job, Optional<JobPriority>> factors = one -> pool.facts.priorities().value().stream()
                .flatMap(List::stream)
                .filter(row -> row.job() == one.id())
                .findFirst();
        return "with priority " + other.priority() + " against " + job.priority() + "."
                + factors.apply(job)
                        .flatMap(own -> factors.apply(other).flatMap(own::lead))
                        .map(factor -> " The deciding factor is " + factor + ".")
                        .orElse(" The factors are not known.");
    }

    private static Optional<Job> blockedComponent(Pool pool, Job job) {
        String labelPrefix = job.label().substring(0, job.label().indexOf('+') + 1);
        return labelPrefix.isEmpty()
                ? Optional.empty()
                : pool.cluster.jobs().stream()
                        .filter(part -> part.isPending()
                                && part.label().startsWith(labelPrefix)
                                && !Allocator.place(pool, JobRequest.of(part)).starts())
                        .findFirst();
    }

    public static boolean isAboutResources(Job job) {
        return job.reason()
                .matches("|Resources|Priority|ReqNodeNotAvail.*|Nodes_required.*|Nodes"
                        + " required.*|Partition.*|BadConstraints|NodeDown|Reservation");
    }
}
