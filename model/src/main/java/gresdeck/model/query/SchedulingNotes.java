package gresdeck.model.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;

/** Describes the closed partitions, the reservations and the planned jobs that affect some nodes. */
public final class SchedulingNotes {
    private static final int PLANS_LISTED = 3;

    private SchedulingNotes() {}

    /** One sentence each. For several nodes, a reservation's sentence starts with the nodes that it covers. */
    public static List<String> of(Cluster cluster, List<Node> nodes) {
        List<String> sentences = new ArrayList<>();
        cluster.context().closedPartitions().forEach((name, closure) -> {
            if (nodes.stream().anyMatch(node -> node.partitions().contains(name))) {
                sentences.add(
                        "Partition " + Words.printable(name) + " is " + closure + ", so no new job starts in it.");
            }
        });
        Set<String> names = nodes.stream().map(Node::name).collect(toSet());
        for (Reservation reservation : cluster.context().currentReservations()) {
            List<String> held =
                    reservation.nodes().stream().filter(names::contains).toList();
            if (!held.isEmpty()) {
                sentences.add(
                        (nodes.size() == 1 ? "" : Words.shortened(Words.printable(Hostlist.fold(held)), 80) + ": ")
                                + reservation.sentence(cluster.readAt()));
            }
        }
        return sentences;
    }

    /** The waiting jobs that the backfill scheduler has planned on these nodes, one sentence each. */
    public static List<String> plans(Cluster cluster, List<Node> nodes) {
        List<String> sentences = new ArrayList<>();
        nodes.stream()
                .filter(node -> cluster.plannedOn(node.name()).isPresent())
                .collect(groupingBy(node -> cluster.plannedOn(node.name()).orElseThrow(), LinkedHashMap::new, toList()))
                .entrySet()
                .stream()
                .limit(PLANS_LISTED)
                .forEach(plan -> sentences.add((nodes.size() == 1
                                ? ""
                                : Words.shortened(Words.printable(Hostlist.fold(Node.names(plan.getValue()))), 80)
                                        + ": ")
                        + "Planned for " + plan.getKey().mention() + " from "
                        + Times.clock(requireNonNull(plan.getKey().timing().start()), cluster.readAt()) + "."));
        return sentences;
    }
}
