package gresdeck.model.usage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjDoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How many GPUs no job held on nodes that were up, over one window. The nodes, their GPUs and their partitions are those of today.
 */
final class FreeGpus {
    /** The GPUs of one type in the same partitions. */
    private record Group(List<String> partitions, String type) {}

    /** What a waiting job could use. An empty part means any. */
    private record Demand(String partitions, String type, long gpus) {}

    private static final long MOST_SLOTS = 200_000;
    private static final long MOST_CELLS = 4_000_000;

    private final Map<String, Map<Group, Long>> groupsByNode = new HashMap<>();
    private final Map<Group, Long> sizes = new HashMap<>();
    private final GpuCounts counts;
    private final long step;
    private Map<Group, float[]> changes = Map.of();
    private long from;
    private int slots;

    FreeGpus(Cluster cluster, Period period) {
        counts = new GpuCounts(cluster, note -> {});
        for (Node node : cluster.gpuNodes()) {
            Map<Group, Long> groups = node.gpus().stream()
                    .collect(groupingBy(gpu -> new Group(node.partitions(), gpu.typeLabel()), counting()));
            groupsByNode.put(node.name(), groups);
            groups.forEach((group, count) -> sizes.merge(group, count, Long::sum));
        }
        step = 1
                + Math.max(
                        period.length().toSeconds() / MOST_SLOTS,
                        sizes.size() * Math.min(86_400, period.length().toSeconds()) / MOST_CELLS);
    }

    boolean isKnown() {
        return !sizes.isEmpty();
    }

    /** The window is a day at most. */
    void begin(Period window, List<Run> runs, List<NodeEvent> events) {
        from = window.from().getEpochSecond();
        slots = (int) ((window.length().toSeconds() + step - 1) / step);
        changes = new HashMap<>();
        for (Run run : runs) {
            double gpus = run.gres().isEmpty() ? 0 : counts.total(run);
            List<String> nodes = gpus == 0
                    ? List.of()
                    : groupsByNode.containsKey(run.nodeList()) ? List.of(run.nodeList()) : run.nodes();
            for (String node : nodes) {
                take(node, Wait.typeIn(run.gres()), gpus / nodes.size(), run.start(), run.end());
            }
        }
        for (NodeEvent event : events.stream()
                .filter(one -> one.kind() != NodeEvent.Kind.CAPACITY)
                .toList()) {
            groupsByNode
                    .getOrDefault(event.node(), Map.of())
                    .forEach((group, count) -> take(group, count, event.start(), event.end()));
        }
    }

    /** On a node with several types, GPUs of no known type are taken from each in proportion. */
    private void take(String node, String type, double gpus, Instant start, @Nullable Instant end) {
        Map<Group, Long> groups = groupsByNode.getOrDefault(node, Map.of());
        boolean hasType = groups.size() > 1
                && groups.keySet().stream().anyMatch(group -> group.type().equals(type));
        double all = groups.size() > 1
                ? groups.values().stream().mapToLong(count -> count).sum()
                : 0;
        groups.forEach((group, count) -> take(
                group,
                groups.size() == 1 ? gpus : hasType ? (group.type().equals(type) ? gpus : 0) : gpus * count / all,
                start,
                end));
    }

    private void take(Group group, double gpus, Instant start, @Nullable Instant end) {
        float[] ofGroup = changes.computeIfAbsent(group, unused -> new float[slots + 1]);
        ofGroup[slot(start)] -= (float) gpus;
        ofGroup[end == null ? slots : slot(end)] += (float) gpus;
    }

    private int slot(Instant time) {
        return (int) Math.max(0, Math.min(slots, (time.getEpochSecond() - from + step / 2) / step));
    }

    /** Gives each wait the share of its time in this window in which as many GPUs stood free as it asked for. */
    void judge(List<Wait> waits, ObjDoubleConsumer<Wait> action) {
        waits.stream()
                .collect(groupingBy(wait -> new Demand(wait.partition(), Wait.typeIn(wait.wanted()), wait.gpus())))
                .forEach((demand, alike) -> {
                    int[] enough = slotsWithEnough(demand);
                    for (Wait wait : alike) {
                        int first = Math.min(slots - 1, slot(requireNonNull(wait.eligible())));
                        int last = Math.max(first + 1, wait.end() == null ? slots : slot(wait.end()));
                        action.accept(wait, (enough[last] - enough[first]) / (double) (last - first));
                    }
                });
    }

    /** By slot, how many of those before it had enough. */
    private int[] slotsWithEnough(Demand demand) {
        List<Group> groups = sizes.keySet().stream()
                .filter(group -> (demand.type().isEmpty() || group.type().equals(demand.type()))
                        && (demand.partitions().isEmpty()
                                || !Collections.disjoint(group.partitions(), Words.items(demand.partitions()))))
                .toList();
        float[][] used =
                groups.stream().map(changes::get).filter(Objects::nonNull).toArray(float[][]::new);
        double free = groups.stream()
                .mapToLong(group -> sizes.getOrDefault(group, 0L))
                .sum();
        int[] enough = new int[slots + 1];
        for (int slot = 0; slot < slots; slot++) {
            for (float[] ofGroup : used) {
                free += ofGroup[slot];
            }
            enough[slot + 1] = enough[slot] + (free > demand.gpus() - 0.01 ? 1 : 0);
        }
        return enough;
    }
}
