package gresdeck.model.change.repair;

import gresdeck.model.change.gpu.GpuRequest;
import gresdeck.model.change.nodestate.ReturnCheck;
import gresdeck.model.change.nodestate.ServiceState;
import gresdeck.model.change.nodestate.ServiceStatePlanner;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Faults;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
        GpuRequest.reapplyIn(plan, facts, nodes.stream().map(Repair::node).toList());
        plan.stage(
                "Verify",
                nodes.stream().map(repair -> new VerifyNode(repair, tests)).toList());
        plan.stage(
                "Return",
                nodes.stream()
                        .flatMap(repair -> facts
                                .cluster()
                                .node(repair.node())
                                .filter(node -> repair.returns() && isOwnDrain.test(repair, node))
                                .map(node -> new ReturnNode(repair, ServiceState.of(node)))
                                .stream())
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
