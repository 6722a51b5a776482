package gresdeck.model.gpu;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The GPU settings that were made on purpose. A reboot resets the cards, but not this. */
public record WantedSettings(List<GpuOrder> orders) {
    public static final WantedSettings NONE = new WantedSettings(List.of());

    public WantedSettings {
        orders = List.copyOf(orders);
    }

    public Map<String, List<GpuOrder>> byNode() {
        return orders.stream().collect(groupingBy(GpuOrder::node, LinkedHashMap::new, toList()));
    }

    /** Each takes the place of earlier orders of its kind for the same GPUs. Stopping MPS leaves nothing to want. */
    public WantedSettings with(List<GpuOrder> done, Predicate<GpuOrder> keep) {
        Map<String, List<GpuOrder>> nodes = byNode();
        for (GpuOrder order : done) {
            List<GpuOrder> onNode = nodes.computeIfAbsent(order.node(), node -> new ArrayList<>());
            onNode.removeIf(
                    old -> old.isAboutMode() == order.isAboutMode() && !Collections.disjoint(old.gpus(), order.gpus()));
            if (order.goal().kind() != GpuGoal.Kind.MPS_STOP && keep.test(order)) {
                onNode.add(order);
            }
        }
        return new WantedSettings(nodes.values().stream().flatMap(List::stream).toList());
    }

    /** What is wanted of a GPU and is not so, in words; empty if it is as wanted or cannot be seen. */
    public static String unmet(List<GpuOrder> onNode, NodeScan scan, Slot slot, boolean aboutMode) {
        for (GpuOrder order : onNode) {
            if (order.isAboutMode() == aboutMode
                    && slot.isNvidia()
                    && order.gpusIn(scan).contains(slot.index())) {
                boolean met = aboutMode
                        ? slot.mode().equals(Optional.of(order.goal().mode()))
                        : scan.daemonOf(slot)
                                .filter(daemon ->
                                        daemon.settings().sameAs(order.goal().mps()))
                                .isPresent();
                return met
                        ? ""
                        : aboutMode
                                ? order.goal().mode().label()
                                : order.goal().mps().describe();
            }
        }
        return "";
    }
}
