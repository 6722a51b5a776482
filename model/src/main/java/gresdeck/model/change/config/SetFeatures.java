package gresdeck.model.change.config;

import gresdeck.model.cluster.Node;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.plan.Verdict;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NodesByText;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Sets the features of running nodes with scontrol. */
public record SetFeatures(List<String> nodes, FeatureLists before, FeatureLists after) implements Step {
    @Override
    public String summary() {
        return Hostlist.fold(nodes) + ": running features " + before.describe() + " → " + after.describe();
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    /** Slurm refuses AvailableFeatures alone where that would leave out an active feature. */
    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of(cluster.scontrol(List.of(
                "update",
                "NodeName=" + Hostlist.fold(nodes),
                "AvailableFeatures=" + String.join(",", after.available()),
                "ActiveFeatures=" + String.join(",", after.active()))));
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.fromSlurm(cluster -> {
            NodesByText problems = new NodesByText();
            boolean unchanged = true;
            for (String name : nodes) {
                Optional<FeatureLists> now = cluster.node(name).map(FeatureLists::of);
                unchanged &= now.filter(before::sameAs).isPresent();
                if (now.filter(after::sameAs).isEmpty()) {
                    problems.add(
                            name,
                            "features read back as "
                                    + now.map(FeatureLists::describe).orElse("missing") + ".");
                }
            }
            return Verdict.of(String.join(" ", problems.sentences()), unchanged);
        });
    }

    @Override
    public Recheck recheck(LastCheck now) {
        Map<String, Node> fresh = now.nodes(nodes);
        Predicate<String> isUnchanged = name -> Optional.ofNullable(fresh.get(name))
                .map(FeatureLists::of)
                .filter(found -> found.sameAs(before) || found.sameAs(after))
                .isPresent();
        List<String> unchanged = nodes.stream().filter(isUnchanged).toList();
        List<String> changed = nodes.stream().filter(isUnchanged.negate()).toList();
        return new Recheck(
                unchanged.isEmpty() ? Optional.empty() : Optional.of(new SetFeatures(unchanged, before, after)),
                changed.isEmpty()
                        ? ""
                        : "Someone else has changed the features of " + Hostlist.fold(changed)
                                + " meanwhile, so it is left alone.");
    }

    @Override
    public List<String> nodesConcerned() {
        return nodes;
    }
}
