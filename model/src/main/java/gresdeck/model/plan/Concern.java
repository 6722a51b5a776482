package gresdeck.model.plan;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;

/**
 * A warning or a blocker. The message is only shown.
 *
 * @param fact what it says of each of its nodes; the whole message where it names none
 */
public record Concern(ConcernKind kind, String message, Set<Remedy> remedies, String fact, List<String> nodes) {
    public Concern(ConcernKind kind, String message, Set<Remedy> remedies) {
        this(kind, message, remedies, message, List.of());
    }

    /** Whether an admin who has seen the others has been told this, of all of its nodes. */
    boolean isAmong(List<Concern> seen) {
        List<Concern> alike = seen.stream()
                .filter(other -> other.kind == kind && other.fact.equals(fact))
                .toList();
        return !alike.isEmpty()
                && alike.stream()
                        .flatMap(other -> other.nodes.stream())
                        .collect(toSet())
                        .containsAll(nodes);
    }
}
