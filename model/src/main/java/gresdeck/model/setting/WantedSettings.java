package gresdeck.model.setting;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.MpsDaemon;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The GPU settings that admins have made, saved so that they can be applied again after a reboot. */
public record WantedSettings(List<GpuOrder> orders) {
    public static final WantedSettings NONE = new WantedSettings(List.of());

    public WantedSettings {
        orders = List.copyOf(orders);
    }

    public Map<String, List<GpuOrder>> byNode() {
        return orders.stream().collect(groupingBy(GpuOrder::node, LinkedHashMap::new, toList()));
    }

    /** Each order replaces earlier ones for the same setting and cards, and those for a card that has left its IDX for good. A stop of MPS or MIG, and a card's own default, only remove the earlier one. */
    public WantedSettings with(List<GpuOrder> done, Predicate<GpuOrder> keep, Predicate<GpuOrder> isOrphaned) {
        Map<String, List<GpuOrder>> nodes = byNode();
        for (GpuOrder order : done) {
            List<GpuOrder> onNode = nodes.computeIfAbsent(order.node(), node -> new ArrayList<>());
            onNode.removeIf(old -> old.goal().setting().equals(order.goal().setting())
                    && (!Collections.disjoint(old.uuids(), order.uuids())
                            || (!Collections.disjoint(old.gpus(), order.gpus()) && isOrphaned.test(old))));
            if (!order.goal().onlyRemoves() && keep.test(order)) {
                onNode.add(order);
            }
        }
        return new WantedSettings(nodes.values().stream().flatMap(List::stream).toList());
    }

    /** A setting that differs from its wanted value. Both values are in words. */
    public record Drift(String setting, String wanted, String actual) {}

    /** From the orders for that GPU's node. It is empty for a GPU that could not be read. */
    public static List<Drift> drift(List<GpuOrder> onNode, NodeScan scan, ResolvedGpu gpu) {
        return onNode.stream()
                .filter(order -> gpu.isNvidia() && order.gpusIn(scan).contains(gpu.index()))
                .map(GpuOrder::goal)
                .sorted(Comparator.comparing(GpuGoal.Mps.class::isInstance))
                .filter(goal -> !isMet(goal, scan, gpu))
                .map(goal -> new Drift(goal.setting(), goal.describe(), actual(goal.setting(), scan, gpu)))
                .toList();
    }

    private static boolean isMet(GpuGoal goal, NodeScan scan, ResolvedGpu gpu) {
        if (goal instanceof GpuGoal.Mig mig) {
            return mig.layout().isOn(requireNonNull(gpu.card()));
        }
        if (goal instanceof GpuGoal.Mps mps) {
            return scan.daemonOf(gpu)
                    .filter(daemon -> daemon.settings().sameAs(mps.settings()))
                    .isPresent();
        }
        GpuGoal.Value wanted = (GpuGoal.Value) goal;
        return (gpu.instance() != null && !wanted.definition().appliesInMigMode())
                || gpu.setting(wanted.setting()).equals(Optional.of(wanted.value()));
    }

    /** The present value of a setting or of MPS, in words. */
    public static String actual(String setting, NodeScan scan, ResolvedGpu gpu) {
        if (setting.equals(GpuGoal.MIG)) {
            return gpu.card() == null ? "unknown" : MigLayout.describe(gpu.card());
        }
        return setting.equals(GpuGoal.MPS)
                ? scan.daemonOf(gpu).map(MpsDaemon::describe).orElse("off")
                : gpu.setting(setting)
                        .map(GpuSettings.withId(setting)::describe)
                        .orElse(gpu.instance() == null ? "unknown" : "n/a (MIG)");
    }
}
