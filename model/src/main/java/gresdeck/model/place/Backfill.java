package gresdeck.model.place;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Job;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The backfill scheduler's plans: whole nodes that are kept for a waiting job, so that no job behind it delays it. */
final class Backfill {
    private static final NodeCalendar.Booking NO_PLAN =
            new NodeCalendar.Booking(new BitSet(), NodeCalendar.NEVER, NodeCalendar.NEVER, 0, "");

    /** Slurm plans anew in each cycle. Above so many jobs times nodes, a plan is kept here until it is due or crossed. */
    private static final int MOST_PLANNED_ANEW = 20_000;

    private static final int MAX_TIMES_TRIED = 64;

    private final NodeCalendar calendar;
    private final Map<WaitingTask, NodeCalendar.Booking> plans = new HashMap<>();
    private final boolean keepsPlans;
    private final long window;
    private final long interval;

    private final long lastCycle;

    Backfill(NodeCalendar calendar, int tasks) {
        this.calendar = calendar;
        keepsPlans = (long) tasks * calendar.free.length > MOST_PLANNED_ANEW;
        window = 60
                * calendar.pool.cluster.config().schedulerParameter("bf_window").orElse(1440);
        interval = Math.max(
                1,
                calendar.pool.cluster.config().schedulerParameter("bf_interval").orElse(30));
        lastCycle = calendar.pool.jobs().stream()
                .filter(job -> job.isPending() && job.field("Scheduler").startsWith("Backfill"))
                .map(job -> job.field("LastSchedEval"))
                .filter(text -> text.matches("[\\d-]{10}T\\d\\d:\\d\\d:\\d\\d"))
                .max(Comparator.naturalOrder())
                // Only its place within the hour matters, so the cluster's time zone does not.
                .map(text -> 60 * Long.parseLong(text.substring(14, 16)) + Long.parseLong(text.substring(17)))
                .orElse(calendar.pool.now.getEpochSecond());
    }

    /** When it next runs, from that time on. */
    long nextCycle(long time) {
        return time + Math.floorMod(lastCycle - time, interval);
    }

    void beginCycle(long now) {
        drop(plan -> !keepsPlans || plan.from() < calendar.rounded(now));
    }

    void started(WaitingTask task, Job run) {
        BitSet nodes = calendar.positionsOf(run.nodes());
        long end = calendar.endOf(run);
        Optional.ofNullable(plans.remove(task)).ifPresent(calendar::cancel);
        drop(plan ->
                plan.rank() > task.rank && plan.from() < end && plan.nodes().intersects(nodes));
    }

    private void drop(Predicate<NodeCalendar.Booking> test) {
        plans.values().removeIf(plan -> {
            boolean goes = test.test(plan);
            if (goes) {
                calendar.cancel(plan);
            }
            return goes;
        });
    }

    /** Those of the nodes that no reservation and no plan for a job ahead needs within the task's time limit. */
    BitSet usable(BitSet nodes, WaitingTask task, long now) {
        BitSet usable = new BitSet();
        for (int position = nodes.nextSetBit(0); position >= 0; position = nodes.nextSetBit(position + 1)) {
            usable.set(position, calendar.gap(position, now, task, now + window) == now);
        }
        return usable;
    }

    boolean hasPlanFor(WaitingTask task) {
        return plans.containsKey(task);
    }

    /** The jobs ahead of it must have their plans. */
    void plan(WaitingTask task, List<WaitingTask.Way> ways, long now, NavigableSet<Long> jobEnds) {
        NodeCalendar.Booking plan = ways.stream()
                .map(way -> earliest(task, way, now, jobEnds))
                .min(Comparator.comparingLong(NodeCalendar.Booking::from))
                .orElse(NO_PLAN);
        plans.put(task, plan);
        calendar.book(plan);
    }

    private NodeCalendar.Booking earliest(WaitingTask task, WaitingTask.Way way, long now, NavigableSet<Long> jobEnds) {
        NodeFit fit = way.fit();
        int[] members = fit.members.stream().toArray();
        long[] times = new long[members.length];
        long time = Math.max(now, fit.opens);
        for (int tried = 0;
                tried < MAX_TIMES_TRIED && time < fit.closes && members.length >= fit.needs.minNodes;
                tried++) {
            BitSet nodes = new BitSet();
            long next = NodeCalendar.NEVER;
            for (int i = 0; i < members.length; i++) {
                times[i] = calendar.gap(members[i], Math.max(time, fit.readyAt(members[i])), task, now + window);
                nodes.set(members[i], times[i] == time);
                next = times[i] > time ? Math.min(next, times[i]) : next;
            }
            int missing = fit.needs.minNodes - nodes.cardinality();
            if (missing > 1) {
                Arrays.sort(times);
                next = times[fit.needs.minNodes - 1];
            } else if (missing <= 0) {
                List<String> chosen = fit.choose(nodes, statesAt(nodes, time)).stream()
                        .map(offer -> offer.free().node.name())
                        .toList();
                long accepted =
                        chosen.isEmpty() ? NodeCalendar.NEVER : task.acceptsFrom(chosen.stream(), way, calendar.pool);
                if (accepted <= time) {
                    return new NodeCalendar.Booking(
                            calendar.positionsOf(chosen),
                            calendar.rounded(time),
                            calendar.rounded(time + Math.max(calendar.resolution, task.seconds)),
                            task.rank,
                            "");
                }
                // If the first nodes that fit have too many switches, Slurm plans for after the wait for fewer.
                next = !chosen.isEmpty()
                        ? IntStream.of(members)
                                .mapToObj(calendar::stagesOf)
                                .flatMap(List::stream)
                                .mapToLong(NodeCalendar.Stage::from)
                                .filter(end -> end >= accepted)
                                .min()
                                .orElse(accepted)
                        : Math.min(next, requireNonNullElse(jobEnds.higher(time), NodeCalendar.NEVER));
            }
            time = next;
        }
        return NO_PLAN;
    }

    private FreeResources[] statesAt(BitSet nodes, long time) {
        FreeResources[] states = calendar.free.clone();
        nodes.stream().forEach(position -> states[position] = calendar.freeAt(position, time));
        return states;
    }
}
