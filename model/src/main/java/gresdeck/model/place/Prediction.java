package gresdeck.model.place;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.NodeState;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.fact.Answer;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The whole prediction: access, limits, licences, nodes, the jobs ahead and preemption. What it cannot tell is "unknown". */
public final class Prediction {
    /** The id of a request that is not in the queue. */
    static final long NEW_JOB = 0;

    private final Pool pool;
    private final JobNeeds needs;
    private final long id;
    private final String partition;
    private final Optional<Submitter> submitter;
    private final Optional<LimitCheck> limits;

    private Prediction(Pool pool, JobNeeds needs, long id) {
        this.pool = pool;
        this.needs = needs;
        this.id = id;
        partition = needs.partition.name();
        submitter = Submitter.ifNeeded(pool, needs);
        limits = submitter
                .filter(known -> pool.cluster.config().enforcesLimits())
                .map(known -> new LimitCheck(pool, needs, known));
    }

    public static Placement of(Pool pool, Request request) {
        return of(pool, request, NEW_JOB);
    }

    /** With the id of a waiting job, it skips what Slurm tests only at submission. */
    static Placement of(Pool pool, Request request, long id) {
        if (Stream.of(pool.resources)
                .allMatch(free -> free.node.capacity().equals(Capacity.UNKNOWN)
                        || free.node.state().equals(NodeState.UNKNOWN))) {
            return Placement.unknown("", "The nodes are not known. Add the output of 'scontrol -d show node'.");
        }
        Optional<String> plugin = pluginDoubt(pool, request, id);
        if (plugin.isPresent()) {
            return Placement.unknown("", plugin.get());
        }
        Placement placement = ofModel(pool, request, id);
        Optional<String> doubt = Unmodelled.inRequest(pool, request)
                .filter(unused -> SubmitCheck.of(pool, request).isEmpty())
                .or(() -> missingUser(pool, request, placement, id))
                .or(() -> missingInput(pool, request, placement, id));
        return doubt.map(reason -> unknown(reason, placement)).orElse(placement);
    }

    /** Empty for a job that is in the queue, and where the request supposes that plugins change nothing. */
    static Optional<String> pluginDoubt(Pool pool, Request request, long id) {
        return Unmodelled.inPlugins(pool.cluster.config())
                .filter(unused -> id == NEW_JOB && !request.has(Request.NO_PLUGINS));
    }

    private static Placement ofModel(Pool pool, Request request, long id) {
        return Allocator.best(
                pool,
                request,
                needs -> new Prediction(pool, needs, id)
                        .withDefaultTime()
                        .withinNodeLimit()
                        .place());
    }

    private static Placement unknown(String reason, Placement otherwise) {
        return Placement.unknown(
                otherwise.partition(),
                reason
                        + switch (otherwise.outcome()) {
                            case STARTS -> " Apart from that, there is room on " + otherwise.where() + ".";
                            case UNKNOWN -> " " + otherwise.reason();
                            case WAITS, REFUSED ->
                                otherwise.lacksRoom()
                                        ? " Apart from that, there is no room for it now."
                                        : " Apart from that: " + otherwise.reason();
                        });
    }

    /** With --exclusive=user, the users who have jobs on a node get another answer than the rest. */
    private static Optional<String> missingUser(Pool pool, Request request, Placement placement, long id) {
        if (!request.user().isEmpty()) {
            return Optional.empty();
        }
        return Stream.of(pool.resources)
                .filter(free -> request.get("exclusive").equals("user")
                        || !free.tenants.keptFor().isEmpty())
                .flatMap(free -> free.tenants.jobs().stream())
                .map(Job::user)
                .distinct()
                .filter(user ->
                        !ofModel(pool, request.with(Request.OWNER, user), id).equals(placement))
                .findFirst()
                .map(user -> "With --exclusive=user, " + Words.printable(user)
                        + " would get another answer. Name the user with --uid.");
    }

    /** Input that is missing matters only if the answer changes with it. */
    private static Optional<String> missingInput(Pool pool, Request request, Placement placement, long id) {
        if (placement.starts()) {
            return id == NEW_JOB ? Unmodelled.inPartialInput(pool) : Optional.empty();
        }
        if (pool.cluster.nodes().stream().anyMatch(node -> node.count(Gpu.Use.UNKNOWN) > 0)
                && ofModel(pool.withUnknownGpusFree(), request, id).starts()) {
            return Optional.of(
                    "Which GPUs are in use is not known. The output of 'scontrol -d show node', with -d, says so.");
        }
        boolean namesMemory = Stream.of("mem", "mem-per-cpu", "mem-per-gpu").anyMatch(request::has);
        boolean defaultsAreKnown = !pool.cluster.config().get("SelectType").isEmpty()
                && !pool.cluster.context().partitions().isEmpty();
        return namesMemory
                        || defaultsAreKnown
                        || !ofModel(pool, request.with("mem", "1"), id).starts()
                ? Optional.empty()
                : Optional.of("It depends on the default memory, which is not known. Add the output of 'scontrol"
                        + " show config' and 'scontrol show partition', or give --mem.");
    }

    private Prediction withDefaultTime() {
        return limits.filter(unused -> !needs.request.has("time"))
                .flatMap(check -> check.defaultTime(job(List.of())))
                .map(time -> new Prediction(
                        pool,
                        new JobNeeds(
                                needs.request.with("time", Long.toString(time.toMinutes())), needs.partition, pool),
                        id))
                .orElse(this);
    }

    private Prediction withinNodeLimit() {
        return limits.stream()
                .flatMapToLong(check -> check.maxNodes(job(List.of())).stream())
                .mapToObj(max -> new Prediction(pool, new JobNeeds(needs.request, needs.partition, pool, max), id))
                .findFirst()
                .orElse(this);
    }

    /** At submission Slurm counts the full time limit, the fewest nodes of a range, and not the rest of an exclusive node. */
    private Optional<Placement> refusalByLimit(List<LimitCheck.Hold> holds) {
        if (id != NEW_JOB
                || limits.isEmpty()
                || (needs.request.minTime.isEmpty() && holds.stream().noneMatch(limits.get()::refuses))) {
            return Optional.empty();
        }
        Request least = needs.request.with("exclusive", null).with("time-min", null);
        least = needs.takesMaxNodes ? least.with("nodes", Integer.toString(needs.minNodes)) : least;
        JobNeeds asked = new JobNeeds(least, needs.partition, pool);
        return new Prediction(pool, asked, id)
                .holds(Allocator.onNodes(pool, asked)).stream()
                        .filter(limits.orElseThrow()::refuses)
                        .findFirst()
                        .map(hold -> Placement.refused(partition, hold.sentence(pool.now)));
    }

    private Job job(List<Allocation> allocations) {
        return SimulatedJob.of(id, pool, needs, allocations, false);
    }

    private Placement place() {
        Optional<Placement> byPartition = PartitionRules.objection(
                pool, needs, submitter.map(known -> known.qos().flags()).orElse(List.of()));
        Placement onNodes = Allocator.onNodes(pool, needs);
        List<LimitCheck.Hold> holds = holds(onNodes);
        List<Placement> objections = Stream.of(
                        withoutSubmitter(),
                        submitter.flatMap(known -> known.objection(pool, needs)),
                        new Access(pool, needs, submitter).objection().filter(unused -> id == NEW_JOB),
                        refusalByLimit(holds),
                        byPartition.isPresent()
                                ? Optional.<Placement>empty()
                                : Optional.of(onNodes).filter(found -> found.outcome() == Placement.Outcome.REFUSED),
                        StartConditions.objection(pool, needs),
                        byPartition,
                        firstHold(holds.stream()))
                .flatMap(Optional::stream)
                .toList();
        Optional<Placement> decided = objections.stream()
                .filter(one -> one.outcome() == Placement.Outcome.REFUSED)
                .findFirst()
                .or(() -> objections.stream().findFirst());
        if (decided.isPresent()) {
            return decided.get().outcome() == Placement.Outcome.UNKNOWN
                    ? unknown(decided.get().reason(), byPartition.orElse(onNodes))
                    : decided.get();
        }
        Placement placement = onNodes.lacksRoom()
                ? new Preemption(pool, needs, submitter).place().orElse(onNodes)
                : onNodes;
        return Licences.shortage(pool, needs)
                .map(reason -> Placement.waits(partition, "Licenses", reason))
                .orElseGet(() -> placement.starts() ? inTurn(placement) : withoutRoom(placement));
    }

    private Optional<Placement> withoutSubmitter() {
        if (submitter.isPresent() || !Submitter.isNeeded(pool.cluster.config())) {
            return Optional.empty();
        }
        Answer<Accounting> accounting = pool.facts.accounting();
        if (accounting.value().isEmpty()) {
            return Optional.of(Placement.unknown(
                    partition,
                    "Accounts and limits are enforced here, and they are not known. " + accounting.whyUnknown()));
        }
        return Optional.of(
                needs.request.has("uid")
                        ? Placement.refused(
                                partition, Submitter.whyNone(accounting.value().get(), needs))
                        : Placement.unknown(
                                partition,
                                "Accounts and limits are enforced here, so it depends on who submits. Name"
                                        + " the user with --uid."));
    }

    /** A job that has no room now is charged what it would get on an empty cluster. */
    private List<LimitCheck.Hold> holds(Placement onNodes) {
        return limits
                .map(check -> check.holds(job(onNodes.starts() ? onNodes.allocations() : onEmptyCluster())))
                .orElse(List.of())
                .stream()
                .filter(hold -> id == NEW_JOB || hold.use().limit().kind().measure != LimitKind.Measure.SUBMITTED)
                .filter(hold -> hold.use().limit().tres().isEmpty()
                        || !limits.orElseThrow().areScaled(hold.job().job()))
                .toList();
    }

    static List<LimitCheck.Hold> holdsOf(Pool pool, Request request, long id) {
        return Allocator.needs(pool, request).stream()
                .flatMap(needs -> new Prediction(pool, needs, id).holds(Allocator.onNodes(pool, needs)).stream())
                .toList();
    }

    private Optional<Placement> firstHold(Stream<LimitCheck.Hold> holds) {
        return holds.findFirst()
                .map(hold -> Placement.waits(
                        partition,
                        hold.use().reasonCode(),
                        hold.sentence(pool.now) + (hold.isPermanent() ? Placement.NEVER_STARTS : "")));
    }

    /** Whether the end of running jobs would make room, while reservations and drains stay as they are. */
    private boolean fitsLater() {
        return !NodeChoice.choose(pool.afterAllJobs().at(pool.now), needs).isEmpty();
    }

    private Placement inTurn(Placement alone) {
        Optional<String> doubt = Unmodelled.ofStart(pool, needs, alone).or(this::unmodelledLimit);
        JobsAhead queue = new JobsAhead(pool, needs, id);
        if (doubt.isPresent()
                || !alone.preempts().isEmpty()
                || queue.competitors().isEmpty()) {
            return doubt.map(reason -> unknown(reason, alone)).orElse(alone);
        }
        PriorityEstimate priority = priority(alone.allocations());
        Placement worst = queue.place(priority.low(), alone);
        return worst.equals(queue.place(priority.high(), alone))
                        || (!worst.starts()
                                && !queue.place(priority.high(), alone).starts())
                ? worst
                : unknown(
                        "It depends on its priority, which would be too close to that of waiting jobs to tell.", alone);
    }

    private Optional<String> unmodelledLimit() {
        return limits.flatMap(check -> check.unmodelled(job(List.of())));
    }

    private Placement withoutRoom(Placement placement) {
        if (!placement.lacksRoom()) {
            return placement;
        }
        Optional<String> doubt = Unmodelled.ofWait(pool, needs);
        if (doubt.isPresent()) {
            return unknown(doubt.get(), placement);
        }
        if (!fitsLater()) {
            boolean forMaintenance =
                    pool.cluster.context().currentReservations().stream().anyMatch(Reservation::isMaintenance)
                            && !needs.reserved.isEmpty();
            boolean notBegun = pool.cluster.context().reservations().stream()
                    .anyMatch(one -> one.name().equals(needs.request.get("reservation"))
                            && one.startsIn(pool.now).isPresent());
            return Placement.waits(
                    partition,
                    notBegun
                            ? "Reservation"
                            : forMaintenance ? "ReqNodeNotAvail, Reserved for maintenance" : "ReqNodeNotAvail",
                    "");
        }
        JobsAhead queue = new JobsAhead(pool, needs, id);
        boolean behindOthers = !queue.competitors().isEmpty()
                && !queue.ahead(priority(onEmptyCluster()).low()).isEmpty();
        return Placement.waits(partition, behindOthers ? "Priority" : "Resources", "");
    }

    /** The record that a request would have in the queue, with the lowest priority that it could get. */
    static Job asSubmitted(Pool pool, Request request) {
        Prediction first = new Prediction(pool, Allocator.needs(pool, request).get(0), NEW_JOB).withDefaultTime();
        List<Allocation> allocations = first.onEmptyCluster();
        return SimulatedJob.waiting(
                first.job(allocations), first.priority(allocations).low());
    }

    public static Placement ofWaiting(Pool pool, Job job) {
        return of(pool, JobRequest.withOwner(job, pool.cluster), job.id());
    }

    private List<Allocation> onEmptyCluster() {
        return Allocator.onNodes(pool.idle(), needs.atSubmission(pool)).allocations();
    }

    private PriorityEstimate priority(List<Allocation> allocations) {
        return pool.cluster
                .job(id)
                .map(job -> new PriorityEstimate(job.priority(), job.priority()))
                .orElseGet(() -> PriorityEstimate.of(
                        pool, needs, submitter, Tres.parse(job(allocations).tres())));
    }
}
