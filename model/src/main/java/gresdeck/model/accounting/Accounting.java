package gresdeck.model.accounting;

import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.Collection;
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
    public static final Query<ControllerCache> CONTROLLER_CACHE = new Query<>(
            "scontrol-show-assoc_mgr.txt",
            config -> Query.commandIf(config.hasSlurmdbd(), NO_DATABASE, "scontrol", "show", "assoc_mgr"),
            List.of("users", "accounts", "usage"),
            ControllerCache::new,
            MAX_AGE);

    private final Map<String, Qos> qosByName = new LinkedHashMap<>();
    private final Map<String, Association> associations = new LinkedHashMap<>();
    private final ControllerCache cache;

    private Accounting(List<Qos> qos, List<Association> all, ControllerCache cache) {
        qos.forEach(one -> qosByName.put(one.name(), one));
        all.forEach(one -> associations.put(one.key(), one));
        this.cache = cache;
    }

    /** It stops at the first query that fails, so a slurmdbd that is down is waited for only once. */
    public static Answer<Accounting> read(Query.Source source) {
        return source.get(QOS)
                .flatMap(qos -> source.get(ASSOCIATIONS)
                        .flatMap(all -> source.get(CONTROLLER_CACHE).map(cache -> new Accounting(qos, all, cache))));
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

    /** The user's association, then each account above it up to root. */
    public List<Association> lineage(Association ofUser) {
        Set<Association> lineage = new LinkedHashSet<>(List.of(ofUser));
        Association next = associations.get(Association.key(ofUser.account(), "", ""));
        while (next != null && lineage.add(next)) {
            next = associations.get(Association.key(cache.parents.getOrDefault(next.account(), ""), "", ""));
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
