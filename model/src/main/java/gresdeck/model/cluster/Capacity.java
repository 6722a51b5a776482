package gresdeck.model.cluster;

/** A node's processors and memory. Zero stands for a figure that the source left out. */
public record Capacity(
        int cpus, int sockets, int coresPerSocket, int threadsPerCore, long memoryMiB, long reservedMiB) {
    public static final Capacity UNKNOWN = new Capacity(0, 0, 0, 0, 0, 0);

    public long usableMiB() {
        return memoryMiB - reservedMiB;
    }
}
