package gresdeck.model.health;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.Vital;
import java.util.HashMap;
import java.util.Map;

/**
 * The most links and ports that a node has been seen to have up. Only this tells a dead port from one that is not in use.
 *
 * @param likeness equal for nodes with the same cards
 * @param links by the UUID of each card
 * @param isConfirmed whether an admin has said that the node is as it should be, whatever like nodes have
 */
public record Baseline(String likeness, Map<String, Long> links, Map<String, PortMark> ports, boolean isConfirmed) {
    public static final Baseline NONE = new Baseline("", Map.of(), Map.of(), false);

    /** The next scan shows the node as it should be. */
    public static final Baseline CONFIRMED = new Baseline("", Map.of(), Map.of(), true);

    /** The rate is the highest that was seen, or 0 for a port that was never up. The count of drops is the latest. */
    public record PortMark(String board, long rate, long downed) {}

    public Baseline {
        requireNonNull(likeness, "a node has no likeness");
        links = Map.copyOf(links);
        ports = Map.copyOf(ports);
    }

    public Baseline after(NodeScan scan) {
        if (scan.cards().isEmpty()) {
            return this;
        }
        Map<String, Long> mostLinks = new HashMap<>(links);
        scan.cards()
                .forEach(card -> card.vitals()
                        .get(Vital.NVLINKS_UP)
                        .ifPresent(up -> mostLinks.merge(card.uuid(), up, Math::max)));
        Map<String, PortMark> bestPorts = new HashMap<>(ports);
        scan.interconnect()
                .ports()
                .forEach(port -> bestPorts.merge(
                        port.name(),
                        new PortMark(port.board(), port.rate(), port.downed()),
                        (old, now) -> new PortMark(now.board(), Math.max(old.rate(), now.rate()), now.downed())));
        String cards = scan.cards().size() + " × "
                + scan.cards().stream().map(Card::name).distinct().sorted().collect(joining(", "));
        boolean isComplete = scan.gpus().stream().allMatch(gpu -> gpu.card() != null);
        return new Baseline(isComplete || likeness.isEmpty() ? cards : likeness, mostLinks, bestPorts, isConfirmed);
    }

    /** Nodes with the same cards may have other network adapters. */
    public boolean isLike(Baseline other) {
        return likeness.equals(other.likeness)
                && ports.entrySet().stream()
                        .allMatch(port -> other.ports
                                .getOrDefault(port.getKey(), port.getValue())
                                .board()
                                .equals(port.getValue().board()));
    }

    long rateOf(String port) {
        return ports.containsKey(port) ? ports.get(port).rate() : 0;
    }
}
