package gresdeck.app.ui.state;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.join.CardObstacles;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableObjectValue;

/** Marks the faults and stray processes that scans find, and polls those nodes until the problem is gone. */
public final class CardMonitor {
    private final ClusterConnection connection;
    private final CardReadings readings;
    private final ObjectProperty<Set<String>> withStrays = new SimpleObjectProperty<>(Set.of());
    /** The drained nodes that have no job, but had a process on a card at their last scan. */
    private Set<String> withProcesses = Set.of();

    public CardMonitor(ClusterConnection connection, CardReadings readings) {
        this.connection = connection;
        this.readings = readings;
        Listeners.onChange(this::markObstacles, readings.revision);
        follow(this::findStrays, connection.clusterProperty(), readings.revision);
        readings.pollWhile(() -> connection.cluster().map(this::due).orElse(List.of()));
    }

    /** The drained nodes that have no job, but a stray process. */
    public ObservableObjectValue<Set<String>> withStrays() {
        return withStrays;
    }

    private void markObstacles() {
        CardObstacles known = connection.obstacles();
        connection.cluster().ifPresent(cluster -> connection.mark(known.updated(cluster, readings::of)));
    }

    private void findStrays() {
        Cluster cluster = connection.cluster().orElseGet(Cluster::unknown);
        Map<String, NodeScan> scans = new HashMap<>();
        Set<String> strays = new HashSet<>();
        for (Node node : cluster.nodes()) {
            if (!node.state().isDrained() || node.state().isBusy() || !node.isAwake()) {
                continue;
            }
            Optional<NodeScan> scan =
                    readings.of(node.name()).filter(read -> read.problem().isEmpty());
            scan.filter(read -> read.slots().stream()
                            .anyMatch(slot -> !slot.processes().isEmpty()))
                    .ifPresent(read -> scans.put(node.name(), read));
            // A failed scan does not prove that the process has ended.
            if (scan.isEmpty() && withStrays.get().contains(node.name())) {
                strays.add(node.name());
            }
        }
        strays.addAll(Doctor.nodesWithStrays(cluster, scans));
        withProcesses = scans.keySet();
        withStrays.set(strays);
    }

    private List<String> due(Cluster cluster) {
        Set<String> suspects = new HashSet<>(connection.obstacles().byNode().keySet());
        suspects.addAll(withProcesses);
        suspects.addAll(withStrays.get());
        suspects.addAll(readings.wantedProhibited());
        // Each node is read once per refresh at most, and all together at about one node per second.
        Instant limit = cluster.readAt().minusSeconds(suspects.size());
        return suspects.stream()
                .filter(node ->
                        readings.of(node).stream().allMatch(scan -> scan.at().isBefore(limit)))
                .toList();
    }
}
