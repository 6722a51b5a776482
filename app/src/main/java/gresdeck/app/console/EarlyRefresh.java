package gresdeck.app.console;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * After an undrain or resume, Slurm flags a node as not responding until its slurmd answers. This requests a few early
 * refreshes, so that the flag is not shown for a whole refresh interval.
 */
final class EarlyRefresh {
    private static final List<Duration> PAUSES =
            Stream.of(1, 2, 4, 8).map(Duration::ofSeconds).toList();

    private Set<String> outOfService = Set.of();
    private Set<String> awaited = Set.of();
    private int tries;

    /** Call with every reading. Returns the delay if an early refresh is needed. */
    synchronized Optional<Duration> after(Cluster reading) {
        Set<String> silent = reading.nodes().stream()
                .filter(node -> node.state().has(NodeFlag.NOT_RESPONDING) && !node.isOutOfService())
                .map(Node::name)
                .filter(name -> outOfService.contains(name) || awaited.contains(name))
                .collect(toSet());
        tries = awaited.containsAll(silent) ? tries + 1 : 0;
        awaited = tries < PAUSES.size() ? silent : Set.of();
        outOfService = reading.nodes().stream()
                .filter(Node::isOutOfService)
                .map(Node::name)
                .collect(toSet());
        return awaited.isEmpty() ? Optional.empty() : Optional.of(PAUSES.get(tries));
    }
}
