package gresdeck.model.accounting;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One cluster's associations and QOS. */
public final class Accounting {
    private static final Duration MAX_AGE = Duration.ofMinutes(2);
    private static final String NO_DATABASE = "This cluster has no accounting database.";
    private static final String QOS_FORMAT =
            "format=Name,Priority,Preempt,PreemptMode,Flags,UsageFactor,LimitFactor,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpJobs,GrpSubmit,GrpWall,MaxTRES,MaxTRESPerNode,MaxTRESMins,MaxWall,MaxTRESPU,MaxJobsPU,MaxSubmitPU,MaxTRESPA,MaxJobsPA,MaxSubmitPA,MinTRES";

    public static final Query<List<Qos>> QOS = new Query<>(
            "sacctmgr-show-qos.txt",
            config -> Query.commandIf(
                    config.hasSlurmdbd(),
                    NO_DATABASE,
                    "sacctmgr",
                    "-P",
                    "show",
                    "qos",
                    QOS_FORMAT
                            + (config.versionOrNewest().atLeast(24, 11) ? ",MaxTRESRunMinsPA,MaxTRESRunMinsPU" : "")),
            List.of(),
            Qos::parse,
            MAX_AGE);
    public static final Query<List<Association>> ASSOCIATIONS = new Query<>(
            "sacctmgr-show-assoc.txt",
            config -> Query.commandIf(
                    config.hasSlurmdbd(),
                    NO_DATABASE,
                    "sacctmgr",
                    "-P",
                    "show",
                    "assoc",
                    "cluster=" + config.get("ClusterName")),
            List.of("users", "accounts"),
            Association::parse,
            MAX_AGE);
    /** The usual listing does not tell a limit that is inherited from one that is set, and only the latter may be restored by an undo. */
    public static final Query<List<Association>> OWN_LIMITS = new Query<>(
            "sacctmgr-show-assoc-woplimits.txt",
            config -> Query.commandIf(
                    config.hasSlurmdbd(),
                    NO_DATABASE,
                    "sacctmgr",
                    "-P",
                    "show",
                    "assoc",
                    "cluster=" + config.get("ClusterName"),
                    "woplimits",
                    "format=Account,User,Partition,"
                            + Stream.of(LimitKind.values())
                                    .filter(kind -> kind.existsOn(false))
                                    .map(kind -> kind.column)
                                    .collect(joining(","))),
            List.of("users", "accounts"),
            Association::parse,
            MAX_AGE);

    public static final Query<ControllerCache> CONTROLLER_CACHE = new Query<>(
            "scontrol-show-assoc_mgr.txt",
            config -> Query.commandIf(config.hasSlurmdbd(), NO_DATABASE, "scontrol", "show", "assoc_mgr"),
            List.of("users", "accounts", "usage"),
            ControllerCache::new,
            MAX_AGE);

    private final Map<String, Qos> qosByName = new LinkedHashMap<>();
    private final Map<String, Association> associations = new LinkedHashMap<>();
    private final ControllerCache cache;

    private final Map<String, List<Limit>> ownLimits;

    private Accounting(
            Collection<Qos> qos,
            Collection<Association> all,
            ControllerCache cache,
            Map<String, List<Limit>> ownLimits) {
        qos.forEach(one -> qosByName.put(one.name(), one));
        all.forEach(one -> associations.put(one.key(), one));
        this.cache = cache;
        this.ownLimits = ownLimits;
    }

    /** It stops at the first query that fails, so a slurmdbd that is down is waited for only once. */
    public static Answer<Accounting> read(Query.Source source) {
        return source.get(QOS)
                .flatMap(qos -> source.get(ASSOCIATIONS)
                        .flatMap(all -> source.get(CONTROLLER_CACHE)
                                .map(cache -> new Accounting(
                                        qos,
                                        all.stream().map(cache::asEnforced).toList(),
                                        cache,
                                        source.get(OWN_LIMITS).value().orElse(List.of()).stream()
                                                .collect(toMap(
                                                        Association::key,
                                                        Association::limits,
                                                        (first, again) -> first))))));
    }

    /** Slurm 24.11 tells slurmctld of an account's new Max limit only for its own users, and not for those of its sub-accounts. */
    public static boolean passesLimitsDown(RunningConfig config) {
        return !config.versionOrNewest().atLeast(24, 11)
                || config.versionOrNewest().atLeast(25, 5);
    }

    /** Those that are set on the owner itself. Where that was not read, a limit that equals the parent's is taken to be inherited. */
    public List<Limit> ownLimits(LimitOwner owner) {
        if (!(owner instanceof Association association)) {
            return owner.limits();
        }
        return Optional.ofNullable(ownLimits.get(association.key()))
                .orElseGet(() -> owner.limits().stream()
                        .filter(limit -> limit.kind().scope == LimitKind.Scope.GROUP
                                || parentOf(association)
                                        .filter(parent -> parent.limits().contains(limit))
                                        .isEmpty())
                        .toList());
    }

    /** The owner on which the limit is set. A user may have inherited it from an account. */
    public LimitOwner setter(LimitUse use) {
        return use.owner() instanceof Association user
                ? lineage(user).stream()
                        .filter(one -> ownLimits(one).stream().anyMatch(use.limit()::isSameKindAs))
                        .findFirst()
                        .orElse(user)
                : use.owner();
    }

    public Optional<Association> parentOf(Association association) {
        return Optional.ofNullable(associations.get(Association.key(
                association.user().isEmpty()
                        ? cache.parents.getOrDefault(association.account(), "")
                        : association.account(),
                "",
                "")));
    }

    /** As it would be after the edits. The target names exactly one owner. */
    public Accounting with(LimitTarget target, List<LimitEdit> edits, boolean reachesSubAccounts) {
        LimitOwner owner = target.in(this).get(0);
        if (owner instanceof Qos qos) {
            return new Accounting(
                    allQos().stream()
                            .map(one -> one.equals(qos) ? qos.withLimits(LimitEdit.applied(edits, qos.limits())) : one)
                            .toList(),
                    associations(),
                    cache,
                    ownLimits);
        }
        Association edited = (Association) owner;
        Map<String, List<Limit>> own = new HashMap<>();
        associations()
                .forEach(one -> own.put(
                        one.key(), one.equals(edited) ? LimitEdit.applied(edits, ownLimits(one)) : ownLimits(one)));
        return new Accounting(
                allQos(),
                associations().stream()
                        .map(one -> lineage(one).contains(edited)
                                        && (reachesSubAccounts
                                                || one.user().isEmpty()
                                                || one.account().equals(edited.account()))
                                ? inheriting(one, edits, own)
                                : one)
                        .toList(),
                cache,
                own);
    }

    /** A Grp limit holds where it is set. Any other comes from the nearest association that sets it. */
    private Association inheriting(Association association, List<LimitEdit> edits, Map<String, List<Limit>> own) {
        return association.withLimits(LimitEdit.applied(
                edits.stream()
                        .map(edit -> edit.asIn(lineage(association).stream()
                                .limit(edit.kind().scope == LimitKind.Scope.GROUP ? 1 : Long.MAX_VALUE)
                                .flatMap(one -> own.getOrDefault(one.key(), List.of()).stream())
                                .toList()))
                        .toList(),
                association.limits()));
    }

    public Qos requireQos(String name) {
        return qos(name)
                .orElseThrow(() -> new BadInputException(
                        "There is no QOS " + Words.quoted(name) + "." + Words.suggestion(name, qosByName.keySet())
                                + " There are: " + Words.some(qosByName.keySet(), 12) + "."));
    }

    /** The account's own association, and those of its users. */
    public List<Association> requireAccount(String name) {
        List<Association> found = associations().stream()
                .filter(one -> one.account().equals(Words.lower(name)))
                .toList();
        if (found.isEmpty()) {
            throw new BadInputException("This cluster has no account " + Words.quoted(name) + "."
                    + Words.suggestion(
                            name,
                            associations().stream()
                                    .map(Association::account)
                                    .distinct()
                                    .toList()));
        }
        return found;
    }

    /** Its Fairshare setting; empty if that is not known. */
    public String shares(Association association) {
        return cache.shares.getOrDefault(association.key(), "");
    }

    public Collection<Qos> allQos() {
        return qosByName.values();
    }

    public Collection<Association> associations() {
        return associations.values();
    }

    public Optional<Qos> qos(String name) {
        return Optional.ofNullable(qosByName.get(Words.lower(name)));
    }

    /** The name for a numeric user id. A name is returned as it is. */
    public String userName(String user) {
        return cache.namesByUid.getOrDefault(user, user);
    }

    /** An empty account means the user's default. One for that partition comes before one for all partitions. */
    public Optional<Association> association(String user, String account, String partition) {
        String name = account.isEmpty() ? cache.defaultAccounts.getOrDefault(user, "") : Words.lower(account);
        return Stream.of(partition, "")
                .map(one -> associations.get(Association.key(name, user, one)))
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** The association, then each account above it up to root. */
    public List<Association> lineage(Association ofUser) {
        Set<Association> lineage = new LinkedHashSet<>(List.of(ofUser));
        Optional<Association> next = parentOf(ofUser);
        while (next.isPresent() && lineage.add(next.get())) {
            next = parentOf(next.get());
        }
        return List.copyOf(lineage);
    }

    /** From 0 to 1, to two decimal places. */
    public double fairShare(Association association) {
        return cache.fairShares.getOrDefault(association.key(), 0.0);
    }

    /** What ended and running jobs have used so far of a GrpTRESMins or GrpWall limit. */
    long usedMinutes(LimitOwner owner, String tres) {
        String key = owner instanceof Association association ? association.key() : ((Qos) owner).name();
        return cache.usedMinutes.getOrDefault(key, Map.of()).getOrDefault(tres, 0L);
    }

    /** Equal while the cached answers are the same ones. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Accounting same
                && same.cache.equals(cache)
                && same.qosByName.equals(qosByName)
                && same.associations.equals(associations);
    }

    @Override
    public int hashCode() {
        return cache.hashCode();
    }
}
