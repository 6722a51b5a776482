package gresdeck.model.cluster;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a job has on one node.
 *
 * @param cpuIds as Slurm prints them; empty where the source does not say
 */
public record Allocation(String node, String cpuIds, long memoryMiB, List<GresItem> gres) {
    /** The number of shards or MPS shares that the job has on each IDX. 0 means the whole GPU. */
    public SortedMap<Integer, Long> claims() {
        SortedMap<Integer, Long> claims = new TreeMap<>();
        for (GresItem item : gres) {
            List<Integer> indices = item.listedIndices();
            if (item.isGpu() && item.count() > 0) {
                indices.forEach(index -> claims.put(index, 0L));
            } else if (item.isShared()) {
                indices.forEach(index -> claims.put(index, Math.max(1, item.count() / indices.size())));
                for (int index = 0; index < item.shares().size(); index++) {
                    if (item.shares().get(index).used() > 0) {
                        claims.put(index, item.shares().get(index).used());
                    }
                }
            }
        }
        return claims;
    }
}
