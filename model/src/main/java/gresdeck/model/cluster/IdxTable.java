package gresdeck.model.cluster;

import java.util.List;
import java.util.stream.IntStream;

/**
 * Which device each IDX of a node is, as {@code slurmd -G} lists it. Under AutoDetect nothing else tells: Slurm then orders
 * whole cards by PCI address and puts MIG instances after them, whatever the files say.
 *
 * @param entries in IDX order
 * @param isDetected whether slurmd used AutoDetect
 * @param ignored the device files of the detected GPUs that slurmd leaves out, since no type or line fits them
 */
public record IdxTable(List<Entry> entries, boolean isDetected, List<String> ignored) {
    public static final IdxTable UNREAD = new IdxTable(List.of(), false, List.of());

    /** A text is empty where slurmd gives none. A MIG instance has its card's file first. */
    public record Entry(String type, List<String> files, String cores, String links) {
        public boolean isInstance() {
            return files.stream().anyMatch(file -> file.contains("nvidia-cap"));
        }
    }

    /** Whether it tells more than the files do, of a node with so many GPUs. */
    public boolean orders(long gpuCount) {
        return isDetected && entries.size() == gpuCount;
    }

    /** The IDX of a device that gres.conf names; past the last IDX if it is not listed. */
    public int indexOf(List<String> files) {
        return IntStream.range(0, entries.size())
                .filter(index -> entries.get(index).files().containsAll(files))
                .findFirst()
                .orElse(entries.size());
    }
}
