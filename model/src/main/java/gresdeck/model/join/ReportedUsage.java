package gresdeck.model.join;

import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.text.BadInputException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Which GPUs a node reports as used. Users cannot forge this, so job records are checked against it. */
final class ReportedUsage {
    private static final int MAX_GPUS = 4096;

    final int size;
    final long[] sharesTotal;
    final long[] sharesUsed;
    private final Node node;
    private final BitSet whole = new BitSet();
    private final BitSet shared = new BitSet();
    private final @Nullable String[] knownTypes;
    private final List<GresItem> used;
    /** How many GPUs are held whole, where known. It exceeds the listed ones when Slurm prints no IDX. */
    private final @Nullable Long wholeCount;

    private boolean sharesHaveIndices = true;

    ReportedUsage(Node node) {
        this.node = node;
        long gpus = node.gres().gpuCount();
        if (gpus > MAX_GPUS) {
            throw new BadInputException("Node " + node.name() + " lists more than " + MAX_GPUS + " GPUs.");
        }
        size = (int) gpus;
        sharesTotal = new long[size];
        sharesUsed = new long[size];
        knownTypes = new String[size];
        List<GresItem> reported = node.gres().used();
        used = requireNonNullElse(reported, List.of());
        long count = 0;
        for (GresItem item : used) {
            if (item.isGpu()) {
                count += item.count();
                mark(item, whole);
                learnTypes(item);
            }
        }
        boolean idle = node.allocatedCpus() == 0
                && !node.state().isBusy()
                && !node.state().has(NodeFlag.UNKNOWN);
        if (reported != null || idle) {
            wholeCount = count;
        } else {
            wholeCount = node.gres().gpusInTres();
            sharesHaveIndices = node.gres().sharing().isEmpty();
        }
        readShares();
    }

    private void mark(GresItem item, BitSet set) {
        for (int index : item.listedIndices()) {
            if (index < size) {
                set.set(index);
            }
        }
    }

    /** Learns types from an item that names both a type and its IDX. */
    void learnTypes(GresItem item) {
        List<Integer> indices = item.indices();
        if (item.isGpu() && indices != null && item.type() != null) {
            indices.stream()
                    .filter(index -> index < size && knownTypes[index] == null)
                    .forEach(index -> knownTypes[index] = item.type());
        }
    }

    /** The type of each IDX. Gres= gives the order, but AutoDetect can interleave types, so known types win. */
    List<@Nullable String> types() {
        List<@Nullable String> unplaced = listedTypes();
        for (String known : knownTypes) {
            if (known != null) {
                unplaced.remove(known);
            }
        }
        List<@Nullable String> types = new ArrayList<>(size);
        int next = 0;
        for (String known : knownTypes) {
            types.add(known != null ? known : unplaced.get(next++));
        }
        return types;
    }

    /** Whether the type of this GPU is a guess, because the node's types are known not to run in Gres= order. */
    boolean isTypeGuessed(int index, List<@Nullable String> types) {
        if (knownTypes[index] != null || node.gres().configured().size() < 2 || types.equals(listedTypes())) {
            return false;
        }
        return IntStream.range(0, size)
                .anyMatch(other -> knownTypes[other] == null && !Objects.equals(types.get(other), types.get(index)));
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
            sharesHaveIndices &= item.indices() != null || item.count() == 0;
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

    boolean isHeldWhole(int index) {
        return whole.get(index);
    }

    boolean isShared(int index) {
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
        boolean exact = shares == 0 ? wholeWithoutIndex().orElse(1) <= 0 : sharesHaveIndices;
        return exact || whole.get(index) || shared.get(index);
    }

    /** How many GPUs are held whole without the node saying which; empty if it gives no count at all. */
    OptionalLong wholeWithoutIndex() {
        return wholeCount == null ? OptionalLong.empty() : OptionalLong.of(wholeCount - whole.cardinality());
    }

    /** How many shares are in use without the node saying where; empty if it gives no count at all. */
    OptionalLong sharesWithoutIndex() {
        if (sharesHaveIndices) {
            return OptionalLong.of(0);
        }
        return used.isEmpty() ? OptionalLong.empty() : OptionalLong.of(GresItem.total(used, GresItem::isShared));
    }
}
