package gresdeck.model.config;

import gresdeck.model.cluster.GresItem;
import java.util.List;

/** How shards or MPS shares fall on a node's GPUs. */
public final class Shares {
    private Shares() {}

    /** One number for each of {@link NodeConfig#devices}. */
    public static long[] perGpu(NodeConfig node, String name) {
        List<String> files = node.deviceFiles();
        long[] shares = new long[files.size()];
        List<GresLine> byFile = node.records(name).stream()
                .filter(line -> !line.files().isEmpty())
                .toList();
        for (GresLine line : byFile) {
            line.devices().stream()
                    .mapToInt(files::indexOf)
                    .filter(index -> index >= 0)
                    .forEach(index ->
                            shares[index] = line.count() / line.devices().size());
        }
        long remaining = byFile.isEmpty()
                ? GresItem.total(node.gres(), item -> item.name().equals(name))
                : 0;
        for (int i = 0; i < shares.length && remaining > 0; i++) {
            shares[i] = remaining / (shares.length - i);
            remaining -= shares[i];
        }
        return shares;
    }
}
