package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Obstacle;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A placement with its reasons.
 *
 * @param unusable the GPUs that Slurm would give the job, though they are known not to work
 * @param passedOver the deciding constraint on each node that cannot take the job, folded by hostlist
 * @param advice the smallest change found that would let it start now
 * @param scheduled its place in the schedule, if it waits
 * @param withoutPlugins where a job_submit or cli_filter plugin makes it unknown, what holds if that changes nothing
 */
public record Forecast(
        Placement placement,
        List<Unusable> unusable,
        List<PassedOver> passedOver,
        Optional<Advice> advice,
        Optional<Schedule.Row> scheduled,
        List<String> notes,
        Optional<Forecast> withoutPlugins) {
    /** The advice in words; empty if there is none. */
    public String change() {
        return advice.map(Advice::text).orElse("");
    }

    public Optional<Instant> start() {
        return scheduled.flatMap(Schedule.Row::start);
    }

    /** A sentence with a space before it. */
    static String estimate(Schedule.Row row, Instant now) {
        return row.start()
                .map(time -> " By Gresdeck's estimate from time limits, it starts " + row.at(now) + " on "
                        + Words.shortened(Hostlist.fold(row.nodes()), 60) + ".")
                .orElse((row.outcome() == Schedule.Outcome.NEVER
                                ? " It never starts as things are. "
                                : " Its start is not known. ")
                        + row.reason());
    }

    public record Unusable(String node, int index, Obstacle obstacle) {}

    public static Forecast of(Pool pool, Request request) {
        return of(pool, request, Prediction.NEW_JOB);
    }

    static Forecast of(Pool pool, Request request, long id) {
        Placement placement = Prediction.of(pool, request, id);
        boolean known = placement.outcome() != Placement.Outcome.UNKNOWN
                && SubmitCheck.of(pool, request).isEmpty();
        boolean isAboutNodes = known
                && placement.preempts().isEmpty()
                && placement.starts() == Allocator.place(pool, request).starts();
        return new Forecast(
                placement,
                unusable(pool, placement),
                isAboutNodes ? PassedOver.find(pool, request, placement) : List.of(),
                known && !placement.starts() ? SmallestChange.find(pool, request, id) : Optional.empty(),
                placement.outcome() == Placement.Outcome.WAITS
                                && (id != Prediction.NEW_JOB || StartConditions.isFree(request))
                        ? Optional.of(Schedule.rowOf(pool, request, id))
                        : Optional.empty(),
                notes(pool, request, placement),
                Prediction.pluginDoubt(pool, request, id)
                        .map(plugin -> of(pool, request.with(Request.NO_PLUGINS, ""))));
    }

    private static List<Unusable> unusable(Pool pool, Placement placement) {
        List<Unusable> unusable = new ArrayList<>();
        for (Allocation on : placement.allocations()) {
            List<Gpu> gpus = pool.gpusOf(on);
            for (int index : on.claims().keySet()) {
                gpus.get(index)
                        .cardObstacle()
                        .ifPresent(obstacle -> unusable.add(new Unusable(on.node(), index, obstacle)));
            }
        }
        return unusable;
    }

    private static List<String> notes(Pool pool, Request request, Placement placement) {
        boolean settingsAreKnown = !pool.cluster.context().partitions().isEmpty()
                && pool.cluster.config().isKnown();
        boolean judged = Submitter.isNeeded(pool.cluster.config())
                && placement.outcome() != Placement.Outcome.UNKNOWN
                && !placement.partition().isEmpty();
        Optional<Submitter> submitter = pool.facts
                .accounting()
                .value()
                .filter(known -> judged)
                .flatMap(known -> Submitter.of(
                        known,
                        Allocator.needs(pool, request.with("partition", placement.partition()))
                                .get(0)));
        return Words.nonEmpty(
                submitter
                        .map(one -> "As " + one.association().label() + ", with "
                                + one.qos().label() + ".")
                        .orElse(""),
                request.has("array") && placement.starts() ? "This is the array's first task." : "",
                settingsAreKnown || placement.outcome() == Placement.Outcome.REFUSED
                        ? ""
                        : "The partitions' and the cluster's settings are not known, so no defaults were applied.");
    }

    /** One line, such as "Starts on gpu01 IDX 2-3." */
    public String headline(Instant now) {
        return switch (placement.outcome()) {
            case STARTS ->
                "Starts on " + placement.where()
                        + (placement.preempts().isEmpty()
                                ? ""
                                : " after preempting " + new Occupancy(placement.preempts(), false).names())
                        + (unusable.isEmpty() ? "." : ", but is likely to fail. " + faults());
            case UNKNOWN ->
                "Unknown. " + placement.reason()
                        + withoutPlugins
                                .map(other -> " If it changes nothing: " + other.headline(now))
                                .orElse("");
            case REFUSED -> "Refused. " + placement.reason();
            case WAITS ->
                ("Waits. " + placement.reason()).strip()
                        + scheduled
                                .filter(row ->
                                        placement.lacksRoom() || row.start().isPresent())
                                .map(row -> estimate(row, now))
                                .orElse("");
        };
    }

    private String faults() {
        GpusByText faults = new GpusByText();
        unusable.forEach(gpu -> faults.add(
                gpu.node(), List.of(gpu.index()), gpu.obstacle().kind().label() + "."));
        return String.join(" ", faults.sentences());
    }
}
