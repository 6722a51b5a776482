package gresdeck.model.change.gpu;

import gresdeck.model.plan.BusyGpus;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.ConcernKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Remedy;
import gresdeck.model.setting.GpuOrder;
import gresdeck.model.text.GpusByText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Changes GPU settings or MPS daemons. */
public record GpuRequest(String title, List<GpuOrder> orders, BusyGpus busy) implements ChangeRequest {
    public static GpuRequest reapplying(List<GpuOrder> wanted, BusyGpus busy) {
        return new GpuRequest("Restore the saved GPU settings", wanted, busy);
    }

    /** Adds the nodes' wanted settings to a plan. One that cannot be applied blocks nothing: its node then fails the verification. */
    public static void reapplyIn(PlanBuilder plan, Facts facts, List<String> nodes) {
        Map<String, List<GpuOrder>> wanted =
                nodes.isEmpty() ? Map.of() : facts.wanted().byNode();
        List<GpuOrder> orders = nodes.stream()
                .flatMap(node -> wanted.getOrDefault(node, List.of()).stream())
                .toList();
        if (!orders.isEmpty()) {
            reapplying(orders, BusyGpus.SKIP)
                    .plan(facts)
                    .stages()
                    .forEach(stage -> plan.stage(stage.name(), stage.steps()));
        }
    }

    /** Only orders that were saved name their cards. */
    public boolean reapplies() {
        return orders.stream().anyMatch(order -> !order.uuids().isEmpty());
    }

    /** The orders share one goal. */
    public static GpuRequest of(List<GpuOrder> orders, BusyGpus busy) {
        return new GpuRequest(
                orders.get(0).goal().action() + " on "
                        + GpusByText.places(orders.stream()
                                .collect(Collectors.toMap(
                                        GpuOrder::node, GpuOrder::gpus, (a, b) -> a, LinkedHashMap::new))),
                orders,
                busy);
    }

    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder(title);
        String unshared = reapplies() ? facts.recentHistory().sharingProblem() : "";
        if (!unshared.isEmpty()) {
            plan.warn(ConcernKind.JOURNAL, "Another admin may have changed these settings. " + unshared);
        }
        new GpuPlanner(plan, facts, busy).add(orders, (order, scan) -> true);
        return plan.build();
    }

    @Override
    public Optional<ChangeRequest> with(Remedy remedy) {
        return BusyGpus.of(remedy).map(chosen -> new GpuRequest(title, orders, chosen));
    }

    @Override
    public ChangeKind kind() {
        return new GpuChange();
    }
}
