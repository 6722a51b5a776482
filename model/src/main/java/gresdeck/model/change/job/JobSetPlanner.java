package gresdeck.model.change.job;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.fact.Answer;
import gresdeck.model.place.ChangedJobs;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Plans new settings for waiting jobs, and says who then starts when. */
final class JobSetPlanner {
    private final PlanBuilder plan;
    private final Facts facts;
    private final Cluster cluster;
    private final JobRights rights;
    private final boolean override;
    private final Map<String, SetJob> steps = new LinkedHashMap<>();
    private final Map<Long, Job> changed = new HashMap<>();
    private final List<String> leftOut = new ArrayList<>();

    /** The cluster in which each changed task of an array has left the record of the others. */
    private Cluster apart;

    JobSetPlanner(PlanBuilder plan, Facts facts, boolean override) {
        this.plan = plan;
        this.facts = facts;
        this.override = override;
        cluster = facts.cluster();
        apart = cluster;
        rights = new JobRights(facts);
    }

    void requireKnown(Map<JobSetting, String> settings) {
        List<String> partitions =
                cluster.context().partitions().stream().map(Partition::name).toList();
        for (String name : Words.items(settings.getOrDefault(JobSetting.PARTITION, ""))) {
            if (!partitions.contains(name)) {
                throw new BadInputException("This cluster has no partition " + Words.quoted(name) + "."
                        + Words.suggestion(name, partitions));
            }
        }
        if (settings.containsKey(JobSetting.QOS) || settings.containsKey(JobSetting.ACCOUNT)) {
            Answer<Accounting> read = facts.scheduler().accounting();
            read.value()
                    .ifPresentOrElse(
                            known -> {
                                Optional.ofNullable(settings.get(JobSetting.QOS))
                                        .ifPresent(known::requireQos);
                                Optional.ofNullable(settings.get(JobSetting.ACCOUNT))
                                        .ifPresent(known::requireAccount);
                            },
                            () -> plan.warn(
                                    ConcernKind.UNREACHABLE,
                                    "The QOS and the account are not checked. " + read.whyUnknown()));
        }
    }

    void add(String target, Job job, Map<JobSetting, String> settings) {
        Map<JobSetting, String> after = settings.entrySet().stream()
                .filter(one -> !one.getKey().isMet(job, one.getValue()))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        if (!job.isPending()) {
            leftOut.add("Job " + target + (job.isOnNodes() ? " has started" : " has ended")
                    + ", and only a waiting job can be changed.");
        } else if (!after.isEmpty()) {
            // Given some of the tasks that share a record, Slurm changes the QOS of only the first.
            boolean isTaskByTask = after.containsKey(JobSetting.QOS)
                    && target.contains("[")
                    && !target.equals(JobSelector.of(job).targetFor(job));
            for (String one : isTaskByTask ? JobSelector.parse(target).get(0).eachTask() : List.of(target)) {
                steps.put(
                        one,
                        new SetJob(
                                JobRun.of(one, job),
                                after.keySet().stream().collect(toMap(key -> key, key -> key.of(job))),
                                after));
            }
            JobSelector selector = JobSelector.parse(target).get(0);
            if (selector.splits(job)) {
                apart = selector.apartIn(apart);
                selector.in(apart.jobs()).forEach(part -> changed.put(part.id(), JobSetting.applied(after, part)));
            } else {
                changed.put(job.id(), JobSetting.applied(after, job));
            }
            rights.add(
                    job,
                    after.getOrDefault(JobSetting.NICE, "").startsWith("-")
                            ? JobRights.Needs.OPERATOR
                            : JobRights.Needs.OWNER);
        }
    }

    void replay(SetJob step, boolean isUndo) {
        String target = step.run().target();
        List<Job> same =
                step.run().records(cluster).stream().filter(step.run()::is).toList();
        if (same.isEmpty()) {
            leftOut.add("Job " + target + " has ended or has been requeued since. Left alone.");
        }
        for (Job job : same) {
            if (step.after().keySet().stream()
                    .allMatch(key -> Stream.of(step.before(), step.after())
                            .anyMatch(values -> key.isMet(job, values.getOrDefault(key, ""))))) {
                add(JobSelector.parse(target).get(0).targetFor(job), job, isUndo ? step.before() : step.after());
            } else {
                leftOut.add("Job " + target + " has been changed since. Left alone.");
            }
        }
    }

    void finish() {
        plan.blockOrWarnAll(
                steps.isEmpty(), ConcernKind.JOBS, leftOut.stream().limit(12).toList());
        plan.stage("Change waiting jobs", List.copyOf(steps.values()));
        if (steps.isEmpty()) {
            return;
        }
        Answer<String> actor = facts.actor(
                "scontrol",
                List.of("update", "JobId=" + steps.keySet().iterator().next(), "Nice=0"));
        Words.nonEmpty(actor.whyUnknown()).forEach(why -> plan.block(ConcernKind.NO_RIGHTS, why));
        rights.warn(plan);
        SchedulerFacts scheduler = facts.scheduler();
        Map<String, NodeConfig> configs = facts.nodeConfigs();
        Pool pool = Pool.of(apart, configs).with(scheduler);
        changed.values().stream()
                .limit(Schedule.DEPTH)
                .forEach(job -> ChangedJobs.refusal(pool, job)
                        .ifPresent(why -> plan.block(
                                ConcernKind.JOBS, "Slurm would not let job " + job.label() + " run that way. " + why)));
        if (plan.build().isBlocked()) {
            return;
        }
        Schedule was = Schedule.of(pool);
        Schedule will =
                Schedule.of(Pool.of(ChangedJobs.in(pool, changed), configs).with(scheduler));
        Impact.onQueue(plan, was, will);
        Impact.guardPreemption(plan, was, will, override);
        Set<Long> moved =
                plan.build().jobs().stream().map(effect -> effect.job().id()).collect(toSet());
        will.rows().stream()
                .filter(row -> changed.containsKey(row.job().id())
                        && !moved.contains(row.job().id()))
                .forEach(row -> plan.job(new JobEffect(
                        row.job(),
                        JobEffect.Kind.STILL_WAITS,
                        row.start()
                                .map(time -> "would start at " + Times.clock(time, will.at()) + ", as before.")
                                .orElse("would still have no start. " + row.reason()))));
    }
}
