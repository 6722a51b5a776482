package gresdeck.model.change.config;

import gresdeck.model.accounting.Accounting;
import gresdeck.model.accounting.Limit;
import gresdeck.model.accounting.LimitOwner;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.RunningConfig;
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
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the limits on a GPU type that stop applying to cards which get another type. */
final class EscapedLimits {
    private static final String TYPED = "gres/gpu:";

    private EscapedLimits() {}

    static void addTo(PlanBuilder plan, Facts facts, Draft draft, List<String> gpuNodes, boolean overrides) {
        RunningConfig config = facts.cluster().config();
        Map<String, Set<String>> successors = successors(draft, gpuNodes);
        successors.keySet().removeIf(type -> !config.lists("AccountingStorageTRES", TYPED + type));
        if (successors.isEmpty() || !config.hasSlurmdbd() || !config.enforcesLimits()) {
            return;
        }
        Answer<Accounting> accounting = Accounting.read(facts);
        List<String> sentences = new ArrayList<>();
        successors.forEach((old, types) -> accounting
                .value()
                .ifPresentOrElse(
                        known -> {
                            List<String> escaped = escaped(known, old, types);
                            if (!escaped.isEmpty()) {
                                sentences.add(
                                        "As " + String.join(" or ", types)
                                                + ", the GPUs would no longer count towards these limits: "
                                                + Words.some(escaped, 30)
                                                + ". Each needs a limit on the new type too, which sacctmgr takes once Slurm tracks that type.");
                            }
                        },
                        () -> sentences.add("The limits on " + TYPED + old
                                + " could not be read, and may stop applying. " + accounting.whyUnknown())));
        if (overrides) {
            plan.warnAll(ConcernKind.CONFIG, sentences);
        } else {
            sentences.forEach(sentence -> plan.block(ConcernKind.CONFIG, sentence, Remedy.OVERRIDE));
        }
    }

    private static List<String> escaped(Accounting accounting, String old, Set<String> types) {
        List<String> escaped = new ArrayList<>();
        Stream.<LimitOwner>concat(accounting.allQos().stream(), accounting.associations().stream())
                .forEach(owner -> {
                    for (Limit limit : owner.limits()) {
                        Predicate<String> hasItsLike = type -> owner.limits().stream()
                                .anyMatch(other -> other.kind() == limit.kind()
                                        && other.tres().equalsIgnoreCase(TYPED + type));
                        if (limit.tres().equalsIgnoreCase(TYPED + old)
                                && !types.stream().allMatch(hasItsLike)) {
                            escaped.add(limit + " of " + owner.label());
                        }
                    }
                });
        return escaped;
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
