package gresdeck.model.query;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Reservation;
import gresdeck.model.fact.Answer;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NaturalOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The ways to sort nodes into the map's sections. Under PARTITION a node has one place, in the section of all its partitions. Otherwise it appears in every section that it belongs to. */
public enum Grouping {
    PARTITION("no partition"),
    EACH_PARTITION("no partition"),
    TYPE("no GPUs"),
    FEATURE("no features"),
    SWITCH("no known switch"),
    NONE("all nodes");

    /**
     * One section. Its hostlist and counts are stored, so that painting need not compute them.
     *
     * @param closure the state of a partition that starts no new jobs, and so has nothing free; else empty
     * @param coming the next reservation to start on any of the nodes
     * @param note for a switch, the largest job that fits under it, and for partitions those that are closed
     */
    public record Group(
            String name,
            List<Node> nodes,
            String closure,
            Optional<Coming> coming,
            String hostlist,
            int gpus,
            int freeGpus,
            boolean nothingKnown,
            String note) {
        private Group(
                String name,
                List<Node> nodes,
                String closure,
                Optional<Coming> coming,
                Predicate<Gpu> counted,
                String note) {
            this(
                    name,
                    nodes,
                    closure,
                    coming,
                    Hostlist.fold(Node.names(nodes)),
                    count(nodes, counted),
                    count(nodes, gpu -> closure.isEmpty() && gpu.use() == Gpu.Use.FREE && counted.test(gpu)),
                    count(nodes, counted.and(gpu -> gpu.use() != Gpu.Use.UNKNOWN)) == 0,
                    note);
        }

        private static int count(List<Node> nodes, Predicate<Gpu> test) {
            return (int) nodes.stream()
                    .flatMap(node -> node.gpus().stream())
                    .filter(test)
                    .count();
        }

        /** Where the section stands for several partitions, the one that has the fewest nodes. Empty for any other kind of section. */
        public Optional<String> partition(Cluster cluster) {
            return Stream.of(name.split(Pattern.quote(JOINER)))
                    .filter(nodes.get(0).partitions()::contains)
                    .min(Comparator.comparingLong(one -> cluster.nodes().stream()
                            .filter(node -> node.partitions().contains(one))
                            .count()));
        }

        public List<String> names() {
            return Node.names(nodes);
        }
    }

    /** A reservation that has not begun, and how many of a group's nodes it will hold. */
    public record Coming(Reservation reservation, long nodes) {}

    private static final String JOINER = " + ";

    private final String fallbackName;

    Grouping(String fallbackName) {
        this.fallbackName = fallbackName;
    }

    /** The groups, those with the most GPUs first, and switches by name. The cluster supplies partition states and reservations. */
    public List<Group> groups(Cluster cluster, List<Node> nodes, Predicate<Gpu> counted) {
        return groups(cluster, nodes, counted, Answer.of(Topology.FLAT));
    }

    public List<Group> groups(Cluster cluster, List<Node> nodes, Predicate<Gpu> counted, Answer<Topology> topology) {
        Map<String, List<String>> leaves = new HashMap<>();
        topology.value().stream()
                .filter(known -> this == SWITCH)
                .flatMap(known -> known.leaves().stream())
                .forEach(leaf -> leaf.nodes()
                        .forEach(node -> leaves.computeIfAbsent(node, name -> new ArrayList<>())
                                .add(leaf.name())));
        Map<String, String> closed = isByPartition() ? cluster.context().closedPartitions() : Map.of();
        Map<String, List<Node>> members = new TreeMap<>(NaturalOrder.NAMES);
        for (Node node : nodes) {
            List<String> keys = switch (this) {
                case PARTITION ->
                    node.partitions().size() < 2 ? node.partitions() : List.of(String.join(JOINER, node.partitions()));
                case EACH_PARTITION -> node.partitions();
                case TYPE -> node.types();
                case FEATURE -> node.features();
                case SWITCH -> leaves.getOrDefault(node.name(), List.of());
                case NONE -> List.of();
            };
            for (String key : keys.isEmpty() ? List.of(fallbackName) : keys) {
                members.computeIfAbsent(key, name -> new ArrayList<>()).add(node);
            }
        }
        return members.entrySet().stream()
                .map(group -> new Group(
                        group.getKey(),
                        group.getValue(),
                        closure(closed, group.getKey()),
                        coming(cluster, group.getValue()),
                        counted,
                        this != SWITCH
                                ? partlyClosed(closed, group.getKey())
                                : group.getKey().equals(fallbackName)
                                        ? topology.whyUnknown()
                                        : LargestJob.under(group.getValue())))
                .sorted(Comparator.comparingInt(
                        group -> group.name().equals(fallbackName) ? 1 : this == SWITCH ? 0 : -group.gpus()))
                .toList();
    }

    public boolean isByPartition() {
        return this == PARTITION || this == EACH_PARTITION;
    }

    /** Empty unless every partition of the section is closed. */
    private static String closure(Map<String, String> closed, String name) {
        List<String> partitions = List.of(name.split(Pattern.quote(JOINER)));
        return closed.keySet().containsAll(partitions) ? closed.getOrDefault(partitions.get(0), "") : "";
    }

    private static String partlyClosed(Map<String, String> closed, String name) {
        return !closure(closed, name).isEmpty()
                ? ""
                : Stream.of(name.split(Pattern.quote(JOINER)))
                        .filter(closed::containsKey)
                        .map(partition -> partition + " " + closed.get(partition))
                        .collect(joining(", "));
    }

    private static Optional<Coming> coming(Cluster cluster, List<Node> nodes) {
        return nodes.stream()
                .flatMap(node -> cluster.reservationsOn(node.name()).stream())
                .filter(reservation -> reservation.isMaintenance()
                        || reservation.startsIn(cluster.readAt()).isPresent())
                .min(Comparator.comparing(
                        reservation -> reservation.startsIn(cluster.readAt()).orElse(Duration.ZERO)))
                .map(next -> {
                    Set<String> held = Set.copyOf(next.nodes());
                    return new Coming(
                            next,
                            Node.names(nodes).stream().filter(held::contains).count());
                });
    }
}
