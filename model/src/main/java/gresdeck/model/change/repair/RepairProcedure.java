package gresdeck.model.change.repair;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Procedure;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The nodes of a repair that are left after one part's steps.
 *
 * @param waiting those that go on, if their steps in this part succeed
 * @param stopped those whose repair has failed earlier. They stay, so that they are reported and can be tried again
 */
public record RepairProcedure(List<Repair> waiting, List<Stopped> stopped, ReturnTests tests) implements Procedure {
    static final RepairProcedure ENDED = new RepairProcedure(List.of(), List.of(), ReturnTests.NONE);

    public record Stopped(Repair repair, String cause, boolean takenOver) {}

    /**
     * Where one node is after the part.
     *
     * @param repair where its next part, or an admin's next try, starts
     * @param cause present if it has stopped
     */
    public record NodeStatus(Repair repair, String next, Optional<String> cause, boolean takenOver) {}

    public RepairProcedure {
        tests = requireNonNullElse(tests, ReturnTests.NONE);
    }

    /** By node, for each repair that has not ended. Where a node is in several, the newest counts. */
    public static Map<String, NodeStatus> statuses(JournalView history) {
        Map<String, NodeStatus> statuses = new HashMap<>();
        Set<String> inLaterEntry = new HashSet<>();
        Set<String> open =
                history.openProcedures().stream().map(JournalEntry::id).collect(toSet());
        for (JournalEntry entry : history.entries()) {
            if (open.contains(entry.id())) {
                entry.procedure(RepairProcedure.class)
                        .ifPresent(repair -> repair.after(entry.settledLines()).stream()
                                .filter(status ->
                                        !inLaterEntry.contains(status.repair().node()))
                                .forEach(status ->
                                        statuses.putIfAbsent(status.repair().node(), status)));
            }
            entry.doneSteps().forEach(step -> inLaterEntry.addAll(step.takesOut()));
        }
        return statuses;
    }

    /** The nodes that have not come to their end. */
    Collection<NodeStatus> after(List<JournalEntry.Line> lines) {
        Map<String, String> causes = new HashMap<>();
        Map<String, NodeStatus> left = new LinkedHashMap<>();
        for (JournalEntry.Line line : lines.stream()
                .filter(one -> one.progress() != JournalEntry.Progress.DONE)
                .toList()) {
            if (line.progress() != JournalEntry.Progress.NOT_RUN) {
                line.step()
                        .onNode()
                        .ifPresent(place -> causes.putIfAbsent(
                                place.node(),
                                line.detail().isEmpty() ? "Its last step was cut short." : line.detail()));
            }
            if (line.step() instanceof RepairStep step) {
                Optional<String> cause =
                        Optional.ofNullable(causes.get(step.repair().node()));
                left.putIfAbsent(
                        step.repair().node(),
                        new NodeStatus(
                                cause.isEmpty() ? step.repair() : step.afterFailure(), step.action(), cause, false));
            }
        }
        waiting.forEach(repair ->
                left.putIfAbsent(repair.node(), new NodeStatus(repair, next(repair), Optional.empty(), false)));
        stopped.forEach(one -> left.putIfAbsent(
                one.repair().node(),
                new NodeStatus(one.repair(), next(one), Optional.of(one.cause()), one.takenOver())));
        return left.values();
    }

    private static String next(Repair repair) {
        return !repair.acted()
                ? "wait for its jobs to end"
                : repair.reboots() ? "wait for the reboot" : "read the cards again";
    }

    private static String next(Stopped one) {
        return one.takenOver() ? "left alone" : "stays out of service";
    }

    @Override
    public Phase phaseAfter(List<JournalEntry.Line> lines) {
        Collection<NodeStatus> left = after(lines);
        if (left.isEmpty()) {
            return Phase.ENDED;
        }
        return left.stream().anyMatch(status -> status.cause().isEmpty()) ? Phase.GOES_ON : Phase.PAUSED;
    }

    @Override
    public Optional<String> awaited(Cluster cluster) {
        List<String> waits = waiting.stream()
                .flatMap(repair -> repair.awaited(cluster).stream())
                .toList();
        return waits.isEmpty() || waits.size() < waiting.size()
                ? Optional.empty()
                : Optional.of(waits.get(0)
                        + (waits.size() > 1 ? " " + Words.count(waits.size() - 1, "more node") + " will follow." : ""));
    }

    @Override
    public Map<String, Hold> holds(List<JournalEntry.Line> lines) {
        return after(lines).stream()
                .collect(toMap(
                        status -> status.repair().node(),
                        status -> status.cause().isPresent()
                                ? Hold.GIVEN_UP
                                : status.repair().acted() ? Hold.UNDER_WAY : Hold.DRAINING));
    }

    @Override
    public boolean returns(Node node) {
        return waiting.stream().anyMatch(repair -> repair.returns(node));
    }

    @Override
    public List<Outlook> outlook() {
        record Row(String next, String cause) {}
        Map<Row, List<String>> nodes = new LinkedHashMap<>();
        waiting.forEach(repair -> nodes.computeIfAbsent(new Row(next(repair), ""), row -> new ArrayList<>())
                .add(repair.node()));
        stopped.forEach(one -> nodes.computeIfAbsent(new Row(next(one), one.cause()), row -> new ArrayList<>())
                .add(one.repair().node()));
        return nodes.entrySet().stream()
                .map(row -> new Outlook(
                        Hostlist.fold(row.getValue()) + ": " + row.getKey().next(),
                        row.getKey().cause()))
                .toList();
    }

    @Override
    public List<String> reach() {
        return Stream.concat(
                        waiting.stream()
                                .filter(repair -> !repair.acted() && !repair.byHand())
                                .map(repair -> repair.reboots()
                                        ? "reboots each node once it is empty"
                                        : "resets the faulty cards once their node is empty"),
                        waiting.isEmpty() ? Stream.empty() : tests.reach().stream())
                .distinct()
                .toList();
    }
}
