package gresdeck.model.join;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A node's own account of its GPUs, which no user can write. Job records are checked against it. */
final class NodeUsage {
    private static final int MAX_GPUS = 4096;

    final int size;
    final long[] sharesTotal;
    final long[] sharesUsed;
    private final Node node;
    private final BitSet whole = new BitSet();
    private final BitSet shared = new BitSet();
    private final @Nullable String[] pinnedTypes;
    private final List<GresItem> used;
    /** How many GPUs are held whole, where known. It exceeds the listed ones when Slurm prints no IDX. */
    private final @Nullable Long wholeCount;

    private boolean sharesLocated = true;

    NodeUsage(Node node) {
        this.node = node;
        long gpus = node.gres().gpuCount();
        if (gpus > MAX_GPUS) {
            throw new BadInputException("Node " + node.name() + " lists more than " + MAX_GPUS + " GPUs.");
        }
        size = (int) gpus;
        sharesTotal = new long[size];
        sharesUsed = new long[size];
        pinnedTypes = new String[size];
        List<GresItem> reported = node.gres().used();
        used = requireNonNullElse(reported, List.of());
        long count = 0;
        for (GresItem item : used) {
            if (item.isGpu()) {
                count += item.count();
                mark(item, whole);
                pin(item);
            }
        }
        boolean idle = node.allocatedCpus() == 0
                && !node.state().isBusy()
                && !node.state().has("UNKNOWN");
        if (reported != null || idle) {
            wholeCount = count;
        } else {
            wholeCount = node.gres().gpusInTres();
            sharesLocated = node.gres().sharing().isEmpty();
        }
        readShares();
    }

    private void mark(GresItem item, BitSet set) {
        for (int index : requireNonNullElse(item.indices(), List.<Integer>of())) {
            if (index < size) {
                set.set(index);
            }
        }
    }

    /** Learns types from an item that names both a type and its IDX. */
    void pin(GresItem item) {
        List<Integer> indices = item.indices();
        if (item.isGpu() && indices != null && item.type() != null) {
            indices.stream()
                    .filter(index -> index < size && pinnedTypes[index] == null)
                    .forEach(index -> pinnedTypes[index] = item.type());
        }
    }

    /** Gres= lists types in IDX order unless AutoDetect interleaves them, so what is in use overrules it. */
    List<@Nullable String> types() {
        List<@Nullable String> unplaced = listedTypes();
        for (String pinned : pinnedTypes) {
            if (pinned != null) {
                unplaced.remove(pinned);
            }
        }
        List<@Nullable String> types = new ArrayList<>(size);
        int next = 0;
        for (String pinned : pinnedTypes) {
            types.add(pinned != null ? pinned : unplaced.get(next++));
        }
        return types;
    }

    /** Whether the type of this GPU is a guess, because the node's types are known not to run in Gres= order. */
    boolean isTypeGuessed(int index, List<@Nullable String> types) {
        if (pinnedTypes[index] != null || node.gres().configured().size() < 2 || types.equals(listedTypes())) {
            return false;
        }
        return IntStream.range(0, size)
                .anyMatch(other -> pinnedTypes[other] == null && !Objects.equals(types.get(other), types.get(index)));
    }

    private List<@Nullable String> listedTypes() {
        List<@Nullable String> types = new ArrayList<>(size);
        for (GresItem item : node.gres().configured()) {
            for (int i = 0; item.isGpu() && i < item.count(); i++) {
                types.add(item.type());
            }
        }
        return types;
    }

    private void readShares() {
        for (GresItem item : node.gres().configured()) {
            if (item.isShared()) {
                List<Integer> indices = indicesOfType(item.type());
                long remaining = item.count();
                for (int i = 0; i < indices.size(); i++) {
                    sharesTotal[indices.get(i)] = remaining / (indices.size() - i);
                    remaining -= sharesTotal[indices.get(i)];
                }
            }
        }
        for (GresItem item : used) {
            // Every node of a cluster that has MPS or shards anywhere prints a bare zero for them.
            if (item.isShared() && (item.count() > 0 || !item.shares().isEmpty())) {
                readUsedShares(item);
            }
        }
    }

    private void readUsedShares(GresItem item) {
        mark(item, shared);
        List<Integer> indices = indicesOfType(item.shares().size() == size ? null : item.type());
        if (item.shares().size() != indices.size()) {
            sharesLocated &= item.indices() != null || item.count() == 0;
            return;
        }
        for (int i = 0; i < indices.size(); i++) {
            GresItem.Share share = item.shares().get(i);
            if (share.total() > 0) {
                sharesTotal[indices.get(i)] = share.total();
                sharesUsed[indices.get(i)] = share.used();
            }
            if (share.used() > 0) {
                shared.set(indices.get(i));
            }
        }
    }

    private List<Integer> indicesOfType(@Nullable String type) {
        List<@Nullable String> types = types();
        return IntStream.range(0, size)
                .filter(index -> type == null || type.equals(types.get(index)))
                .boxed()
                .toList();
    }

    boolean saysWhole(int index) {
        return whole.get(index);
    }

    boolean saysShared(int index) {
        return shared.get(index);
    }

    boolean confirms(int index, long shares) {
        return shares == 0 ? whole.get(index) : shared.get(index);
    }

    boolean contradicts(int index, long shares) {
        if (index >= size) {
            return true;
        }
        if (confirms(index, shares)) {
            return false;
        }
        boolean exact = shares == 0 ? unlocatedWhole().orElse(1) <= 0 : sharesLocated;
        return exact || whole.get(index) || shared.get(index);
    }

    /** How many GPUs are held whole without the node saying which; empty if it gives no count at all. */
    OptionalLong unlocatedWhole() {
        return wholeCount == null ? OptionalLong.empty() : OptionalLong.of(wholeCount - whole.cardinality());
    }

    /** How many shares are in use without the node saying where; empty if it gives no count at all. */
    OptionalLong unlocatedShares() {
        if (sharesLocated) {
            return OptionalLong.of(0);
        }
        return used.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(used.stream()
                        .filter(GresItem::isShared)
                        .mapToLong(GresItem::count)
                        .sum());
    }
}
