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
 * @param type the value for a "type:" filter that shows these GPUs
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

    /** The totals of whole GPUs, largest first, and then those of shares. */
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
                int unavailable = gpu.use() == Gpu.Use.UNAVAILABLE ? 1 : 0;
                String type = gpu.typeLabel();
                add(whole, new TypeTotal(type, type, 1, free, gpu.inUse() ? 1 : 0, unavailable, asleep ? free : 0));
                if (sharing.isPresent() && gpu.sharesTotal() > 0) {
                    add(shares, sharesOf(node, gpu, type + (sharing.get().equals("mps") ? " MPS" : " shards")));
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
        totals.merge(more.label, more, TypeTotal::plus);
    }

    private TypeTotal plus(TypeTotal b) {
        return new TypeTotal(
                label,
                type,
                total + b.total,
                free + b.free,
                used + b.used,
                unavailable + b.unavailable,
                asleep + b.asleep);
    }
}
