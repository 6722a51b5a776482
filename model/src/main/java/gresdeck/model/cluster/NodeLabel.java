package gresdeck.model.cluster;

import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;

/** A text about a node by which the map can be filtered. Slurm reports the first two, and the others come from scans and the journal. */
public enum NodeLabel {
    KERNEL("Kernel"),
    SLURMD("slurmd"),
    DRIVER("Driver"),
    CUDA("CUDA"),
    VBIOS("VBIOS"),
    ECC("ECC mode"),
    POWER("Power limit"),
    FABRIC("Fabric"),
    PORTS("Ports"),
    FIRMWARE("Port firmware"),
    /** The labels in which it differs from like nodes. */
    DRIFT("Drift"),
    /** Where it is in a campaign. */
    CAMPAIGN("Campaign");

    public static final String NO_DRIFT = "none";

    public final String title;

    NodeLabel(String title) {
        this.title = title;
    }

    public String key() {
        return Words.lower(name());
    }

    public boolean needsScan() {
        return this != KERNEL && this != SLURMD && this != CAMPAIGN;
    }

    /** From a node's Version and OS, such as "Linux 6.1.0-18-amd64 #1 SMP". */
    public static Map<NodeLabel, String> versions(String slurmd, String system) {
        Map<NodeLabel, String> labels = new EnumMap<>(NodeLabel.class);
        labels.put(SLURMD, slurmd);
        labels.put(KERNEL, Stream.of(system.split(" ", 3)).skip(1).findFirst().orElse(""));
        labels.values().removeIf(text -> !text.matches("\\d[\\w.+~-]*"));
        return Map.copyOf(labels);
    }
}
