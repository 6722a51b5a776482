package gresdeck.model.place;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The waiting jobs that go before a request, and the nodes that the backfill scheduler has planned for them. */
record JobsAhead(Pool pool, JobNeeds needs, long self) {
    /** Those that wait only for room or for their turn, and could use the same nodes. The first in line comes first. */
    List<Job> competitors() {
        Set<String> partitions = IntStream.of(pool.members(needs.partition.name()))
                .mapToObj(position -> pool.resources[position].node.partitions())
                .distinct()
                .flatMap(List::stream)
                .collect(toSet());
        return pool.jobs().stream()
                .filter(job -> job.id() != self
                        && job.isPending()
                        && job.reason().matches("Resources|Priority")
                        && !Collections.disjoint(Words.items(job.partition()), partitions))
                .sorted(Comparator.comparingLong((Job job) -> tier(job))
                        .thenComparingLong(Job::priority)
                        .reversed()
                        .thenComparingLong(Job::id))
                .toList();
    }

    long tier(Job job) {
        return tier(pool, job);
    }

    static long tier(Pool pool, Job job) {
        return pool.cluster.context().partitions().stream()
                .filter(partition -> job.namesPartition(partition.name()))
                .mapToLong(partition -> JobNeeds.number(partition.setting("PriorityTier")))
                .max()
                .orElse(0);
    }

    long ownTier() {
        return JobNeeds.number(needs.partition.setting("PriorityTier"));
    }

    List<Job> ahead(long priority) {
        return competitors().stream()
                .filter(job -> tier(job) != ownTier()
                        ? tier(job) > ownTier()
                        : job.priority() > priority || (job.priority() == priority && (self <= 0 || job.id() < self)))
                .toList();
    }

    /** The jobs whose planned start falls within this job's time limit. */
    List<Job> plannedInTheWay(List<Job> jobs) {
        return jobs.stream()
                .filter(job -> !job.plannedNodes().isEmpty()
                        && needs.time
                                .map(limit -> pool.now
                                        .plus(limit)
                                        .isAfter(job.timing().start()))
                                .orElse(true))
                .toList();
    }

    /** Places it beside the plans of the jobs ahead. */
    Placement place(long priority, Placement alone) {
        List<Job> ahead = ahead(priority);
        if (!ahead.isEmpty() && pool.cluster.config().get("SchedulerType").contains("builtin")) {
            return Placement.waits(
                    alone.partition(),
                    "Priority",
                    "There is room, but sched/builtin starts no job before those ahead of it: "
                            + new Occupancy(ahead, false).names() + ".");
        }
        // The main scheduler comes first. It keeps the whole partition of each job ahead for that job.
        Pool outside = pool.withDrained(ahead.stream()
                .flatMap(job -> Words.items(job.partition()).stream())
                .distinct()
                .flatMap(name ->
                        IntStream.of(pool.members(name)).mapToObj(position -> pool.resources[position].node.name()))
                .toList());
        Placement atOnce = ahead.isEmpty() ? alone : Allocator.onNodes(outside, needs);
        if (atOnce.starts()) {
            return atOnce;
        }
        List<Job> planned = plannedInTheWay(ahead);
        Pool rest = pool.withDrained(
                planned.stream().flatMap(job -> job.plannedNodes().stream()).toList());
        Placement beside = planned.isEmpty() ? alone : Allocator.onNodes(rest, needs);
        if (beside.starts()) {
            return beside;
        }
        Set<String> wanted = alone.allocations().stream().map(Allocation::node).collect(toSet());
        List<String> plans = planned.stream()
                .filter(job -> !Collections.disjoint(job.plannedNodes(), wanted))
                .map(job -> Words.shortened(job.field("SchedNodeList"), 60) + " for " + job.mention() + " from "
                        + Times.clock(requireNonNull(job.timing().start()), pool.now))
                .toList();
        return Placement.waits(
                alone.partition(),
                "Priority",
                "There is room on " + Words.shortened(Hostlist.fold(wanted), 60)
                        + ", but within its time limit Slurm has planned " + Words.some(plans, 3) + ".");
    }
}
