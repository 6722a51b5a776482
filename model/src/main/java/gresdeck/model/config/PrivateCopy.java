package gresdeck.model.config;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.text.Resources;

/** The shell functions by which the scan, the validation and the Prolog ask slurmd about its GPUs. */
public final class PrivateCopy {
    public static final String FUNCTIONS =
            Resources.text(PrivateCopy.class, "private-copy.sh").replaceFirst("# shellcheck.*\n", "");

    private PrivateCopy() {}

    /** A node that was started with "slurmd -Z" is in no file, so the copy needs a line for it. Empty for any other. */
    public static String lineFor(Node node) {
        Capacity size = node.capacity();
        return !node.state().has(NodeFlag.DYNAMIC_NORM)
                ? ""
                : "NodeName=%s Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d Gres=%s"
                        .formatted(
                                node.name(),
                                size.sockets(),
                                size.coresPerSocket(),
                                size.threadsPerCore(),
                                node.gres().configured().stream()
                                        .map(GresItem::toString)
                                        .collect(joining(",")));
    }
}
