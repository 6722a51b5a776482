package gresdeck.model.query;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How much of one kind of GPU is free. Shareable GPUs are counted a second time, in shares.
 *
 * @param type what to filter by to see them
 * @param asleep how many of the free ones are on powered-down nodes
 */
public record TypeTotal(String label, String type, long total, long free, long used, long unavailable, long asleep) {
    public long unknown() {
        return total - free - used - unavailable;
    }

    /** Such as "a100: 3 free of 8, 1 unavailable". */
    public String describe() {
        return Words.printable(label) + ": " + free + " free of " + total
                + (asleep > 0 ? " (" + asleep + " powered down)" : "")
                + (unavailable > 0 ? ", " + unavailable + " unavailable" : "")
                + (unknown() > 0 ? ", " + unknown() + " unknown" : "");
    }

    /** Whole GPUs first, the most numerous leading; then shares. */
    public static List<TypeTotal> of(List<Node> nodes, Predicate<Gpu> counted) {
        Map<String, TypeTotal> whole = new LinkedHashMap<>();
        Map<String, TypeTotal> shares = new LinkedHashMap<>();
        for (Node node : nodes) {
            Optional<String> sharing = node.gres().sharing();
            boolean asleep = node.state().isAsleep();
            for (Gpu gpu : node.gpus()) {
                if (!counted.test(gpu)) {
                    continue;
                }
                int free = gpu.use() == Gpu.Use.FREE ? 1 : 0;
                add(
                        whole,
                        new TypeTotal(
                                gpu.typeLabel(),
                                gpu.typeLabel(),
                                1,
                                free,
                                gpu.inUse() ? 1 : 0,
                                gpu.use() == Gpu.Use.UNAVAILABLE ? 1 : 0,
                                asleep ? free : 0));
                if (sharing.isPresent() && gpu.sharesTotal() > 0) {
                    add(
                            shares,
                            sharesOf(node, gpu, gpu.typeLabel() + (sharing.get().equals("mps") ? " MPS" : " shards")));
                }
            }
        }
        return Stream.concat(
                        whole.values().stream().sorted(Comparator.comparingLong(total -> -total.total())),
                        shares.values().stream())
                .toList();
    }

    private static TypeTotal sharesOf(Node node, Gpu gpu, String label) {
        long total = gpu.sharesTotal();
        long used = gpu.use() == Gpu.Use.WHOLE ? total : gpu.sharesUsed();
        boolean known = gpu.use() != Gpu.Use.UNKNOWN && (gpu.use() != Gpu.Use.SHARED || used > 0);
        long idle = known ? total - used : 0;
        long free = node.state().takesJobs() && gpu.obstacle() == null ? idle : 0;
        return new TypeTotal(
                label,
                gpu.typeLabel(),
                total,
                free,
                used,
                idle - free,
                node.state().isAsleep() ? free : 0);
    }

    private static void add(Map<String, TypeTotal> totals, TypeTotal more) {
        totals.merge(
                more.label,
                more,
                (a, b) -> new TypeTotal(
                        a.label,
                        a.type,
                        a.total + b.total,
                        a.free + b.free,
                        a.used + b.used,
                        a.unavailable + b.unavailable,
                        a.asleep + b.asleep));
    }
}
