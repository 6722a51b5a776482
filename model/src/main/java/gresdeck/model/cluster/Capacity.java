package gresdeck.model.cluster;

import java.util.List;

/** A node's processors and memory. 0 means that the source did not give the figure. */
public record Capacity(
        int cpus,
        int sockets,
        int coresPerSocket,
        int threadsPerCore,
        long memoryMiB,
        long reservedMiB,
        List<Integer> reservedCpus,
        long tmpDiskMiB) {
    public static final Capacity UNKNOWN = new Capacity(0, 0, 0, 0, 0, 0, List.of(), 0);

    public long usableMiB() {
        return memoryMiB - reservedMiB;
    }
}
