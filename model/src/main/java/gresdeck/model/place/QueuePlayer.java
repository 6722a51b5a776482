package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.accounting.LimitUse;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Plays the queue forward. Whenever a job ends or a wait is over, it takes the waiting jobs in order, as Slurm's two schedulers do. */
final class QueuePlayer {
    /** Slurm lets a requeued job start again only once its credential has expired. */
    private static final long REQUEUE_DELAY = 120;

    private static final int REPEATS_PLAYED = 64;

    private final Pool pool;
    private final WaitingJobs source;
    private final NodeCalendar calendar;
    private final Backfill backfill;
    private final RunningJobs running;
    private final List<WaitingTask> queue;
    private final Map<Long, Dependency> dependencies = new HashMap<>();
    private final Map<String, Long> throttles = new HashMap<>();
    private final TreeSet<Long> wakeUps = new TreeSet<>();
    private final List<Job> runs = new ArrayList<>();
    private final boolean backfills;
    private final boolean preempts;
    private long now;

    QueuePlayer(Pool pool, WaitingJobs source, List<Schedule.Outage> outages) {
        this.pool = pool;
        this.source = source;
        calendar = source.calendar;
        queue = new ArrayList<>(source.tasks);
        backfill = new Backfill(calendar, queue.size());
        running = new RunningJobs(calendar);
        backfills = !pool.cluster.config().get("SchedulerType").contains("builtin");
        preempts = Preemption.isConfigured(pool);
        now = pool.now.getEpochSecond();
        for (Reservation one : pool.cluster.context().reservations()) {
            if (!one.settings().containsKey("CoreIDs")) {
                reserve(one);
            }
        }
        outages.forEach(outage -> keep(
                outage.nodes(), outage.from().getEpochSecond(), outage.until().getEpochSecond(), ""));
        wakeUps.addAll(calendar.returns);
        queue.forEach(task -> wakeUps.add(task.notBefore));
        // A task with a record of its own does not show its array's throttle, but is held by it.
        for (Job job : pool.jobs()) {
            if (job.label().contains("%")) {
                throttles.put(
                        WaitingTask.familyOf(job), JobNeeds.number(job.label().replaceAll(".*%|\\D", "")));
            } else if (job.isPending() && job.reason().equals("JobArrayTaskLimit")) {
                throttles.putIfAbsent(WaitingTask.familyOf(job), Math.max(1, running.runningOf(job)));
            }
        }
    }

    private void reserve(Reservation one) {
        long from = requireNonNullElse(one.start(), pool.now).getEpochSecond();
        if (one.hasFlag("TIME_FLOAT")) {
            calendar.bookFloating(calendar.positionsOf(one.nodes()), from - now);
            return;
        }
        long length = one.end() == null ? 0 : one.end().getEpochSecond() - from;
        keep(one.nodes(), from, one.end() == null ? NodeCalendar.NEVER : from + length, one.name());
        long[] repeats = one.laterStarts()
                .limit(REPEATS_PLAYED)
                .mapToLong(Instant::getEpochSecond)
                .toArray();
        // What follows the last one is not played, so it has no end.
        for (int i = 0; i < repeats.length; i++) {
            keep(
                    one.nodes(),
                    repeats[i],
                    i + 1 < repeats.length ? repeats[i] + length : NodeCalendar.NEVER,
                    one.name());
        }
    }

    private void keep(List<String> nodes, long from, long until, String reservation) {
        calendar.book(new NodeCalendar.Booking(calendar.positionsOf(nodes), from, until, -1, reservation));
        wakeUps.addAll(List.of(from, until));
    }

    /** Returns the runs, once the wanted tasks have started or nothing more can happen. */
    List<Job> play(List<WaitingTask> wanted) {
        Deque<WaitingTask> open = new ArrayDeque<>(wanted);
        while (!open.isEmpty() && now != NodeCalendar.NEVER) {
            Cancellation.check();
            running.dueAt(now).forEach(job -> end(job, false));
            cycle();
            while (!open.isEmpty() && open.peek().run != null) {
                open.remove();
            }
            long next = Math.min(
                    requireNonNullElse(running.ends().higher(now), NodeCalendar.NEVER),
                    requireNonNullElse(wakeUps.higher(now), NodeCalendar.NEVER));
            if (next == NodeCalendar.NEVER) {
                open.stream().filter(task -> task.run == null).forEach(task -> task.obstacle = whyStillWaiting(task));
            }
            now = next;
        }
        return runs;
    }

    private void end(Job job, boolean isRequeued) {
        calendar.end(job);
        running.end(job, isRequeued);
    }

    private void cycle() {
        backfill.beginCycle(now);
        wakeUps.add(backfill.nextCycle(now));
        // Those without room. Plans are made only once a job behind them has room.
        Deque<WaitingTask> unplanned = new ArrayDeque<>();
        BitSet kept = new BitSet();
        for (WaitingTask task : List.copyOf(queue)) {
            if (isEligible(task)) {
                boolean hasRoom = false;
                for (WaitingTask.Way way : task.ways) {
                    hasRoom |= way.fit().hasRoom();
                }
                if (!(hasRoom && startsInTurn(task, unplanned, kept)) && !(preempts && startsByPreempting(task))) {
                    unplanned.add(task);
                }
            }
        }
    }

    private boolean isEligible(WaitingTask task) {
        if (task.notBefore > now
                || running.runningOf(task.job)
                        >= throttles.getOrDefault(WaitingTask.familyOf(task.job), Long.MAX_VALUE)) {
            return false;
        }
        return task.job.field("Dependency").isEmpty()
                || dependencies
                        .computeIfAbsent(task.job.id(), id -> Dependency.of(task.job))
                        .isMet(term -> {
                            long met = running.metAt(term, task.job, queue);
                            wakeUps.add(met);
                            return met <= now;
                        });
    }

    /** The ways that no limit and no lack of licences closes now. A job without one is passed over, and keeps no node. */
    private List<WaitingTask.Way> openWays(WaitingTask task) {
        List<WaitingTask.Way> ways = task.ways.stream()
                .filter(way -> now < way.fit().closes && limitOn(way).isEmpty())
                .toList();
        if (ways.isEmpty() || !task.request.has("licenses")) {
            return ways;
        }
        Pool present = present();
        return ways.stream()
                .filter(way -> Licences.shortage(present, way.needs()).isEmpty())
                .toList();
    }

    private Optional<LimitUse> limitOn(WaitingTask.Way way) {
        return way.charge().flatMap(charge -> running.limitOn(charge, now));
    }

    private Pool present() {
        return pool.running(running.all(), calendar.free.clone(), Instant.ofEpochSecond(now));
    }

    /** The main scheduler keeps the whole partition of each job ahead for that job. The backfill scheduler keeps only its planned nodes. */
    private boolean startsInTurn(WaitingTask task, Deque<WaitingTask> unplanned, BitSet kept) {
        // Further plans can only take nodes away, so those that stand may settle it.
        if (task.ways.stream()
                .allMatch(way ->
                        backfill.usable(way.fit().offering(), task, now).cardinality() < way.fit().needs.minNodes)) {
            return false;
        }
        List<WaitingTask.Way> ways = openWays(task);
        boolean backfillsNow = backfills && backfill.nextCycle(now) == now;
        while (!ways.isEmpty() && !unplanned.isEmpty()) {
            WaitingTask ahead = unplanned.remove();
            List<WaitingTask.Way> theirs = backfill.hasPlanFor(ahead) ? ahead.ways : openWays(ahead);
            theirs.stream().filter(way -> way.fit().opens <= now).forEach(way -> kept.or(way.fit().members));
            if (backfillsNow && !theirs.isEmpty() && !backfill.hasPlanFor(ahead)) {

                backfill.plan(ahead, theirs, now, running.ends());
            }
        }
        for (boolean byBackfill : backfillsNow ? List.of(false, true) : List.of(false)) {
            for (WaitingTask.Way way : ways) {
                BitSet nodes = backfill.usable(way.fit().offering(), task, now);
                nodes.andNot(byBackfill ? new BitSet() : kept);
                Placement placement = way.fit().place(pool, nodes, calendar.free);
                if (way.fit().opens <= now && placement.starts() && !awaitsFewerSwitches(task, way, placement)) {
                    start(task, way, placement);
                    return true;
                }
            }
        }
        return false;
    }

    private boolean awaitsFewerSwitches(WaitingTask task, WaitingTask.Way way, Placement placement) {
        long until = task.acceptsFrom(placement.allocations().stream().map(Allocation::node), way, pool);
        wakeUps.add(Math.max(until, now));
        return now < until;
    }

    private boolean startsByPreempting(WaitingTask task) {
        for (WaitingTask.Way way : task.ways) {
            if (Preemption.isPossible(pool, way.needs(), way.submitter())
                    && !way.fit().hasRoom()
                    && way.fit().opens <= now
                    && openWays(task).contains(way)) {
                Pool present = present();
                Preemption preemption = new Preemption(
                        present, new JobNeeds(way.needs().request, way.needs().partition, present), way.submitter());
                Optional<Placement> found = preemption.place();
                if (found.filter(Placement::starts).isPresent()) {
                    found.get().preempts().forEach(victim -> preempt(victim, preemption.requeues(victim)));
                    task.preempted = found.get().preempts();
                    start(task, way, found.get());
                    return true;
                }
                found.ifPresent(doubt -> task.obstacle = doubt.reason());
            }
        }
        return false;
    }

    private void preempt(Job victim, boolean isRequeued) {
        end(victim, isRequeued);
        if (!isRequeued) {
            return;
        }
        source.requeued(victim).ifPresent(task -> {
            task.notBefore = now + REQUEUE_DELAY;
            wakeUps.add(task.notBefore);
            queue.add(
                    (int) queue.stream().filter(other -> other.rank < task.rank).count(), task);
        });
    }

    private void start(WaitingTask task, WaitingTask.Way way, Placement placement) {
        Job run = SimulatedJob.of(
                task.job,
                task.id,
                way.needs(),
                placement.allocations(),
                Instant.ofEpochSecond(now),
                limitOf(task, way, placement));
        task.run = run;
        Unmodelled.ofStart(pool, way.needs(), placement).ifPresent(doubt -> task.obstacle = doubt);
        queue.remove(task);
        runs.add(run);
        calendar.start(run);
        running.start(run, task.label);
        backfill.started(task, run);
    }

    /** With --time-min, a job gets as much of its limit as the nodes have room for, and only the least where all of it is not allowed. */
    private @Nullable Duration limitOf(WaitingTask task, WaitingTask.Way way, Placement placement) {
        Duration asked = task.job.timing().limit();
        if (task.request.minTime.isEmpty()) {
            return asked;
        }
        boolean isAbovePartition = PartitionRules.exceedsMaxTime(
                way.needs().partition,
                asked,
                way.submitter().map(submitter -> submitter.qos().flags()).orElse(List.of()));
        if (isAbovePartition
                || way.charge()
                        .flatMap(charge -> running.limitOn(charge.withoutTimeMin(), now))
                        .isPresent()) {
            return task.request.minTime.get();
        }
        long room = Math.max(
                task.seconds,
                calendar.roomFor(
                        task,
                        calendar.positionsOf(placement.allocations().stream()
                                .map(Allocation::node)
                                .toList()),
                        now));
        return room == NodeCalendar.NEVER || (asked != null && asked.toSeconds() <= room)
                ? asked
                : Duration.ofMinutes(room / 60);
    }

    private String whyStillWaiting(WaitingTask task) {
        if (!isEligible(task)) {
            return task.job.field("Dependency").isEmpty()
                    ? "Other tasks of its array have no end in sight."
                    : "When its dependency " + Words.printable(task.job.field("Dependency"))
                            + " is met cannot be told.";
        }
        return task.ways.stream()
                .flatMap(way -> limitOn(way).stream())
                .findFirst()
                .map(use -> use.rule() + " No time limit says when enough of that is free.")
                .orElseGet(() -> whyNoRoom(task));
    }

    private String whyNoRoom(WaitingTask task) {
        if (task.ways.stream().allMatch(way -> way.fit().closes <= now)) {
            return "Its reservation ends before there is room for it.";
        }
        return pool.cluster.context().reservations().stream()
                .filter(one -> (one.hasFlag("TIME_FLOAT")
                                || one.laterStarts().findAny().isPresent())
                        && task.ways.stream()
                                .map(way -> task.request.required.isEmpty()
                                        ? way.fit().members
                                        : calendar.positionsOf(task.request.required))
                                .anyMatch(calendar.positionsOf(one.nodes())::intersects))
                .findFirst()
                .map(one -> "It finds no room for its time limit beside the reservation " + Words.printable(one.name())
                        + ", which " + (one.hasFlag("TIME_FLOAT") ? "always stays ahead." : "repeats."))
                .orElse("It waits for jobs or reservations that have no end in sight.");
    }
}
