package gresdeck.model.change.reservation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes of reservations. */
public record ReservationChange() implements ChangeKind {
    @Override
    public String id() {
        return "reservation";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of("reserve", ReservationRequest.class, "set-reservation", SetReservation.class);
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        Instant now = facts.cluster().slurmTime();
        for (SetReservation step :
                replay.steps(SetReservation.class).stream().limit(1).toList()) {
            Window goal = replay.isUndo() ? step.before() : step.after();
            Optional<Window> found = Window.named(step.name(), facts.cluster());
            if (SetReservation.isMet(goal, found)) {
                return;
            }
            if (replay.isUndo() && step.after() == null && !requireNonNull(goal).canBeRestored()) {
                return;
            }
            if (!SetReservation.isMet(replay.isUndo() ? step.after() : step.before(), found)) {
                plan.block(
                        ConcernKind.OTHERS_CHANGE,
                        "The reservation " + step.name() + " has ended or has been changed since, and is left alone.");
            } else if (goal != null
                    && goal.start() != null
                    && goal.start().isBefore(now)
                    && !found.map(Window::start).equals(Optional.of(goal.start()))) {
                long left = goal.minutes() - Duration.between(goal.start(), now).toMinutes();
                if (left > 0) {
                    move(plan, facts, step.name(), new Window(goal.nodes(), null, left, goal.access()));
                } else {
                    plan.block(ConcernKind.JOURNAL, "That reservation would have ended by now.");
                }
            } else {
                move(plan, facts, step.name(), goal);
            }
        }
    }

    /** Takes the nodes out of a reservation, and deletes it with its last node. */
    public static void release(PlanBuilder plan, Cluster cluster, String name, Collection<String> nodes) {
        Set<String> released = Set.copyOf(nodes);
        Window.named(name, cluster)
                .filter(window ->
                        !window.isOver(cluster) && window.nodes().stream().anyMatch(released::contains))
                .ifPresent(window -> {
                    List<String> rest = window.nodes().stream()
                            .filter(node -> !released.contains(node))
                            .toList();
                    Window goal =
                            rest.isEmpty() ? null : new Window(rest, window.start(), window.minutes(), window.access());
                    plan.stage("Release", List.of(new SetReservation(name, window, goal)));
                });
    }

    private static void describeQueue(PlanBuilder plan, Facts facts, String name, @Nullable Window goal) {
        Cluster cluster = facts.cluster();
        if (cluster.jobs().stream().anyMatch(Job::isPending)) {
            Cluster.Context now = cluster.context();
            Cluster after = new Cluster(
                    new Cluster.Context(
                            now.readAt(),
                            now.config(),
                            now.partitions(),
                            Stream.concat(
                                            now.reservations().stream()
                                                    .filter(other ->
                                                            !other.name().equals(name)),
                                            Stream.ofNullable(goal)
                                                    .map(window -> window.asReservation(name, now.readAt())))
                                    .toList(),
                            now.jobsRead(),
                            now.clockOffset()),
                    cluster.nodes(),
                    cluster.jobs(),
                    cluster.notes());
            SchedulerFacts scheduler = facts.scheduler();
            Impact.onQueue(
                    plan,
                    Schedule.of(Pool.of(cluster, Map.of()).with(scheduler)),
                    Schedule.of(Pool.of(after, Map.of()).with(scheduler)));
        }
    }

    static void move(PlanBuilder plan, Facts facts, String name, @Nullable Window goal) {
        Cluster cluster = facts.cluster();
        describeQueue(plan, facts, name, goal);
        Optional<Window> found = Window.named(name, cluster);
        if (goal == null || goal.start() == null || !SetReservation.isMet(goal, found)) {
            plan.stage("Reserve", List.of(new SetReservation(name, found.orElse(null), goal)));
        }
        SetReservation.whyHarmful(name, goal, cluster).ifPresent(why -> plan.block(ConcernKind.JOBS, why));
        if (goal == null) {
            plan.effect("Jobs that were kept off its nodes may start at once.");
            List<Job> waiting = cluster.jobs().stream()
                    .filter(job -> job.isPending() && job.field("Reservation").equals(name))
                    .toList();
            if (!waiting.isEmpty()) {
                plan.warn(
                        ConcernKind.JOBS,
                        "Slurm then holds the waiting jobs that ask for it, and an undo does not release them: "
                                + new Occupancy(waiting, false).names() + ".");
            }
            return;
        }
        Instant now = cluster.slurmTime();
        Instant start = requireNonNullElse(goal.start(), now);
        Instant end = start.plus(Duration.ofMinutes(goal.minutes()));
        List<Node> nodes = cluster.require(goal.nodes());
        Occupancy running = Occupancy.of(cluster, nodes);
        Occupancy overlapping = new Occupancy(
                running.jobs().stream()
                        .filter(job -> !job.field("Reservation").equals(name)
                                && job.latestEnd().orElse(Instant.MAX).isAfter(start))
                        .toList(),
                running.hidden());
        plan.effect("Slurm starts no job on " + Hostlist.fold(goal.nodes())
                + " whose time limit reaches into the reservation"
                + (goal.isMaintenance()
                        ? ""
                        : ", except those of " + goal.audience().describe() + " that ask for it with --reservation="
                                + name)
                + ". It ends at " + Times.clock(end, now) + ".");
        if (overlapping.isEmpty()) {
            plan.effect("No running job overlaps it.");
        } else {
            plan.warn(
                    ConcernKind.JOBS,
                    "It overlaps " + overlapping.names() + ". Slurm lets running jobs go on. "
                            + overlapping
                                    .emptyBy()
                                    .map(free -> "The earliest start that none overlaps is "
                                            + Times.minute(free.plusSeconds(59)) + ".")
                                    .orElse("No start is sure to be free, as not every job has a known end."));
        }
        nodes.stream()
                .flatMap(node -> cluster.reservationsOn(node.name()).stream())
                .filter(other -> !other.name().equals(name)
                        && requireNonNullElse(other.start(), Instant.MIN).isBefore(end)
                        && requireNonNullElse(other.end(), Instant.MAX).isAfter(start))
                .distinct()
                .forEach(other -> plan.blockOrWarnAll(
                        !goal.isMaintenance()
                                && !goal.hasFlag("OVERLAP")
                                && !other.settings().getOrDefault("Flags", "").matches(".*(MAINT|OVERLAP).*"),
                        ConcernKind.OTHERS_CHANGE,
                        List.of("It overlaps the reservation " + Words.printable(other.name()) + ".")));
    }
}
