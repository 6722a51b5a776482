package gresdeck.app.ui.state;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.fact.Assessment;
import gresdeck.model.fact.Coverage;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.health.Faults;
import gresdeck.model.join.CardObstacles;
import gresdeck.model.query.Outage;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;

/** Marks the faults and stray processes that scans find, and polls those nodes until the problem is gone. */
public final class CardMonitor {
    private final ClusterConnection connection;
    private final CardReadings readings;

    /** The drained nodes without a job, and since when they have been seen so. */
    private final Map<String, Instant> emptySince = new HashMap<>();

    /** For each of those, whether it is safe to work on, not checked, or has a stray process. */
    private final ObjectProperty<Map<String, Outage.Kind>> verdicts = new SimpleObjectProperty<>(Map.of());

    private Set<String> withStrays = Set.of();

    public CardMonitor(ClusterConnection connection, CardReadings readings) {
        this.connection = connection;
        this.readings = readings;
        Listeners.onChange(this::markScans, readings.revision);
        Listeners.onChange(emptySince::clear, connection.sessionProperty());
        follow(this::examineEmptyNodes, connection.clusterProperty(), connection.failureProperty(), readings.revision);
        readings.pollWhile(() -> connection.cluster().map(this::due).orElse(List.of()));
    }

    /** It changes whenever {@link #outageOf} may. */
    public ObservableValue<?> verdicts() {
        return verdicts;
    }

    /** All of the nodes must have the same state. */
    public Outage outageOf(Cluster cluster, List<Node> nodes, Map<String, String> inHand, Instant now) {
        return Outage.of(cluster, nodes, assess(cluster, nodes, now), inHand, now);
    }

    private Assessment assess(Cluster cluster, List<Node> nodes, Instant now) {
        Coverage ofSlurm = connection.failure().isPresent()
                ? Coverage.missing("Slurm does not answer now.")
                : Coverage.read(cluster.readAt(), connection.profile().readingHoldsFor());
        return ofSlurm.and(Coverage.of(nodes.stream()
                        .filter(node -> !node.gpus().isEmpty())
                        .map(this::processesOn)
                        .toList()))
                .assess(nodes.stream().anyMatch(node -> withStrays.contains(node.name())), now);
    }

    /** A scan from before the last job ended says nothing of what that job has left behind. */
    private Coverage processesOn(Node node) {
        return readings.of(node.name())
                .filter(scan -> !scan.at().isBefore(emptySince.getOrDefault(node.name(), Instant.MAX)))
                .map(scan -> scan.problem().isEmpty()
                                && scan.gpus().stream().allMatch(gpu -> Faults.isLost(scan, gpu) || gpu.card() != null)
                        ? Coverage.read(scan.at(), NodeScan.HOLDS_FOR)
                        : Coverage.missing("Not every card could be read."))
                .orElse(Coverage.missing("Its cards have not been read since."));
    }

    private void markScans() {
        CardObstacles known = connection.obstacles();
        connection.ifRead((session, cluster) -> connection.mark(
                known.updated(cluster, readings::of), session.gpus().idxTables(cluster)));
    }

    private void examineEmptyNodes() {
        Cluster cluster = connection.cluster().orElseGet(Cluster::unknown);
        List<Node> empty = cluster.nodes().stream()
                .filter(node -> node.state().isDrained() && !node.state().isBusy() && node.isAwake())
                .toList();
        emptySince.keySet().retainAll(Set.copyOf(Node.names(empty)));
        Map<String, NodeScan> withProcesses = new HashMap<>();
        Set<String> strays = new HashSet<>();
        for (Node node : empty) {
            emptySince.putIfAbsent(node.name(), cluster.readAt());
            Optional<NodeScan> scan =
                    readings.of(node.name()).filter(read -> read.problem().isEmpty());
            scan.filter(read -> read.gpus().stream()
                            .anyMatch(gpu -> !gpu.processes().isEmpty()))
                    .ifPresent(read -> withProcesses.put(node.name(), read));
            // A failed scan does not prove that the process has ended.
            if (scan.isEmpty() && withStrays.contains(node.name())) {
                strays.add(node.name());
            }
        }
        strays.addAll(Doctor.nodesWithStrays(cluster, withProcesses));
        withStrays = strays;
        verdicts.set(empty.stream()
                .collect(toMap(
                        Node::name,
                        node -> assess(cluster, List.of(node), cluster.readAt())
                                .choose(Outage.Kind.SAFE_TO_WORK_ON, Outage.Kind.NOT_CHECKED, Outage.Kind.OCCUPIED))));
    }

    private List<String> due(Cluster cluster) {
        Set<String> suspects = new HashSet<>(connection.obstacles().byNode().keySet());
        boolean readsUnasked =
                connection.session().filter(session -> session.rounds().isOn()).isPresent();
        verdicts.get().forEach((node, kind) -> {
            if (kind == Outage.Kind.OCCUPIED || (kind == Outage.Kind.NOT_CHECKED && readsUnasked)) {
                suspects.add(node);
            }
        });
        suspects.addAll(readings.wantedProhibited());
        // Each node is read once per refresh at most, and all together at about one node per second.
        Instant limit = cluster.readAt().minusSeconds(suspects.size());
        return suspects.stream()
                .filter(node -> readings.of(node).stream()
                        .allMatch(scan -> scan.at().isBefore(limit)
                                || scan.at().isBefore(emptySince.getOrDefault(node, Instant.MIN))))
                .toList();
    }
}
