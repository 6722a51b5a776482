package gresdeck.model.place;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Reservation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is free on each node now, when its jobs end, and when it is kept for something else. Times are epoch seconds. */
final class NodeCalendar {
    static final long NEVER = Long.MAX_VALUE;

    /** A node from a time on, once the jobs that end by then are gone. */
    record Stage(long from, FreeResources free) {}

    /**
     * Whole nodes that are kept for a time.
     *
     * @param rank of the job that they are planned for. It keeps off only those behind it. -1 keeps off all
     * @param reservation the name, where it is one of Slurm's reservations; else empty
     */
    record Booking(BitSet nodes, long from, long until, int rank, String reservation) {}

    final Pool pool;
    final FreeResources[] free;
    final long resolution;

    /** The position of each node that has changed, in order. */
    final List<Integer> changes = new ArrayList<>();

    /** The times at which nodes come back into service. */
    final List<Long> returns = new ArrayList<>();

    private final Map<Integer, List<Stage>> stages = new HashMap<>();
    /** By position, how far ahead a floating reservation stays. No longer job can start there. */
    private final Map<Integer, Long> floatingLeads = new HashMap<>();

    private final Map<String, Long> reservationEnds = new HashMap<>();
    private final List<List<Booking>> bookings = new ArrayList<>();

    NodeCalendar(Pool pool) {
        this.pool = pool;
        String overRun = pool.cluster.config().get("ResvOverRun").replaceFirst(" min$", "");
        for (Reservation one : pool.cluster.context().reservations()) {
            if (one.end() != null
                    && overRun.matches("\\d{0,6}")
                    && !one.settings().getOrDefault("Flags", "").contains("FLEX")) {
                reservationEnds.put(one.name(), one.end().getEpochSecond() + 60 * JobNeeds.number(overRun));
            }
        }
        resolution = Math.max(
                1, pool.cluster.config().schedulerParameter("bf_resolution").orElse(60));
        free = Stream.of(pool.resources)
                .map(node -> node.inService == node.returnsByItself() ? node : node.returned())
                .toArray(FreeResources[]::new);
        IntStream.range(0, free.length).forEach(position -> bookings.add(new ArrayList<>()));
        IntStream.range(0, free.length).forEach(this::returnAfterWork);
    }

    /** Backfill counts on a node that is drained for a reboot from the end of its last job on. A procedure adds its work. */
    private void returnAfterWork(int position) {
        FreeResources node = free[position];
        if (node.inService) {
            return;
        }
        long now = pool.now.getEpochSecond();
        OptionalLong empty = node.tenants.jobs().stream().mapToLong(this::endOf).max();
        Optional<Duration> work = pool.facts.workLeft().apply(node.node);
        if (work.isPresent() && empty.orElse(now) != NEVER) {
            returnAt(position, Math.max(empty.orElse(now), now) + work.get().toSeconds());
        } else if (node.node.state().isRebootPending() && WaitingJobs.returnsUnaided(node.node)) {
            empty.ifPresent(time -> returnAt(position, Math.max(time, now)));
        }
    }

    private void returnAt(int position, long time) {
        free[position] = free[position].returned();
        book(new Booking(positionsOf(List.of(free[position].node.name())), 0, time, -1, ""));
        returns.add(time);
    }

    /** The backfill scheduler keeps its times to bf_resolution. */
    long rounded(long time) {
        return time - time % resolution;
    }

    /** Slurm ends a job with its reservation, or ResvOverRun later. */
    long endOf(Job job) {
        long own = job.state().equals("COMPLETING")
                ? 0
                : job.expectedEnd(pool.now).map(Instant::getEpochSecond).orElse(NEVER);
        return Math.min(own, reservationEnds.getOrDefault(job.field("Reservation"), NEVER));
    }

    BitSet positionsOf(Collection<String> nodes) {
        BitSet positions = new BitSet();
        nodes.stream().map(pool.positions::get).filter(Objects::nonNull).forEach(positions::set);
        return positions;
    }

    void start(Job job) {
        change(job, (node, on) -> node.with(on, node.tenants.with(job)));
    }

    void end(Job job) {
        change(job, (node, on) -> node.without(job, on));
    }

    private void change(Job job, BiFunction<FreeResources, Allocation, FreeResources> change) {
        for (Allocation on : job.allocations()) {
            Integer position = pool.positions.get(on.node());
            if (position != null) {
                free[position] = change.apply(free[position], on);
                stages.remove(position);
                changes.add(position);
            }
        }
    }

    List<Stage> stagesOf(int position) {
        return stages.computeIfAbsent(position, key -> {
            FreeResources node = free[position];
            List<Stage> all = new ArrayList<>(List.of(new Stage(0, node)));
            for (Job job : node.tenants.jobs().stream()
                    .filter(one -> endOf(one) != NEVER)
                    .sorted(Comparator.comparingLong(this::endOf))
                    .toList()) {
                Optional<Allocation> on = job.allocationOn(node.node.name());
                node = on.isPresent() ? node.without(job, on.get()) : node;
                all.add(new Stage(endOf(job), node));
            }
            return all;
        });
    }

    FreeResources freeAt(int position, long time) {
        FreeResources found = free[position];
        for (Stage stage : stagesOf(position)) {
            found = stage.from() <= time ? stage.free() : found;
        }
        return found;
    }

    void book(Booking booking) {
        booking.nodes().stream().forEach(position -> {
            bookings.get(position).add(booking);
            bookings.get(position).sort(Comparator.comparingLong(Booking::from));
        });
    }

    void bookFloating(BitSet nodes, long lead) {
        nodes.stream().forEach(position -> floatingLeads.merge(position, lead, Math::min));
    }

    void cancel(Booking booking) {
        booking.nodes().stream().forEach(position -> bookings.get(position).remove(booking));
    }

    List<Booking> bookingsOf(int position) {
        return bookings.get(position);
    }

    /** The first time from then on at which no booking is in the task's way. Plans that begin after the horizon do not count. */
    long gap(int position, long from, WaitingTask task, long horizon) {
        if (!floatingLeads.isEmpty() && task.seconds > floatingLeads.getOrDefault(position, NEVER)) {
            return NEVER;
        }
        long time = from;
        for (Booking booking : bookings.get(position)) {
            boolean isDrain = booking.rank() < 0 && booking.reservation().isEmpty();
            if (keepsOff(booking, task, horizon)
                    && booking.until() > time
                    && booking.from() - (isDrain ? 1 : task.seconds) < time) {
                time = booking.until();
            }
        }
        return time;
    }

    private static boolean keepsOff(Booking booking, WaitingTask task, long horizon) {
        return booking.rank() < 0
                ? booking.reservation().isEmpty() || !booking.reservation().equals(task.request.get("reservation"))
                : booking.rank() < task.rank && booking.from() <= horizon;
    }

    /** The seconds from then on until the first of the nodes is kept for something else. */
    long roomFor(WaitingTask task, BitSet nodes, long from) {
        return nodes.stream()
                .mapToLong(position -> bookings.get(position).stream()
                        .filter(booking -> keepsOff(booking, task, NEVER) && booking.from() > from)
                        .mapToLong(booking -> booking.from() - from)
                        .reduce(floatingLeads.getOrDefault(position, NEVER), Math::min))
                .min()
                .orElse(NEVER);
    }
}
