package gresdeck.app.ui.state;

import gresdeck.app.console.GpuWatch;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * How far the cards of the powered-up nodes have been read, for the top bar.
 *
 * @param tone muted, warning-text or bad-text
 */
public record ReadingStatus(String text, String tone, String detail) {

    /** The refusal is empty unless one has stopped the rounds. */
    public static ReadingStatus of(
            Cluster cluster,
            Function<String, Optional<NodeScan>> scans,
            boolean roundsAreOn,
            String refusal,
            Instant now) {
        List<Node> nodes = cluster.nodes().stream().filter(GpuWatch::isReadable).toList();
        List<Instant> times = nodes.stream()
                .flatMap(node -> scans.apply(node.name()).stream())
                .filter(scan -> !scan.isUnreached()
                        && scan.at().plus(NodeScan.HOLDS_FOR).isAfter(now))
                .map(NodeScan::at)
                .toList();
        String count = times.size() + " of " + Words.count(nodes.size(), "node");
        String age = times.isEmpty() ? "" : " · " + Times.ago(Collections.min(times), now);
        String how = (roundsAreOn
                        ? "The cards are read in the background."
                        : "This profile does not read the cards in the background.")
                + " The age is that of the oldest reading. Click to read every node now.";
        return refusal.isEmpty()
                ? new ReadingStatus("GPUs: " + count + age, times.size() < nodes.size() ? "warning-text" : "muted", how)
                : new ReadingStatus(
                        "GPUs: stopped at " + count,
                        "bad-text",
                        Words.printable(refusal)
                                + " No node is read unasked any more, since more tries could lock the account. Click to try again.");
    }
}
