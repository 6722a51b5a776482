package gresdeck.model.change.config;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.Draft;
import gresdeck.model.fact.Answer;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the limits that stop applying: to cards which get another type, to a TRES that is no longer tracked, or altogether. */
final class EscapedLimits {
    private static final String TYPED = "gres/gpu:";
    private static final String TRACKED = "AccountingStorageTRES";
    private static final String ENFORCE = "AccountingStorageEnforce";

    private EscapedLimits() {}

    static void addTo(PlanBuilder plan, Facts facts, Draft draft, List<String> gpuNodes, boolean overrides) {
        RunningConfig config = facts.cluster().config();
        Map<String, Set<String>> successors = successors(draft, gpuNodes);
        successors.keySet().removeIf(type -> !config.lists(TRACKED, TYPED + type));
        List<String> untracked = untracked(draft);
        boolean endsAll = !draft.before()
                        .main()
                        .setting(ENFORCE)
                        .equals(draft.after().main().setting(ENFORCE))
                && !new RunningConfig(Map.of(ENFORCE, draft.after().main().setting(ENFORCE))).enforcesLimits();
        if ((successors.isEmpty() && untracked.isEmpty() && !endsAll)
                || !config.hasSlurmdbd()
                || !config.enforcesLimits()) {
            return;
        }
        Answer<Accounting> accounting = Accounting.read(facts);
        List<String> sentences = new ArrayList<>();
        accounting
                .value()
                .ifPresentOrElse(
                        known -> {
                            successors.forEach(
                                    (old, types) -> named(known, (owner, limit) -> escapes(owner, limit, old, types))
                                            .ifPresent(
                                                    limits -> sentences.add(
                                                            "As " + String.join(" or ", types)
                                                                    + ", the GPUs would no longer count towards these limits: "
                                                                    + limits
                                                                    + ". Each needs a limit on the new type too, which sacctmgr takes once Slurm tracks that type.")));
                            named(known, (owner, limit) -> endsAll || untracked.contains(Words.lower(limit.tres())))
                                    .ifPresent(limits -> sentences.add((endsAll
                                                    ? "With the new " + ENFORCE
                                                    : "Without " + Words.printable(String.join(",", untracked)) + " in "
                                                            + TRACKED)
                                            + ", these limits would stop applying: " + limits + "."));
                        },
                        () -> sentences.add("The limits could not be read, and some may stop applying. "
                                + accounting.whyUnknown()));
        if (overrides) {
            plan.warnAll(ConcernKind.CONFIG, sentences);
        } else {
            sentences.forEach(sentence -> plan.block(ConcernKind.CONFIG, sentence, Remedy.OVERRIDE));
        }
    }

    /** Empty if no limit passes the test. */
    private static Optional<String> named(Accounting accounting, BiPredicate<LimitOwner, Limit> test) {
        List<String> limits = Stream.<LimitOwner>concat(
                        accounting.allQos().stream(), accounting.associations().stream())
                .flatMap(owner -> owner.limits().stream()
                        .filter(limit -> test.test(owner, limit))
                        .map(limit -> limit + " of " + owner.label()))
                .toList();
        return limits.isEmpty() ? Optional.empty() : Optional.of(Words.some(limits, 30));
    }

    private static boolean escapes(LimitOwner owner, Limit limit, String old, Set<String> types) {
        Predicate<String> hasItsLike = type -> owner.limits().stream()
                .anyMatch(other -> other.kind() == limit.kind() && other.tres().equalsIgnoreCase(TYPED + type));
        return limit.tres().equalsIgnoreCase(TYPED + old) && !types.stream().allMatch(hasItsLike);
    }

    /** The TRES that leave the list, apart from the GPU types that no node has any more. */
    private static List<String> untracked(Draft draft) {
        ConfigSet after = draft.after().main();
        List<String> kept = Words.items(Words.lower(after.setting(TRACKED)));
        return Words.items(Words.lower(draft.before().main().setting(TRACKED))).stream()
                .filter(tres -> tres.contains("/")
                        && !kept.contains(tres)
                        && (!tres.startsWith(TYPED)
                                || after.nodes().values().stream()
                                        .flatMap(node -> node.gres().stream())
                                        .anyMatch(item -> tres.equalsIgnoreCase(TYPED + item.type()))))
                .toList();
    }

    /** For each type of which a node loses GPUs, the types of which it gains some. */
    private static Map<String, Set<String>> successors(Draft draft, List<String> gpuNodes) {
        Map<String, Set<String>> successors = new TreeMap<>();
        for (String node : gpuNodes) {
            Map<String, Long> gain = new TreeMap<>();
            count(draft.before(), node, -1, gain);
            count(draft.after(), node, 1, gain);
            List<String> gained = gain.entrySet().stream()
                    .filter(type -> type.getValue() > 0)
                    .map(Map.Entry::getKey)
                    .toList();
            gain.forEach((type, count) -> {
                if (count < 0 && !gained.isEmpty()) {
                    successors.computeIfAbsent(type, key -> new TreeSet<>()).addAll(gained);
                }
            });
        }
        return successors;
    }

    private static void count(Deployment files, String node, int sign, Map<String, Long> into) {
        Stream.ofNullable(files.main().nodes().get(node))
                .flatMap(config -> config.gres().stream())
                .filter(GresItem::isGpu)
                .forEach(item -> into.merge(
                        item.type() == null ? ConfigEdit.UNTYPED : item.type(), sign * item.count(), Long::sum));
    }
}
