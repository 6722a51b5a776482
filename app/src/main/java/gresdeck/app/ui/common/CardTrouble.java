package gresdeck.app.ui.common;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.doctor.Doctor;
import gresdeck.model.gpu.NodeScan;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;

/** Carries what scans have found over to the map, and reads those nodes again until it is gone. */
public final class CardTrouble {
    private final Workspace workspace;
    private final ReadOnlyObjectWrapper<Set<String>> withStrays = new ReadOnlyObjectWrapper<>(Set.of());
    /** The drained nodes without jobs on whose cards processes were last seen. */
    private Set<String> withProcesses = Set.of();

    CardTrouble(Workspace workspace) {
        this.workspace = workspace;
        workspace.readings.edition.addListener((property, before, after) -> workspace
                .cluster()
                .ifPresent(cluster ->
                        workspace.link.mark(workspace.link.obstacles().updated(cluster, workspace.readings::of))));
        Workspace.follow(this::findStrays, workspace.link.cluster(), workspace.readings.edition);
        workspace.readings.pollWhile(() -> workspace.cluster().map(this::due).orElse(List.of()));
    }

    /** The drained nodes that have no job, but a stray process. */
    public ReadOnlyObjectProperty<Set<String>> withStrays() {
        return withStrays.getReadOnlyProperty();
    }

    private void findStrays() {
        Cluster cluster = workspace.cluster().orElseGet(Cluster::unknown);
        Map<String, NodeScan> scans = new HashMap<>();
        Set<String> strays = new HashSet<>();
        for (Node node : cluster.nodes()) {
            if (!node.state().isDrained() || node.state().isBusy() || !node.isAwake()) {
                continue;
            }
            Optional<NodeScan> scan = workspace
                    .readings
                    .of(node.name())
                    .filter(read -> read.problem().isEmpty());
            scan.filter(read -> read.slots().stream()
                            .anyMatch(slot -> !slot.processes().isEmpty()))
                    .ifPresent(read -> scans.put(node.name(), read));
            // Only a scan that worked can show that a process has gone.
            if (scan.isEmpty() && withStrays.get().contains(node.name())) {
                strays.add(node.name());
            }
        }
        strays.addAll(Doctor.nodesWithStrays(cluster, scans));
        withProcesses = scans.keySet();
        if (!strays.equals(withStrays.get())) {
            withStrays.set(strays);
        }
    }

    private List<String> due(Cluster cluster) {
        Set<String> suspects = new HashSet<>(workspace.link.obstacles().byNode().keySet());
        suspects.addAll(withProcesses);
        suspects.addAll(withStrays.get());
        suspects.addAll(workspace.readings.wantedProhibited());
        // Once a refresh, and however many there are, about one node a second at most.
        Instant limit = cluster.readAt().minusSeconds(suspects.size());
        return suspects.stream()
                .filter(node -> workspace
                        .readings
                        .of(node)
                        .map(scan -> scan.at().isBefore(limit))
                        .orElse(true))
                .toList();
    }
}
