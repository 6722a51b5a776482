package gresdeck.model.accounting;

import static java.util.stream.Collectors.groupingBy;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Every QOS, and the accounts as a tree with their users. Each limit that is set on one has a line, with its use and the jobs that it holds. */
public final class LimitTree {
    /**
     * A line of the tree.
     *
     * @param isFirst whether it is its owner's first. Only that one shows the owner's name and figures
     * @param fairShare from 0 to 1, for a user
     * @param running the jobs of the owner that are on nodes
     */
    public record Line(
            LimitOwner owner,
            int depth,
            boolean isFirst,
            String shares,
            Optional<Double> fairShare,
            List<Charge> running,
            Optional<LimitUse> use,
            List<Job> held) {
        public String name() {
            return owner instanceof Association one
                    ? (one.user().isEmpty() ? one.account() : one.user())
                            + (one.partition().isEmpty() ? "" : " in " + one.partition())
                    : owner.label();
        }

        public Line asFirst() {
            return new Line(owner, depth, true, shares, fairShare, running, use, held);
        }

        public long gpus() {
            return running.stream()
                    .mapToLong(job -> job.tres().getOrDefault(Tres.GPU, 0L))
                    .sum();
        }

        public String limitText() {
            return use.map(one ->
                            one.limit().kind().setting + (one.subject().isEmpty() ? "" : ", for " + one.subject()))
                    .orElse("");
        }

        public String key() {
            return owner.label() + " " + limitText()
                    + use.map(one -> one.limit().tres()).orElse("");
        }
    }

    private record Key(LimitTarget owner, String limit, String subject) {}

    private final Accounting accounting;
    private final Usage usage;
    private final Map<Key, List<Job>> held = new HashMap<>();
    private final Map<LimitTarget, List<Association>> children = new HashMap<>();
    private final List<Line> lines = new ArrayList<>();

    private LimitTree(Accounting accounting, Cluster cluster) {
        this.accounting = accounting;
        usage = new Usage(accounting, cluster, cluster.jobs(), cluster.readAt());
        for (LimitRow row : LimitRow.of(accounting, cluster)) {
            row.use()
                    .ifPresent(use -> held.computeIfAbsent(
                                    new Key(
                                            LimitTarget.of(accounting.setter(use)),
                                            use.limit().name(),
                                            use.subject()),
                                    key -> new ArrayList<>())
                            .addAll(row.held()));
        }
        accounting
                .associations()
                .forEach(one -> accounting
                        .parentOf(one)
                        .ifPresent(parent -> children.computeIfAbsent(LimitTarget.of(parent), key -> new ArrayList<>())
                                .add(one)));
    }

    public static List<Line> of(Accounting accounting, Cluster cluster) {
        LimitTree tree = new LimitTree(accounting, cluster);
        accounting.associations().stream()
                .filter(one -> accounting.parentOf(one).isEmpty())
                .forEach(root -> tree.addBranch(root, 0));
        accounting.allQos().forEach(qos -> tree.add(qos, 0));
        return tree.lines;
    }

    /** An account's users come before its sub-accounts. */
    private void addBranch(Association association, int depth) {
        add(association, depth);
        children.getOrDefault(LimitTarget.of(association), List.of()).stream()
                .sorted(Comparator.comparing((Association one) -> one.user().isEmpty())
                        .thenComparing(Association::key))
                .forEach(child -> addBranch(child, depth + 1));
    }

    private void add(LimitOwner owner, int depth) {
        List<Charge> running = usage.jobsOf(owner).stream()
                .filter(job -> job.job().isOnNodes())
                .toList();
        List<Optional<LimitUse>> uses = accounting.ownLimits(owner).stream()
                .flatMap(limit -> usesOf(owner, limit))
                .map(Optional::of)
                .toList();
        boolean isFirst = true;
        for (Optional<LimitUse> use : uses.isEmpty() ? List.of(Optional.<LimitUse>empty()) : uses) {
            lines.add(new Line(
                    owner,
                    depth,
                    isFirst,
                    owner instanceof Association one ? accounting.shares(one) : "",
                    Optional.of(owner)
                            .filter(one -> one instanceof Association user
                                    && !user.user().isEmpty()
                                    && !accounting.shares(user).isEmpty())
                            .map(user -> accounting.fairShare((Association) user)),
                    running,
                    use,
                    use.map(one -> heldBy(owner, one)).orElse(List.of())));
            isFirst = false;
        }
    }

    private List<Job> heldBy(LimitOwner owner, LimitUse use) {
        return held.getOrDefault(new Key(LimitTarget.of(owner), use.limit().name(), use.subject()), List.of());
    }

    /** A limit on each user has a line for each who uses it or is held by it. On an account, the user who uses most stands for all. */
    private Stream<LimitUse> usesOf(LimitOwner owner, Limit limit) {
        if (owner instanceof Association account
                && account.user().isEmpty()
                && limit.kind().scope == LimitKind.Scope.USER) {
            return Stream.of(
                    usage.usesOf(owner, limit).get(0).jobs().stream()
                            .collect(groupingBy(job -> job.job().user()))
                            .values()
                            .stream()
                            .map(jobs -> new LimitUse(owner, limit, "", jobs, 0))
                            .max(Comparator.comparingLong(LimitUse::used))
                            .orElse(new LimitUse(owner, limit, "", List.of(), 0)));
        }
        List<LimitUse> uses = usage.usesOf(owner, limit).stream()
                .filter(use -> use.subject().isEmpty()
                        || use.used() > 0
                        || !heldBy(owner, use).isEmpty())
                .toList();
        return uses.isEmpty() ? Stream.of(new LimitUse(owner, limit, "", List.of(), 0)) : uses.stream();
    }
}
