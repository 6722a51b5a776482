package gresdeck.connectors.demo;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.change.job.ChangeJob;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.change.job.JobSelector;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Placement;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Prediction;
import gresdeck.model.text.Hostlist;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** Simulates the demo's queue: seeded jobs arrive, are placed and end. */
final class DemoWorkload {
    private static final Duration BETWEEN_ARRIVALS = Duration.ofSeconds(15);
    private static final int MOST_WAITING = 10;
    private static final long FIRST_ID = 5001;

    /** Name, partition and GRES for each node. */
    private static final List<String> KINDS = List.of(
            "finetune train gpu:h100:2",
            "eval train gpu:h100:1",
            "sweep batch gpu:a100:1",
            "render batch gpu:1",
            "dock batch gpu:a100:2",
            "notebook interactive shard:1",
            "serve interactive mps:25",
            "lab interactive gpu:1g.10gb:1",
            "burst cloud gpu:l4:1");

    private final Random random = new Random(1);
    private final Instant started;
    private Instant nextArrival;
    private long nextId = FIRST_ID;

    DemoWorkload(Instant now) {
        started = now;
        nextArrival = now.plus(BETWEEN_ARRIVALS);
    }

    /** The queue at {@code now}. The function gives the free resources for a queue. */
    List<Job> advance(List<Job> before, Instant now, Function<List<Job>, Pool> poolOf) {
        if (now.isBefore(started.plus(BETWEEN_ARRIVALS))) {
            return before;
        }
        List<Job> jobs = new ArrayList<>(before.stream()
                .filter(job ->
                        job.isPending() || job.latestEnd().filter(now::isAfter).isEmpty())
                .toList());
        for (; !nextArrival.isAfter(now); nextArrival = nextArrival.plus(BETWEEN_ARRIVALS)) {
            if (jobs.stream().filter(Job::isPending).count() < MOST_WAITING) {
                jobs.add(arrival(now));
            }
        }
        Pool pool = poolOf.apply(jobs);
        for (int i = 0; i < jobs.size(); i++) {
            Job job = jobs.get(i);
            if (job.isPending() && !job.reason().equals("Dependency") && !job.isHeld()) {
                Placement placement = Prediction.ofWaiting(pool, job);
                jobs.set(
                        i,
                        placement.starts()
                                ? started(job, placement.allocations(), now)
                                : job.waiting(placement.code(), job.request()));
                pool = placement.starts() ? poolOf.apply(jobs) : pool;
            }
        }
        return jobs;
    }

    /** The queue after an admin's action. */
    static List<Job> after(ChangeJob change, List<Job> jobs, Instant now) {
        List<Job> named = JobSelector.parse(change.run().target()).get(0).in(jobs);
        return jobs.stream()
                .filter(job -> !named.contains(job) || change.action() != JobAction.CANCEL)
                .map(job -> named.contains(job) ? changed(job, change, now) : job)
                .toList();
    }

    private static Job changed(Job job, ChangeJob change, Instant now) {
        Job.Timing old = job.timing();
        if (change.action() != JobAction.TIME_LIMIT && change.action() != JobAction.REQUEUE) {
            return job.waiting(
                    change.action() == JobAction.RELEASE
                            ? "Priority"
                            : change.action() == JobAction.USER_HOLD ? "JobHeldUser" : "JobHeldAdmin",
                    job.request());
        }
        boolean runsOn = change.action() == JobAction.TIME_LIMIT;
        Duration limit = !runsOn ? old.limit() : change.after() == 0 ? null : Duration.ofMinutes(change.after());
        Job.Timing timing = runsOn
                ? new Job.Timing(
                        old.submitted(),
                        old.start(),
                        old.start() == null || limit == null
                                ? null
                                : old.start().plus(limit),
                        limit)
                : new Job.Timing(now, null, null, limit);
        return new Job(
                job.id(),
                job.label(),
                job.name(),
                job.owner(),
                job.partition(),
                runsOn ? job.state() : "PENDING",
                runsOn ? job.reason() : "Priority",
                timing,
                runsOn ? job.nodeList() : "",
                runsOn ? job.allocations() : List.of(),
                job.request(),
                job.evidence());
    }

    private Job arrival(Instant now) {
        String[] kind = KINDS.get(random.nextInt(KINDS.size())).split(" ");
        String user =
                DemoAccounting.users().get(random.nextInt(DemoAccounting.users().size()));
        long id = nextId++;
        return new Job(
                id,
                Long.toString(id),
                kind[0],
                DemoAccounting.owner(user),
                kind[1],
                "PENDING",
                "Resources",
                new Job.Timing(now, null, null, Duration.ofMinutes(2L + random.nextInt(8))),
                "",
                List.of(),
                DemoAccounting.completed(
                        Map.of(
                                "TresPerNode",
                                "gres/" + kind[2],
                                "NumNodes",
                                "1",
                                "CPUs/Task",
                                "4",
                                "MinMemoryNode",
                                "16G"),
                        kind[0],
                        user),
                Job.Evidence.EXACT);
    }

    private static Job started(Job job, List<Allocation> allocations, Instant now) {
        Duration limit = requireNonNullElse(job.timing().limit(), Duration.ofDays(365));
        return new Job(
                job.id(),
                job.label(),
                job.name(),
                job.owner(),
                job.partition(),
                "RUNNING",
                "",
                new Job.Timing(job.timing().submitted(), now, now.plus(limit), limit),
                Hostlist.fold(allocations.stream().map(Allocation::node).toList()),
                allocations,
                job.request(),
                job.evidence());
    }
}
