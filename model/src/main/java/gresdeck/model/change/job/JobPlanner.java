package gresdeck.model.change.job;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Plans one action on some jobs. */
final class JobPlanner {
    private static final int JOBS_LISTED = 12;

    private final PlanBuilder plan;
    private final Cluster cluster;
    private final JobRights rights;
    private final Map<String, ChangeJob> steps = new LinkedHashMap<>();
    private final Map<String, List<String>> leftOut = new LinkedHashMap<>();
    private final Map<Long, Job> ending = new LinkedHashMap<>();

    JobPlanner(PlanBuilder plan, Facts facts) {
        this.plan = plan;
        cluster = facts.cluster();
        rights = new JobRights(facts);
    }

    void leaveOut(String target, String why) {
        leftOut.computeIfAbsent(why, key -> new ArrayList<>()).add(target);
    }

    void add(JobAction action, String target, Job job, long minutes) {
        JobAction undo = switch (action) {
            case HOLD -> ChangeJob.isHeldByUser(job) ? JobAction.USER_HOLD : JobAction.RELEASE;
            case USER_HOLD -> job.isHeld() ? JobAction.HOLD : JobAction.RELEASE;
            case RELEASE -> ChangeJob.isHeldByUser(job) ? JobAction.USER_HOLD : JobAction.HOLD;
            case TIME_LIMIT -> JobAction.TIME_LIMIT;
            case REQUEUE, CANCEL -> null;
        };
        ChangeJob step = new ChangeJob(action, undo, JobRun.of(target, job), ChangeJob.minutes(job), minutes);
        if (!action.objection(job).isEmpty()) {
            leaveOut(target, action.objection(job));
        } else if (!step.isDoneOn(job)) {
            steps.putIfAbsent(target, step);
            boolean isLonger = action == JobAction.TIME_LIMIT
                    && !job.isPending()
                    && step.before() > 0
                    && (minutes == 0 || minutes > step.before());
            boolean liftsAdminsHold =
                    action == JobAction.RELEASE && job.reason().equals("JobHeldAdmin");
            rights.add(job, isLonger || liftsAdminsHold ? JobRights.Needs.COORDINATOR : JobRights.Needs.OWNER);
            if (undo != null || job.isPending()) {
                plan.job(new JobEffect(
                        job,
                        undo == null
                                ? JobEffect.Kind.ENDS
                                : job.isPending() ? JobEffect.Kind.STILL_WAITS : JobEffect.Kind.RUNS_ON,
                        switch (action) {
                            case HOLD, USER_HOLD -> "is held until it is released.";
                            case RELEASE -> "may start again.";
                            case TIME_LIMIT -> "gets another time limit.";
                            case REQUEUE, CANCEL -> "leaves the queue.";
                        }));
            }
            if (undo == null && !job.isPending()) {
                ending.put(job.id(), job);
            }
            if (action == JobAction.TIME_LIMIT) {
                checkLimit(job, minutes);
            }
        }
    }

    /** One scancel, as steps for single tasks would free room for further ones to start. */
    void cancelArray(String target, List<Job> tasks) {
        List<Job> open = tasks.stream()
                .filter(task -> JobAction.CANCEL.objection(task).isEmpty())
                .toList();
        if (open.isEmpty()) {
            leaveOut(target, "has ended.");
            return;
        }
        rights.add(open.get(0), JobRights.Needs.OWNER);
        steps.put(target, new ChangeJob(JobAction.CANCEL, null, JobRun.ofArray(target, tasks), 0, 0));
        open.stream()
                .filter(Job::isPending)
                .forEach(task -> plan.job(new JobEffect(task, JobEffect.Kind.ENDS, "leaves the queue.")));
        open.stream().filter(task -> !task.isPending()).forEach(task -> ending.put(task.id(), task));
    }

    /** The time limit does not run while a job is suspended, so a job that was resumed counts from a later time. */
    private Instant countsFrom(Job job) {
        Duration limit = job.timing().limit();
        return job.limitEnd()
                .filter(end -> limit != null)
                .map(end -> end.minus(limit))
                .orElse(requireNonNullElse(job.timing().start(), cluster.slurmTime()));
    }

    private void checkLimit(Job job, long minutes) {
        Instant now = cluster.slurmTime();
        Instant end = minutes == 0
                ? Instant.MAX
                : (job.isPending() ? now : countsFrom(job)).plus(Duration.ofMinutes(minutes));
        if (job.isPending()) {
            cluster.context().partitions().stream()
                    .filter(partition -> job.namesPartition(partition.name())
                            && Times.limit(partition.setting("MaxTime"))
                                    .filter(most -> minutes == 0 || minutes > most.toMinutes())
                                    .isPresent())
                    .forEach(partition -> plan.warn(
                            ConcernKind.JOBS,
                            "That is above the MaxTime of the partition " + partition.name()
                                    + ", so a waiting job may never start there."));
        } else if (end.isBefore(now.plusSeconds(30))) {
            plan.block(
                    ConcernKind.JOBS,
                    "Job " + job.label()
                            + (job.state().equals("SUSPENDED") ? " is suspended, and may have run" : " has run")
                            + " for that long already, so Slurm would end it. Cancel it if that is what you want.");
        } else {
            if (minutes > 0 && steps.size() <= JOBS_LISTED) {
                plan.effect("Job " + job.label() + " then ends by " + Times.clock(end, now) + ".");
            }
            job.nodes().stream()
                    .flatMap(node -> cluster.reservationsOn(node).stream())
                    .filter(reservation -> reservation
                            .startsIn(now)
                            .filter(wait -> now.plus(wait).isBefore(end))
                            .isPresent())
                    .forEach(reservation -> plan.warn(
                            ConcernKind.JOBS,
                            "Job " + job.label() + " may then run into the reservation "
                                    + Words.printable(reservation.name()) + "."));
        }
    }

    void finish() {
        rights.warn(plan);
        plan.blockOrWarnAll(
                steps.isEmpty(),
                ConcernKind.JOBS,
                leftOut.entrySet().stream()
                        .map(group -> (group.getValue().size() == 1 ? "Job " : "Each of the jobs ")
                                + Words.some(group.getValue(), JOBS_LISTED) + " " + group.getKey())
                        .toList());
        ending.values().stream()
                .collect(groupingBy(Job::user, TreeMap::new, toList()))
                .forEach((user, jobs) -> plan.effect(String.format(
                        Locale.ROOT,
                        "%s loses %s, with %,.1f GPU-hours run so far.",
                        Words.printable(user),
                        Words.count(jobs.size(), "running job"),
                        jobs.stream().mapToDouble(this::gpuHours).sum())));
        ending.values()
                .forEach(job -> plan.job(new JobEffect(
                        job,
                        JobEffect.Kind.ENDS,
                        "ends. " + Words.quoted(job.name()) + " has run for " + Times.span(elapsed(job)) + " on "
                                + job.nodeList() + ".")));
        // Waiting jobs go first, or they would start in the place of those that end.
        Map<Boolean, List<ChangeJob>> byStart = steps.values().stream()
                .collect(partitioningBy(
                        step -> step.run().started() != null && !step.run().coversArray()));
        plan.stage("Change waiting jobs", byStart.getOrDefault(false, List.of()));
        plan.stage("Change running jobs", byStart.getOrDefault(true, List.of()));
    }

    private Duration elapsed(Job job) {
        return Duration.between(requireNonNullElse(job.timing().start(), cluster.slurmTime()), cluster.slurmTime());
    }

    private double gpuHours(Job job) {
        return elapsed(job).toSeconds()
                / 3600.0
                * cluster.holdings(job).stream()
                        .mapToDouble(held -> held.shares() == 0
                                ? 1
                                : (double) held.shares()
                                        / Math.max(held.shares(), held.gpu().sharesTotal()))
                        .sum();
    }
}
