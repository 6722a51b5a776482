package gresdeck.app.ui.state;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;

/** Texts about nodes that several screens show. */
public final class NodeTexts {
    private NodeTexts() {}

    public static List<String> names(Collection<Node> nodes) {
        return nodes.stream().map(Node::name).toList();
    }

    public static String hostlist(Collection<Node> nodes) {
        return Hostlist.fold(names(nodes));
    }

    /** Such as "8 of 64 CPUs · 32 GiB of 512 GiB". */
    public static String usage(Node node) {
        Capacity size = node.capacity();
        return node.allocatedCpus() + " of " + size.cpus() + " CPUs · " + Words.memory(node.allocatedMiB()) + " of "
                + Words.memory(size.usableMiB());
    }

    /** Such as "bob, job 5, 50 %". */
    public static String holder(Gpu gpu, Gpu.Holder holder) {
        return Words.printable(holder.job().user()) + ", job " + holder.job().label()
                + (holder.shares() == 0
                        ? ""
                        : gpu.sharesTotal() == 0
                                ? ", " + Words.count(holder.shares(), "share")
                                : ", " + Math.round(100.0 * holder.shares() / gpu.sharesTotal()) + " %");
    }
}
