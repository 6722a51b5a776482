package gresdeck.model.accounting;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.RunningConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the jobs of one reading use of each limit. It is counted from the jobs, so it is as new as they are and names
 * them.
 */
public final class Usage {
    private static final long UNCOUNTED_MINUTES = 5;

    private final Accounting accounting;
    private final boolean safe;
    private final IdentityHashMap<LimitOwner, List<Charge>> jobsByOwner = new IdentityHashMap<>();

    public Usage(Accounting accounting, Cluster cluster, Collection<Job> jobs, Instant now) {
        this(
                accounting,
                cluster.config(),
                jobs.stream()
                        .filter(job -> job.isPending()
                                || (job.isOnNodes() && !job.state().equals("COMPLETING")))
                        .flatMap(job -> Charge.of(job, accounting, cluster, now).stream()));
    }

    public Usage(Accounting accounting, RunningConfig config, Stream<Charge> charges) {
        this.accounting = accounting;
        safe = config.enforcesSafely();
        charges.forEach(charge -> charge.owners()
                .forEach(owner -> jobsByOwner
                        .computeIfAbsent(owner, key -> new ArrayList<>())
                        .add(charge)));
    }

    /** The running jobs that a change would have Slurm kill before their time limit, each with the limit that does it. */
    public static Map<Job, LimitUse> newEndings(Accounting before, Cluster was, Accounting after, Cluster will) {
        Map<Job, List<LimitUse>> already = endings(before, was);
        Map<Job, LimitUse> added = new LinkedHashMap<>();
        endings(after, will)
                .forEach((job, uses) -> uses.stream()
                        .filter(use ->
                                already.getOrDefault(job, List.of()).stream().noneMatch(use::isNoStricterThan))
                        .findFirst()
                        .ifPresent(use -> added.put(job, use)));
        return added;
    }

    private static Map<Job, List<LimitUse>> endings(Accounting accounting, Cluster cluster) {
        Usage usage = new Usage(accounting, cluster, cluster.jobs(), cluster.slurmTime());
        Map<Job, List<LimitUse>> endings = new LinkedHashMap<>();
        cluster.jobs().stream()
                .filter(job -> job.isOnNodes() && !job.isCompleting())
                .flatMap(job -> Charge.of(job, accounting, cluster, cluster.slurmTime()).stream())
                .filter(charge -> charge.owners().stream()
                        .flatMap(owner -> owner.limits().stream())
                        .anyMatch(limit -> limit.kind().endsJobs()))
                .forEach(charge -> endings.put(charge.job(), usage.ending(charge)));
        return endings;
    }

    /** The limits that the job would break, in order of precedence. */
    public List<LimitUse> brokenBy(Charge job) {
        return applyingTo(job).stream()
                .filter(use -> isOnlyTestedOnceUsedUp(use)
                        ? use.consumed() >= use.limit().value()
                        : !use.fits(job))
                .toList();
    }

    /** Without AccountingStorageEnforce=safe, Slurm starts a job that it will later kill at the limit. */
    private boolean isOnlyTestedOnceUsedUp(LimitUse use) {
        return !safe && isCumulative(use.limit().kind());
    }

    private static boolean isCumulative(LimitKind kind) {
        return kind == LimitKind.GRP_TRES_MINS || kind == LimitKind.GRP_WALL;
    }

    /** The limits at which Slurm would end the running job before its time limit. */
    public List<LimitUse> ending(Charge running) {
        return safe
                ? List.of()
                : applyingTo(running).stream()
                        .filter(use -> use.limit().kind().endsJobs()
                                // A total that is used up also ends the jobs that add nothing to it.
                                && (use.amountOf(running) > 0
                                        || isCumulative(use.limit().kind()))
                                && use.used() + wholeUse(use, running)
                                        > use.limit().value())
                        .toList();
    }

    /** slurmctld adds up what is used only every few minutes, so a job's last minutes may be missing from it. */
    private static long wholeUse(LimitUse use, Charge running) {
        long perMinute = use.limit().tres().isEmpty()
                ? 1
                : running.tres().getOrDefault(use.limit().tres(), 0L);
        Duration limit = running.job().timing().limit();
        return isCumulative(use.limit().kind())
                ? use.amountOf(running)
                        + UNCOUNTED_MINUTES * perMinute * (1 + use.jobs().size())
                : limit == null ? use.amountOf(running) : perMinute * limit.toMinutes();
    }

    /** The first QOS that sets a limit overrides the rest. Among associations, every level's Grp limits apply. */
    public List<LimitUse> applyingTo(Charge job) {
        List<LimitUse> uses = new ArrayList<>();
        Set<String> overridden = new HashSet<>();
        for (LimitOwner owner : job.owners()) {
            Set<String> set = new HashSet<>();
            for (Limit limit : owner.limits()) {
                boolean inherited = owner instanceof Association association
                        && association.user().isEmpty()
                        && limit.kind().scope != LimitKind.Scope.GROUP;
                if (!inherited && !overridden.contains(limit.kind() + limit.tres())) {
                    uses.add(use(
                            owner,
                            limit,
                            subjectOf(owner, limit, job),
                            job.job().id()));
                }
                set.add(limit.kind() + limit.tres());
                if (limit.kind().measure == LimitKind.Measure.JOBS && limit.kind().scope != LimitKind.Scope.GROUP) {
                    set.add(LimitKind.JOBS.name());
                }
                if (limit.kind().measure == LimitKind.Measure.SUBMITTED
                        && limit.kind().scope != LimitKind.Scope.GROUP) {
                    set.add(LimitKind.SUBMIT_JOBS.name());
                }
            }
            overridden.addAll(owner instanceof Qos ? set : Set.of());
        }
        return uses;
    }

    private static String subjectOf(LimitOwner owner, Limit limit, Charge job) {
        LimitKind.Scope scope = limit.kind().scope;
        return !(owner instanceof Qos)
                ? ""
                : scope == LimitKind.Scope.USER
                        ? job.job().user()
                        : scope == LimitKind.Scope.ACCOUNT ? job.job().owner().account() : "";
    }

    private LimitUse use(LimitOwner owner, Limit limit, String subject, long exceptJob) {
        LimitKind kind = limit.kind();
        List<Charge> jobs = kind.scope == LimitKind.Scope.JOB || kind.scope == LimitKind.Scope.NODE
                ? List.of()
                : jobsOf(owner).stream()
                        .filter(other -> other.job().id() != exceptJob
                                && (other.job().isOnNodes() || kind.measure == LimitKind.Measure.SUBMITTED)
                                && subjectOf(owner, limit, other).equals(subject)
                                && other.amount(limit) > 0)
                        .toList();
        return new LimitUse(
                owner, limit, subject, jobs, isCumulative(kind) ? accounting.usedMinutes(owner, limit.tres()) : 0);
    }

    List<Charge> jobsOf(LimitOwner owner) {
        return jobsByOwner.getOrDefault(owner, List.of());
    }

    /** One use of the limit, or for a limit on each user or account of a QOS, one for each that has jobs there. */
    List<LimitUse> usesOf(LimitOwner owner, Limit limit) {
        boolean perSubject = owner instanceof Qos
                && (limit.kind().scope == LimitKind.Scope.USER || limit.kind().scope == LimitKind.Scope.ACCOUNT);
        Stream<String> subjects = perSubject
                ? jobsOf(owner).stream()
                        .map(job -> subjectOf(owner, limit, job))
                        .distinct()
                        .sorted()
                : Stream.of("");
        return subjects.map(subject -> use(owner, limit, subject, 0)).toList();
    }
}
