package gresdeck.model.accounting;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One line of {@code gresdeck limits}: what a user, an account or a QOS uses of one limit.
 *
 * @param use empty for one that holds GPUs without any limit on them
 * @param held the waiting jobs that this limit holds
 */
public record LimitRow(Kind kind, String name, Optional<LimitUse> use, long gpus, List<Job> held) {
    public enum Kind {
        USER,
        ACCOUNT,
        QOS
    }

    private record Key(LimitOwner owner, Limit limit, String subject) {
        static Key of(LimitUse use) {
            return new Key(use.owner(), use.limit(), use.subject());
        }
    }

    private static final Limit ALL_GPUS = new Limit(LimitKind.GRP_TRES, Tres.GPU, 0);

    /** Every shared limit on GPUs, every limit that holds a job, and all who use GPUs without one. The most pressing come first. */
    public static List<LimitRow> of(Accounting accounting, Cluster cluster) {
        Usage usage = new Usage(accounting, cluster, cluster.jobs(), cluster.readAt());
        Map<Key, LimitUse> uses = new LinkedHashMap<>();
        Map<Key, List<Job>> held = new HashMap<>();
        List<LimitOwner> owners = Stream.<LimitOwner>concat(
                        accounting.allQos().stream(), accounting.associations().stream())
                .toList();
        for (LimitOwner owner : owners) {
            owner.limits().stream()
                    .filter(limit -> isSharedGpuLimit(owner, limit))
                    .flatMap(limit -> usage.usesOf(owner, limit).stream())
                    .filter(use -> use.subject().isEmpty() || use.used() > 0)
                    .forEach(use -> uses.put(Key.of(use), use));
        }
        Map<Charge.Demand, List<LimitUse>> brokenByAlike = new HashMap<>();
        cluster.jobs().stream()
                .filter(job -> job.isPending() && WaitReasons.isLimit(job.reason()))
                .flatMap(job -> Charge.of(job, accounting, cluster, cluster.readAt()).stream())
                .forEach(charge -> {
                    for (LimitUse use : brokenByAlike.computeIfAbsent(charge.demand(), key -> usage.brokenBy(charge))) {
                        uses.putIfAbsent(Key.of(use), use);
                        held.computeIfAbsent(Key.of(use), key -> new ArrayList<>())
                                .add(charge.job());
                    }
                });
        List<LimitRow> rows = new ArrayList<>();
        uses.forEach((key, use) -> rows.add(new LimitRow(
                kindOf(use), nameOf(use), Optional.of(use), gpus(use.jobs()), held.getOrDefault(key, List.of()))));
        rows.addAll(withoutLimit(owners, usage, rows));
        rows.sort(Comparator.comparing((LimitRow row) -> row.held.isEmpty())
                .thenComparingDouble(row -> -row.shared().map(LimitUse::share).orElse(-1.0))
                .thenComparing(LimitRow::kind)
                .thenComparingLong(row -> -row.gpus)
                .thenComparing(LimitRow::name));
        return rows;
    }

    private static boolean isSharedGpuLimit(LimitOwner owner, Limit limit) {
        LimitKind.Scope scope = limit.kind().scope;
        return limit.isAboutGpus()
                && (scope == LimitKind.Scope.GROUP
                        || (owner instanceof Qos
                                && (scope == LimitKind.Scope.USER || scope == LimitKind.Scope.ACCOUNT)));
    }

    private static Collection<LimitRow> withoutLimit(List<LimitOwner> owners, Usage usage, List<LimitRow> rows) {
        Map<String, LimitRow> unlimited = new LinkedHashMap<>();
        for (LimitOwner owner : owners) {
            LimitUse all = new LimitUse(
                    owner,
                    ALL_GPUS,
                    "",
                    usage.jobsOf(owner).stream()
                            .filter(job -> job.job().isOnNodes())
                            .toList(),
                    0);
            LimitRow row = new LimitRow(kindOf(all), nameOf(all), Optional.empty(), all.used(), List.of());
            unlimited.merge(
                    row.kind + row.name,
                    row,
                    (one, other) -> new LimitRow(one.kind, one.name, one.use, one.gpus + other.gpus, one.held));
        }
        rows.stream()
                .filter(row -> row.use.orElseThrow().limit().isAboutGpus())
                .forEach(row -> unlimited.remove(row.kind + row.name));
        unlimited.values().removeIf(row -> row.gpus == 0);
        return unlimited.values();
    }

    private static long gpus(List<Charge> jobs) {
        return jobs.stream().mapToLong(job -> job.amount(ALL_GPUS)).sum();
    }

    private static Kind kindOf(LimitUse use) {
        if (use.owner() instanceof Association association) {
            return association.user().isEmpty() ? Kind.ACCOUNT : Kind.USER;
        }
        return use.subject().isEmpty()
                ? Kind.QOS
                : use.limit().kind().scope == LimitKind.Scope.USER ? Kind.USER : Kind.ACCOUNT;
    }

    private static String nameOf(LimitUse use) {
        if (use.owner() instanceof Association association) {
            return association.user().isEmpty() ? association.account() : association.user();
        }
        return use.subject().isEmpty() ? ((Qos) use.owner()).name() : use.subject();
    }

    private Optional<LimitUse> shared() {
        return use.filter(found -> !found.isPerJob());
    }

    /** Such as "alice (user)". */
    public String who() {
        return name + " (" + (kind == Kind.QOS ? "QOS" : Words.lower(kind.name())) + ")";
    }

    /** Such as "24 of 32 GPUs". */
    public String usedText() {
        return shared().map(LimitUse::usedText).orElse(use.isPresent() ? "" : Words.count(gpus, "GPU"));
    }

    public String limitText() {
        return use.map(found -> found.limit().kind().setting
                        + (shared().isPresent()
                                ? ""
                                : " " + found.limit().describe(found.limit().value())) + " of "
                        + found.owner().label())
                .orElse("no limit of its own on its total of GPUs");
    }

    public String heldText() {
        return Words.some(
                held.stream().map(job -> job.label() + " (" + job.user() + ")").toList(), 4);
    }
}
