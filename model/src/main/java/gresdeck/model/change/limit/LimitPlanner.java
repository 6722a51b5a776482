package gresdeck.model.change.limit;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.access.ClusterException;
import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitEdit;
import gresdeck.model.accounting.LimitKind;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.accounting.LimitTarget;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.accounting.SupposedLimit;
import gresdeck.model.accounting.Usage;
import gresdeck.model.accounting.UserRights;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Occupancy;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.place.Impact;
import gresdeck.model.place.Pool;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.JobEffect;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.queue.SchedulerFacts;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans edits of limits, and says what they do to jobs. */
final class LimitPlanner {
    private static final Query<List<String>> CLUSTERS = new Query<>(
            "sacctmgr-show-cluster.txt",
            config -> Answer.of(List.of("sacctmgr", "-nP", "show", "cluster", "format=Cluster")),
            List.of(),
            text -> text.lines()
                    .map(String::strip)
                    .filter(line -> !line.isEmpty())
                    .toList(),
            Duration.ofMinutes(2));

    private final PlanBuilder plan;
    private final Facts facts;
    private final Cluster cluster;
    private final boolean override;
    private final Accounting before;
    private final List<SetLimits> steps = new ArrayList<>();
    private Accounting after;

    LimitPlanner(PlanBuilder plan, Facts facts, boolean override) {
        this.plan = plan;
        this.facts = facts;
        this.override = override;
        cluster = facts.cluster();
        Answer<Accounting> read = Accounting.read(facts)
                .flatMap(known -> facts.get(Accounting.OWN_LIMITS).map(own -> known));
        before = read.value()
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.CONTROLLER,
                        "The limits cannot be edited, as they are not known. " + read.whyUnknown()));
        after = before;
    }

    List<Limit> ownLimits(LimitTarget target) {
        return before.ownLimits(target.in(before).get(0));
    }

    void add(SupposedLimit wish) {
        after = wish.applyTo(after, cluster.config());
        for (LimitOwner owner : wish.target().in(before)) {
            List<Limit> own = before.ownLimits(owner);
            List<LimitEdit> edits = wish.edits().stream()
                    .filter(edit -> !edit.asIn(own).equals(edit))
                    .toList();
            if (!edits.isEmpty()) {
                steps.add(new SetLimits(
                        cluster.config().get("ClusterName"),
                        LimitTarget.of(owner),
                        edits.stream().map(edit -> edit.asIn(own)).toList(),
                        edits));
            }
        }
    }

    void finish() {
        plan.stage("Set limits", steps);
        if (steps.isEmpty()) {
            return;
        }
        for (SetLimits step : steps) {
            checkNames(step);
            checkRights(step);
            checkOtherClusters(step);
            plan.warnAll(ConcernKind.CONFIG, new LimitPrecedence(after, cluster, step.target()).cautions(step.after()));
        }
        if (!cluster.config().enforcesLimits()) {
            plan.warn(
                    ConcernKind.CONFIG,
                    "The edit has no effect on this cluster: AccountingStorageEnforce lacks limits, so Slurm enforces none.");
            return;
        }
        guardRunningJobs();
        describeQueue();
    }

    /** sacctmgr would read a comma as a list of names, and take quotes off. */
    private void checkNames(SetLimits step) {
        LimitTarget target = step.target();
        if (!(target.qos() + target.account() + target.user() + requireNonNullElse(target.partition(), ""))
                        .matches("[^,\"'\\s=]+")
                || (!target.isQos() && step.cluster().isEmpty())) {
            plan.block(
                    ConcernKind.CONFIG,
                    "sacctmgr cannot be given " + target.label() + " in a way that is sure to match nothing else.");
        }
    }

    private void checkRights(SetLimits step) {
        Answer<String> actor = facts.actor("sacctmgr", step.arguments());
        Words.nonEmpty(actor.whyUnknown()).forEach(why -> plan.block(ConcernKind.NO_RIGHTS, why));
        actor.value().ifPresent(user -> {
            Answer<UserRights> rights = UserRights.of(user, cluster.config(), facts);
            Words.nonEmpty(rights.whyUnknown())
                    .forEach(why -> plan.warn(
                            ConcernKind.UNREACHABLE, "Whether " + user + " may do this is not known. " + why));
            rights.value()
                    .flatMap(known -> known.lackFor(step.target().in(before).get(0), before))
                    .ifPresent(lack -> plan.block(
                            ConcernKind.NO_RIGHTS,
                            user + " may not change " + step.target().label() + ": that needs " + lack
                                    + ". Turn on sudo (--sudo), or have the right granted."));
        });
    }

    private void checkOtherClusters(SetLimits step) {
        if (!step.target().isQos()) {
            return;
        }
        Answer<List<String>> others = facts.get(CLUSTERS)
                .map(all -> all.stream()
                        .filter(name -> !name.equalsIgnoreCase(step.cluster()))
                        .toList());
        if (others.value().filter(List::isEmpty).isPresent()) {
            return;
        }
        String shared = others.value()
                        .map(names -> "Other clusters share this QOS: " + Words.printable(Words.some(names, 8)) + ".")
                        .orElse("Whether other clusters share this QOS is not known.")
                + " Their jobs are not looked at.";
        if (lowersALimitThatEndsJobs(step) && !override) {
            plan.block(ConcernKind.JOBS, shared + " The lower limit may end running jobs there.", Remedy.OVERRIDE);
        } else {
            plan.warn(ConcernKind.JOBS, shared);
        }
    }

    private static boolean lowersALimitThatEndsJobs(SetLimits step) {
        return IntStream.range(0, step.after().size())
                .anyMatch(i -> step.after().get(i).kind().endsJobs()
                        && step.after().get(i).isBelow(step.before().get(i)));
    }

    private void guardRunningJobs() {
        if (cluster.config().enforcesSafely()) {
            return;
        }
        if (steps.stream().anyMatch(LimitPlanner::lowersALimitThatEndsJobs)
                && (!cluster.context().jobsRead()
                        || Occupancy.of(cluster, cluster.nodes()).hidden())) {
            plan.block(ConcernKind.JOBS, "The lower limit may end running jobs that this login cannot see.");
        }
        Map<String, List<Job>> victims = new LinkedHashMap<>();
        // A limit that is passed down only at the next reconfigure ends jobs then.
        Accounting eventually = before;
        for (SetLimits step : steps) {
            eventually = eventually.with(step.target(), step.after(), true);
        }
        Usage.newEndings(before, cluster, eventually, cluster).forEach((job, use) -> {
            victims.computeIfAbsent(use.limit() + " of " + use.owner().label(), key -> new ArrayList<>())
                    .add(job);
            plan.job(new JobEffect(job, JobEffect.Kind.ENDS, "would be killed before its time limit."));
        });
        victims.forEach(
                (limit, jobs) -> plan.block(
                        ConcernKind.JOBS,
                        limit + " would be used up before " + new Occupancy(jobs, false).names()
                                + " reached the time limit, and Slurm kills running jobs then. Give a higher value, or wait until they have ended."));
    }

    private void describeQueue() {
        if (plan.build().jobs().isEmpty()) {
            plan.effect("Running jobs go on.");
        }
        if (cluster.jobs().stream().noneMatch(Job::isPending)) {
            return;
        }
        Pool pool = Pool.of(cluster, facts.nodeConfigs());
        SchedulerFacts scheduler = facts.scheduler();
        Schedule was = Schedule.of(pool.with(scheduler.with(before)));
        Schedule will = Schedule.of(pool.with(scheduler.with(after)));
        Impact.onQueue(plan, was, will);
        Impact.guardPreemption(plan, was, will, override);
        Usage used = new Usage(before, cluster, cluster.jobs(), cluster.readAt());
        Usage left = new Usage(after, cluster, cluster.jobs(), cluster.readAt());
        for (Schedule.Row row : will.rows()) {
            if (row.outcome() != Schedule.Outcome.NOT_ESTIMATED
                    && !row.startsAtOnce(will.at())
                    && WaitReasons.isLimit(row.job().reason())
                    && holding(row.job(), before, used).stream().anyMatch(this::isEdited)) {
                plan.job(new JobEffect(
                        row.job(),
                        JobEffect.Kind.STILL_WAITS,
                        "still waits"
                                + row.start()
                                        .map(time -> ", until " + Times.clock(time, will.at()) + ". ")
                                        .orElse(". ")
                                + holding(row.job(), after, left).stream()
                                        .findFirst()
                                        .map(use -> (isEdited(use) ? "" : "Another limit holds it. ") + use.rule())
                                        .orElse("It waits for room, or for jobs ahead that use up the new limit.")));
            }
        }
    }

    private List<LimitUse> holding(Job job, Accounting accounting, Usage usage) {
        return Charge.of(job, accounting, cluster, cluster.readAt())
                .map(usage::brokenBy)
                .orElse(List.of());
    }

    private boolean isEdited(LimitUse use) {
        List<LimitTarget> owners = (use.owner() instanceof Association one
                                && use.limit().kind().scope != LimitKind.Scope.GROUP
                        ? before.lineage(one).stream()
                        : Stream.of(use.owner()))
                .map(LimitTarget::of)
                .toList();
        return steps.stream()
                .anyMatch(step -> owners.contains(step.target())
                        && step.after().stream().anyMatch(edit -> edit.concerns(use.limit())));
    }
}
