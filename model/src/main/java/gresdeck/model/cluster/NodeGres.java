package gresdeck.model.cluster;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The GRES fields of a node's record.
 *
 * @param used null where the output was taken without {@code --details}
 * @param gpusInTres the GPUs in AllocTRES; null where accounting does not track them
 * @param table unread unless the node uses AutoDetect and has been scanned
 */
public record NodeGres(
        List<GresItem> configured,
        @Nullable List<GresItem> used,
        @Nullable Long gpusInTres,
        IdxTable table) {
    public static final NodeGres NONE = new NodeGres(List.of(), null, null);

    public NodeGres(List<GresItem> configured, @Nullable List<GresItem> used, @Nullable Long gpusInTres) {
        this(configured, used, gpusInTres, IdxTable.UNREAD);
    }

    public NodeGres with(IdxTable newTable) {
        return new NodeGres(configured, used, gpusInTres, newTable);
    }

    public long gpuCount() {
        long count = 0;
        for (GresItem item : configured) {
            // Capped, so that huge counts cannot overflow the sum.
            count += item.isGpu() ? Math.min(Integer.MAX_VALUE, item.count()) : 0;
        }
        return count;
    }

    /** "mps" or "shard" where the node's GPUs can be shared. */
    public Optional<String> sharing() {
        return configured.stream()
                .filter(item -> item.isShared() && item.count() > 0)
                .map(GresItem::name)
                .findFirst();
    }
}
