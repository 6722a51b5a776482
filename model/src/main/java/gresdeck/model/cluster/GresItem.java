package gresdeck.model.cluster;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One item of a GRES string, such as {@code gpu:a100:2(IDX:0,3)} or {@code shard:3(2/4,1/4)}.
 *
 * @param indices the GPUs named after {@code IDX:}; null where the item has no such list
 * @param shares used and total shares, one pair a GPU, as printed from 23.11
 * @param sockets those named after {@code S:}
 */
public record GresItem(
        String name,
        @Nullable String type,
        long count,
        @Nullable List<Integer> indices,
        List<Share> shares,
        List<Integer> sockets) {
    public GresItem(
            String name, @Nullable String type, long count, @Nullable List<Integer> indices, List<Share> shares) {
        this(name, type, count, indices, shares, List.of());
    }

    public record Share(long used, long total) {}

    public static GresItem of(String name, @Nullable String type, long count) {
        return new GresItem(name, type, count, null, List.of());
    }

    /** The sum of the counts of the items that pass the test. */
    public static long total(List<GresItem> items, Predicate<GresItem> test) {
        return items.stream().filter(test).mapToLong(GresItem::count).sum();
    }

    public List<Integer> listedIndices() {
        return indices == null ? List.of() : indices;
    }

    public boolean isGpu() {
        return name.equals("gpu");
    }

    public boolean isShared() {
        return name.equals("mps") || name.equals("shard");
    }

    @Override
    public String toString() {
        return name + (type == null ? "" : ":" + type) + ":" + count;
    }
}
