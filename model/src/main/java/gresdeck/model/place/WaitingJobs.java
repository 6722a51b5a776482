package gresdeck.model.place;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.NextState;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Sorts the queue as Slurm does, and sets aside the jobs that never start or whose start cannot be told. */
final class WaitingJobs {
    private record Verdict(Schedule.Outcome outcome, String reason, String topic) {}

    private record Turn(Job job, long tier, long family, long firstIndex) {}

    private static final Comparator<Turn> ORDER = Comparator.comparing(
                    (Turn turn) -> !turn.job.field("Reservation").isEmpty())
            .thenComparingLong(Turn::tier)
            .thenComparingLong(turn -> turn.job.priority())
            .reversed()
            .thenComparing(turn -> turn.job.id() == Prediction.NEW_JOB)
            .thenComparing(turn -> requireNonNullElse(turn.job.timing().submitted(), Instant.MIN))
            .thenComparingLong(Turn::family)
            .thenComparingLong(Turn::firstIndex)
            .thenComparingLong(turn -> turn.job.id());

    private static final Verdict TOO_DEEP = new Verdict(
            Schedule.Outcome.NOT_ESTIMATED, "At most " + Schedule.DEPTH + " jobs and array tasks are estimated.", "");
    private static final Verdict IN_SEGMENTS = unknown(
            "No block has enough nodes for it. It can start if it has a --segment, which this Slurm does not show.");
    private static final String DEPENDENCY = "a dependency";
    private static final String PARTITION = "a rule of the partition or QOS";
    static final String REQUEST = "no node fits";

    /** These do not change which nodes have room. */
    private static final List<String> PERSONAL = List.of("time", "uid", "account", "qos", "licenses");

    /** Slurm's reasons that no job's end removes. */
    private static final String HELD_FOR_GOOD =
            "PartitionNodeLimit|PartitionConfig|Invalid.*|.*NotAllowed|MaxMemPerLimit|BurstBuffer.*";

    /** The jobs that are played forward. */
    final List<WaitingTask> tasks = new ArrayList<>();

    final NodeCalendar calendar;

    private final Pool pool;
    private final Pool empty;
    private final List<Job> jobs;
    private final List<WaitingTask> lastOfCutArrays = new ArrayList<>();
    private final Map<Long, Verdict> verdicts = new HashMap<>();
    private final Map<Map<String, String>, NodeFit> fits = new HashMap<>();
    private final Map<NodeFit, Placement> onEmptyCluster = new HashMap<>();
    private final boolean namesOwners;
    private long nextTaskId = -1_000_000;

    WaitingJobs(Pool pool) {
        this(pool, pool.jobs().stream().filter(Job::isPending).toList());
    }

    WaitingJobs(Pool pool, List<Job> waiting) {
        this(pool, waiting, Optional.empty());
    }

    /** With a request that is not yet in the queue. Those behind it could only fill gaps, and are left out. */
    WaitingJobs(Pool pool, Request extra) {
        this(
                pool,
                Stream.concat(
                                pool.jobs().stream().filter(Job::isPending),
                                Stream.of(Prediction.asSubmitted(pool, extra)))
                        .toList(),
                Optional.of(extra));
    }

    private WaitingJobs(Pool pool, List<Job> waiting, Optional<Request> extra) {
        this.pool = pool;
        empty = pool.afterAllJobs()
                .withReturned(node -> pool.facts.workLeft().apply(node).isPresent());
        calendar = new NodeCalendar(pool);
        namesOwners = Stream.of(pool.resources)
                        .anyMatch(free -> !free.tenants.keptFor().isEmpty())
                || waiting.stream()
                        .anyMatch(job -> !Tenants.of(List.of(job)).keptFor().isEmpty());
        jobs = waiting.stream()
                .map(job -> new Turn(
                        job,
                        JobsAhead.tier(pool, job),
                        JobNeeds.number(WaitingTask.familyOf(job)),
                        WaitingTask.firstIndexOf(job)))
                .sorted(ORDER)
                .map(Turn::job)
                .toList();
        int examined = 0;
        for (Job job : jobs) {
            boolean isExtra = extra.isPresent() && job.id() == Prediction.NEW_JOB;
            if (tasks.size() >= Schedule.DEPTH || examined >= 2 * Schedule.DEPTH) {
                verdicts.put(job.id(), TOO_DEEP);
            } else if (!isExtra && job.isHeld() && !job.reason().equals("BadConstraints")) {
                verdicts.put(job.id(), unknown("It is held until someone releases it."));
            } else {
                examined++;
                add(job, isExtra ? extra : Optional.empty()).ifPresent(verdict -> verdicts.put(job.id(), verdict));
            }
            if (isExtra) {
                break;
            }
        }
    }

    boolean lacksLimits() {
        return pool.cluster.config().enforcesLimits()
                && pool.facts.accounting().value().isEmpty();
    }

    private Optional<Verdict> add(Job job, Optional<Request> given) {
        if (job.reason().equals("DependencyNeverSatisfied")) {
            return Optional.of(never(
                    DEPENDENCY,
                    "Its dependency " + Words.printable(job.field("Dependency")) + " can no longer be met."));
        }
        if (job.label().contains("+")) {
            return Optional.of(unknown("Heterogeneous jobs are not modelled."));
        }
        if (lacksLimits() && WaitReasons.isLimit(job.reason())) {
            return Optional.of(unknown("A limit holds it, and the limits are not known."));
        }
        try {
            return add(job, given.orElseGet(() -> JobRequest.withOwner(job, pool.cluster)));
        } catch (BadInputException unreadable) {
            return Optional.of(unknown("Its request could not be read."));
        }
    }

    private Optional<Verdict> add(Job job, Request request) {
        Optional<String> doubt = Unmodelled.inRequest(pool, request);
        if (doubt.isPresent()) {
            return doubt.map(WaitingJobs::unknown);
        }
        Optional<String> refusal = SubmitCheck.lacking(pool, request);
        if (refusal.isPresent()) {
            return refusal.map(why -> never(REQUEST, why));
        }
        List<WaitingTask.Way> ways = new ArrayList<>();
        List<Verdict> obstacles = new ArrayList<>();
        Allocator.needs(pool, request).forEach(needs -> way(job, needs, ways).ifPresent(obstacles::add));
        if (ways.isEmpty()) {
            return obstacles.stream().max(Comparator.comparing(Verdict::outcome));
        }
        if (job.isHeld() && job.id() != Prediction.NEW_JOB) {
            return Optional.of(never(
                    "held as BadConstraints",
                    "Slurm holds it as BadConstraints. It could run now, after 'scontrol release " + job.id() + "'."));
        }
        if (job.reason().matches(HELD_FOR_GOOD)) {
            return Optional.of(unknown("Slurm gives the reason " + Words.printable(job.reason())
                    + ", and Gresdeck does not find its cause."));
        }
        addTasks(job, request, ways);
        return Optional.empty();
    }

    /** An array that is too large gets half of the depth that is left, so that the jobs behind it can have a start too. */
    private void addTasks(Job job, Request request, List<WaitingTask.Way> ways) {
        int room = Schedule.DEPTH - tasks.size();
        long all = Charge.arrayTasks(job);
        long count = all <= room ? all : (room + 1) / 2;
        long[] indices = Charge.taskIndices(job.label()).limit(count).toArray();
        for (int i = 0; i < count; i++) {
            String label = i < indices.length ? WaitingTask.familyOf(job) + "_" + indices[i] : job.label();
            tasks.add(new WaitingTask(job, i == 0 ? job.id() : nextTaskId--, label, request, ways, tasks.size()));
        }
        if (count < all) {
            lastOfCutArrays.add(tasks.get(tasks.size() - 1));
        }
    }

    /** Whether tasks that were left out would be ahead of it in the queue by then. */
    private boolean mayMeetTasksLeftOut(WaitingTask task) {
        return lastOfCutArrays.stream()
                .anyMatch(last -> last.rank < task.rank
                        && (task.run == null
                                || (last.run != null
                                        && !requireNonNull(task.run.timing().start())
                                                .isBefore(requireNonNull(
                                                        last.run.timing().start())))));
    }

    /** A running job that a preemption would put back in the queue. Empty if it could not start again. */
    Optional<WaitingTask> requeued(Job running) {
        List<WaitingTask.Way> ways = new ArrayList<>();
        try {
            Request request = JobRequest.withOwner(running, pool.cluster);
            Allocator.needs(pool, request).forEach(needs -> way(running, needs, ways));
            int rank = tasks.stream()
                    .filter(task -> task.job.priority() < running.priority())
                    .mapToInt(task -> task.rank)
                    .findFirst()
                    .orElse(tasks.size());
            return Optional.of(new WaitingTask(running, running.id(), running.label(), request, ways, rank))
                    .filter(task -> !ways.isEmpty());
        } catch (BadInputException unreadable) {
            return Optional.empty();
        }
    }

    /** Adds the way, or says why the job cannot take it. */
    private Optional<Verdict> way(Job job, JobNeeds needs, List<WaitingTask.Way> ways) {
        Optional<Submitter> submitter = Submitter.ifNeeded(pool, needs);
        String state = needs.partition.setting("State");
        if (state.matches("DOWN|INACTIVE")) {
            return Optional.of(never(
                    "a closed partition",
                    "Its partition is " + Words.lower(state) + ", until an admin sets State=UP."));
        }
        Optional<Placement> objection = PartitionRules.excess(
                        pool, needs, submitter.map(one -> one.qos().flags()).orElse(List.of()))
                .or(() -> submitter.flatMap(one -> one.objection(pool, needs)));
        if (objection.isPresent()) {
            return Optional.of(never(PARTITION, objection.get().reason().replace(Placement.NEVER_STARTS, "")));
        }
        NodeFit fit = fitOf(needs);
        List<Allocation> allocations =
                onEmptyCluster.computeIfAbsent(fit, key -> fit.placeOn(empty)).allocations();
        Optional<LimitCheck> limits = submitter
                .filter(known -> pool.cluster.config().enforcesLimits())
                .map(known -> new LimitCheck(pool, needs, known));
        if (allocations.isEmpty()) {
            // A limit that it can never meet outlasts the nodes' absence.
            return Unmodelled.ofWait(pool, needs)
                    .map(WaitingJobs::unknown)
                    .or(() -> limits.filter(check -> !needs.takesMaxNodes)
                            .flatMap(check -> Optional.of(fit.placeOn(pool.idle()))
                                    .filter(Placement::starts)
                                    .flatMap(idle -> aboveALimit(
                                            check,
                                            SimulatedJob.of(
                                                    job,
                                                    job.id(),
                                                    needs,
                                                    idle.allocations(),
                                                    null,
                                                    job.timing().limit())))))
                    .or(() -> Optional.of(fitsOnlyInSegments(job, needs) ? IN_SEGMENTS : withoutRoom(fit)));
        }
        Job asked = SimulatedJob.of(
                job, job.id(), needs, allocations, null, job.timing().limit());
        Optional<Verdict> byLimit = limits.flatMap(
                check -> check.unmodelled(asked).map(WaitingJobs::unknown).or(() -> aboveALimit(check, asked)));
        if (byLimit.isPresent() && needs.takesMaxNodes) {
            // A range of nodes can still start with its fewest.
            return way(
                    job,
                    new JobNeeds(needs.request.with("nodes", Integer.toString(needs.minNodes)), needs.partition, pool),
                    ways);
        }
        if (byLimit.isEmpty()) {
            ways.add(new WaitingTask.Way(
                    fit,
                    needs,
                    submitter,
                    limits.flatMap(check -> Charge.of(asked, check.submitter().accounting(), pool.cluster, pool.now))
                            .map(Charge::anywhere)));
        }
        return byLimit;
    }

    private boolean fitsOnlyInSegments(Job job, JobNeeds needs) {
        return job.id() != Prediction.NEW_JOB
                && Unmodelled.mayHideSegment(pool, needs)
                && fitOf(new JobNeeds(needs.request.with("segment", "1"), needs.partition, pool))
                        .placeOn(empty)
                        .starts();
    }

    boolean mayHideSegments() {
        return tasks.stream()
                .flatMap(task -> task.ways.stream())
                .anyMatch(way -> Unmodelled.mayHideSegment(pool, way.needs()));
    }

    private Optional<Verdict> aboveALimit(LimitCheck check, Job asked) {
        return check.holds(asked).stream()
                .filter(hold -> hold.isPermanent() && hold.use().limit().kind().measure != LimitKind.Measure.SUBMITTED)
                .findFirst()
                .map(hold -> never("above a limit", hold.sentence(pool.now)));
    }

    private NodeFit fitOf(JobNeeds needs) {
        Map<String, String> shape = new HashMap<>(needs.request.options);
        shape.keySet().removeAll(PERSONAL);
        shape.put("partition", needs.partition.name());
        shape.put(Request.OWNER, namesOwners ? needs.request.user() : "");
        return fits.computeIfAbsent(
                shape, key -> new NodeFit(new JobNeeds(needs.request, needs.partition, pool), calendar));
    }

    private Verdict withoutRoom(NodeFit fit) {
        Pool later = empty.withReturned(WaitingJobs::returnsUnaided);
        if (fit.placeOn(later).starts()) {
            return unknown("It needs nodes that are rebooting, powering down or set to resume later.");
        }
        if (fit.placeOn(later.withReturned(Node::isDrainedByGresdeck)).starts()) {
            return unknown(
                    "It needs nodes that a Gresdeck change has drained, and can start once that change returns them.");
        }
        List<String> away = fit.placeOn(pool.idle()).allocations().stream()
                .map(Allocation::node)
                .filter(node -> !later.isInService(node))
                .toList();
        return never(
                away.isEmpty() ? REQUEST : "nodes out of service",
                away.isEmpty()
                        ? "Even on an empty cluster, the nodes of its "
                                + (fit.needs.request.has("reservation") ? "reservation" : "partition")
                                + " could not run it."
                        : "It needs nodes that are out of service, such as " + Words.shortened(Hostlist.fold(away), 60)
                                + ", and waits until they return.");
    }

    static boolean returnsUnaided(Node node) {
        NodeState state = node.state();
        return state.next() == NextState.RESUME
                || (state.hasReboot()
                        && (state.afterReboot().equals("in service")
                                || (node.reason() != null
                                        && node.reason().text().startsWith("Reboot ASAP"))))
                || (state.has(NodeFlag.POWERING_DOWN) && !node.isOutOfService());
    }

    private static Verdict never(String topic, String reason) {
        return new Verdict(Schedule.Outcome.NEVER, reason, topic);
    }

    private static Verdict unknown(String reason) {
        return new Verdict(Schedule.Outcome.UNKNOWN, reason, "");
    }

    /** A job that depends on one that never starts shares its fate. */
    private Verdict verdictOn(WaitingTask task, Set<String> stuck) {
        Optional<String> other = Dependency.of(task.job).stuckOn(stuck);
        if (task.run == null && other.isPresent()) {
            return never(DEPENDENCY, "It depends on job " + other.get() + ", which never starts.");
        }
        if (mayMeetTasksLeftOut(task)) {
            return TOO_DEEP;
        }
        return task.run != null && task.obstacle.isEmpty()
                ? new Verdict(Schedule.Outcome.STARTS, "", "")
                : unknown(task.obstacle);
    }

    List<Schedule.Row> rows() {
        Map<Long, WaitingTask> firstTasks = new HashMap<>();
        tasks.forEach(task -> firstTasks.putIfAbsent(task.job.id(), task));
        Set<String> stuck = new HashSet<>();
        Map<Long, Schedule.Row> rows = new HashMap<>();
        for (Job job : jobs.stream().sorted(Comparator.comparingLong(Job::id)).toList()) {
            WaitingTask task = firstTasks.get(job.id());
            Verdict verdict = task == null ? verdicts.getOrDefault(job.id(), unknown("")) : verdictOn(task, stuck);
            Optional<Job> run = Optional.ofNullable(task)
                    .filter(one -> verdict.outcome() == Schedule.Outcome.STARTS)
                    .map(one -> one.run);
            if (verdict.outcome() == Schedule.Outcome.NEVER) {
                stuck.add(WaitingTask.familyOf(job));
            }
            rows.put(
                    job.id(),
                    new Schedule.Row(
                            job,
                            verdict.outcome(),
                            run,
                            verdict.reason(),
                            verdict.topic(),
                            task == null ? List.of() : task.preempted));
        }
        return jobs.stream().map(job -> requireNonNull(rows.get(job.id()))).toList();
    }
}
