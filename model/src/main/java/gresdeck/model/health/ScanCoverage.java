package gresdeck.model.health;

import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.fact.Coverage;
import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.Fault;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a scan of a node has covered, part by part. Every verdict on the health of nodes starts here. */
public final class ScanCoverage {
    private static final String INVALID = "Its registration is invalid, so Slurm may not show all of its GPUs.";

    private ScanCoverage() {}

    private static boolean isInvalid(Node node) {
        return node.state().has(NodeFlag.INVALID_REG);
    }

    /** Of the nodes that have GPUs, or may have lost them all. A node without a scan is a gap. */
    public static Coverage of(Collection<Node> nodes, Function<String, Optional<NodeScan>> scans) {
        return Coverage.of(nodes.stream()
                .filter(node -> !node.gpus().isEmpty() || isInvalid(node))
                .map(node -> scans.apply(node.name())
                        .map(scan -> of(node, scan))
                        .orElse(Coverage.missing(node.gpus().isEmpty() ? INVALID : "The cards have not been read."))
                        .on(node.name()))
                .toList());
    }

    public static Coverage of(Node node, NodeScan scan) {
        return scan.isUnreached()
                ? Coverage.missing(scan.problem())
                : Coverage.of(Stream.of(Fault.Part.values())
                        .map(part -> of(node, scan, part, List.of()))
                        .toList());
    }

    static Coverage of(Node node, NodeScan scan, Fault.Part part) {
        return of(node, scan, part, List.of("Not every card was read."));
    }

    /** The list is empty where all parts are shown together: one of them then gives the cause, and the others need not repeat it. */
    private static Coverage of(Node node, NodeScan scan, Fault.Part part, List<String> ifCardIsUnread) {
        if (scan.isUnreached()) {
            return Coverage.missing(part == Fault.Part.CARDS ? scan.problem() : "The node was not reached.");
        }
        Coverage read = Coverage.read(scan.at(), NodeScan.HOLDS_FOR);
        List<ResolvedGpu> unread = node.gpus().stream()
                .map(gpu -> scan.gpu(gpu.index()))
                .filter(resolved -> resolved.card() == null)
                .toList();
        List<String> ofEveryCard = unread.isEmpty() ? List.of() : ifCardIsUnread;
        return read.without(
                switch (part) {
                    case CARDS ->
                        Stream.concat(
                                        unread.stream()
                                                .filter(resolved -> !Faults.isLost(scan, resolved))
                                                .map(ResolvedGpu::problem),
                                        Stream.of(INVALID)
                                                .filter(gap -> isInvalid(node)
                                                        && Faults.ofRegistration(node)
                                                                .isEmpty()))
                                .toList();
                    case READINGS ->
                        Stream.concat(ofEveryCard.stream(), unclear(scan.cards()))
                                .toList();
                    case LOG -> Words.nonEmpty(scan.log().gap());
                    case LINKS ->
                        ifCardIsUnread.isEmpty()
                                        || scan.cards().stream()
                                                .noneMatch(card ->
                                                        card.vitals().fabric().isDown())
                                ? ofEveryCard
                                : List.of("The links stay down until the fabric is ready.");
                    case FABRIC -> ofEveryCard;
                    case PORTS ->
                        scan.interconnect().ports().stream()
                                .filter(port -> port.state().isEmpty())
                                .map(port ->
                                        "The state of port " + Words.printable(port.name()) + " could not be read.")
                                .toList();
                });
    }

    public static Stream<String> unclear(List<Card> cards) {
        return cards.stream()
                .flatMap(card ->
                        card.vitals().unclear().stream().map(text -> Words.printable(card.bus()) + ": " + text));
    }
}
