package gresdeck.model.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Node;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The one rule for whether a node is taken by a procedure that has not ended. */
public final class TakenNodes {
    private TakenNodes() {}

    /** A change that is no procedure needs a node to itself only to set a GPU there, to return it, or to change or remove it as a whole. */
    public static Plan apply(ChangeRequest request, Plan plan, Facts facts) {
        Optional<JournalEntry> continued =
                request instanceof Replay replay && replay.entry().isOpenPart()
                        ? Optional.of(replay.entry())
                        : Optional.empty();
        boolean starts = plan.procedure().isPresent() && continued.isEmpty();
        Set<String> wanted = starts
                ? plan.procedure().orElseThrow().holds(List.of()).keySet()
                : plan.steps().stream()
                        .filter(step -> continued.isPresent() || step.needsItsNodesAlone())
                        .flatMap(step -> step.nodesConcerned().stream())
                        .collect(toSet());
        if (wanted.isEmpty()) {
            return plan;
        }
        JournalView history = continued.isPresent() ? facts.history() : facts.recentHistory();
        PlanBuilder checked = new PlanBuilder(plan);
        Set<String> returned = plan.steps().stream()
                .filter(Step::returnsNodes)
                .flatMap(step -> step.nodesConcerned().stream())
                .collect(toSet());
        Optional<Instant> ownStart = continued.map(own -> history.firstPart(own).started());
        for (JournalEntry other : history.openProcedures()) {
            JournalEntry first = history.firstPart(other);
            // Of two procedures that meet on a node, the later one was reviewed knowing of the earlier one.
            if (ownStart.filter(own -> !first.started().isAfter(own)).isPresent()) {
                continue;
            }
            Map<Boolean, List<String>> byLapse = new TreeMap<>();
            other.holds().forEach((node, hold) -> {
                if (wanted.contains(node)
                        && excludes(
                                hold,
                                starts,
                                continued.isPresent(),
                                other.kind().equals(request.kind()))) {
                    boolean hasLapsed = hold != Procedure.Hold.QUEUED
                            && hold != Procedure.Hold.UNFINISHED
                            && other.status() != JournalEntry.Status.RUNNING
                            && facts.cluster()
                                    .node(node)
                                    .filter(Node::isOutOfService)
                                    .isEmpty();
                    byLapse.computeIfAbsent(hasLapsed, key -> new ArrayList<>()).add(node);
                }
            });
            String holder = Words.quoted(first.title()) + " of " + Words.printable(first.admin());
            if (plan.procedure().isEmpty()) {
                warnOfReturn(checked, other, holder, returned);
            }
            byLapse.forEach((hasLapsed, nodes) -> {
                if (!hasLapsed) {
                    checked.blockFirst(
                            ConcernKind.OTHERS_CHANGE,
                            holder + " is working on " + Hostlist.fold(nodes)
                                    + ". Let it finish there, or stop it: journal entry " + other.id() + "."
                                    + history.whyStateIsUnknown(other)
                                            .map(" "::concat)
                                            .orElse(""));
                } else if (starts && history.whyStateIsUnknown(other).isEmpty()) {
                    checked.warn(
                            ConcernKind.OTHERS_CHANGE,
                            holder + " had drained " + Hostlist.fold(nodes)
                                    + " and has not ended. Someone has returned the node since, so this change takes it.");
                }
            });
        }
        return checked.build();
    }

    /** The cards may look well although a test, a script or a target version has failed. */
    private static void warnOfReturn(PlanBuilder plan, JournalEntry other, String holder, Set<String> returned) {
        Map<String, Procedure.Hold> holds = other.holds();
        for (String node : returned.stream().filter(holds::containsKey).sorted().toList()) {
            switch (requireNonNull(holds.get(node))) {
                case UNFINISHED, GIVEN_UP ->
                    plan.warn(
                            ConcernKind.OTHERS_CHANGE,
                            (holder + " has failed on " + node + ", and has not verified it. "
                                            + other.cause().orElse(""))
                                    .strip());
                case DRAINING ->
                    plan.warn(
                            ConcernKind.OTHERS_CHANGE,
                            holder + " waits for " + node
                                    + " to empty, and cannot go on there once it is back in service.");
                case QUEUED, UNDER_WAY -> {}
            }
        }
    }

    private static boolean excludes(Procedure.Hold hold, boolean starts, boolean continues, boolean isSameKind) {
        return switch (hold) {
            case UNDER_WAY -> true;
            case DRAINING -> starts || continues;
            case QUEUED, UNFINISHED -> starts && isSameKind;
            case GIVEN_UP -> false;
        };
    }
}
