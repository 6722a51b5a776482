package gresdeck.model.change.repair;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.change.gpu.SetMigLayout;
import gresdeck.model.change.nodestate.ReturnCheck;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Faults;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Step;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** The end of every procedure on a node: reapply its saved GPU settings, verify it, and return it only if it passes. */
public final class VerifiedReturn {
    private VerifiedReturn() {}

    /** The predicate says whether the node's drain is the procedure's to lift. */
    public static void plan(
            PlanBuilder plan,
            Facts facts,
            List<Repair> nodes,
            ReturnTests tests,
            BiPredicate<Repair, Node> isOwnDrain) {
        Map<Repair, Node> found = new LinkedHashMap<>();
        nodes.forEach(repair -> facts.cluster().node(repair.node()).ifPresent(node -> found.put(repair, node)));
        Map<Repair, DrainAgain> drains = new LinkedHashMap<>();
        found.forEach((repair, node) -> {
            ServiceState now = ServiceState.of(node);
            if (now.flag() == ServiceState.DrainFlag.FAIL
                    && repair.before().flag() != now.flag()
                    && repair.holds(node)) {
                drains.put(repair, new DrainAgain(repair, now));
            }
        });
        plan.stage("Drain again", List.copyOf(drains.values()));
        GpuRequest.reapplyIn(plan, facts, nodes.stream().map(Repair::node).toList());
        Set<String> restored = Step.only(SetMigLayout.class, plan.build().steps()).stream()
                .map(SetMigLayout::node)
                .collect(toSet());
        plan.stage(
                "Register again",
                found.entrySet().stream()
                        .filter(one -> restored.contains(one.getKey().node())
                                && one.getValue().state().has(NodeFlag.INVALID_REG))
                        .map(one -> new RegisterAgain(one.getKey()))
                        .toList());
        plan.stage(
                "Verify",
                nodes.stream().map(repair -> new VerifyNode(repair, tests)).toList());
        plan.stage(
                "Return",
                found.entrySet().stream()
                        .filter(one -> one.getKey().returns() && isOwnDrain.test(one.getKey(), one.getValue()))
                        .map(one -> new ReturnNode(
                                one.getKey(),
                                Optional.ofNullable(drains.get(one.getKey()))
                                        .map(DrainAgain::after)
                                        .orElse(ServiceState.of(one.getValue()))))
                        .toList());
    }

    /** Gives nodes that were only drained their earlier state. One with a fault stays drained, unless the admin overrides. */
    public static void planUntouched(PlanBuilder plan, Facts facts, Map<Node, ServiceState> goals, boolean overrides) {
        Map<String, NodeScan> scans = facts.scans(goals.keySet().stream()
                .filter(node -> !overrides
                        && node.isAwake()
                        && !node.gpus().isEmpty()
                        && ServiceState.IN_SERVICE.equals(goals.get(node)))
                .toList());
        Map<Node, ServiceState> sound = new LinkedHashMap<>();
        goals.forEach((node, goal) -> {
            List<Fault> faults = Optional.ofNullable(scans.get(node.name()))
                    .map(Faults::urgent)
                    .orElse(List.of());
            if (faults.isEmpty()) {
                sound.put(node, goal);
            } else {
                plan.warn(
                        ConcernKind.CARD,
                        node.name() + " stays drained, as it has a fault. "
                                + faults.get(0).sentence());
            }
        });
        ServiceStatePlanner.move(plan, facts, sound);
        ReturnCheck.add(plan, facts, overrides);
    }
}
