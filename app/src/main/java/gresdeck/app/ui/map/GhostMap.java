package gresdeck.app.ui.map;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Grouping;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javafx.scene.layout.StackPane;

/** The map of a cluster that might be. Holders with a negative id are drawn as ghosts. */
public final class GhostMap extends StackPane {
    private final Workspace workspace;
    private final MapCanvas map;

    public GhostMap(Workspace workspace) {
        this.workspace = workspace;
        map = new MapCanvas(workspace, true);
        map.setFocusTraversable(false);
        map.setOnScroll(event -> map.scrollBy(-event.getDeltaY() * 1.5));
        setMinSize(0, 0);
        getChildren().add(map);
    }

    /** Nodes with ghosts are shown whatever the filter says, and the named one is scrolled to. */
    public void show(List<Node> nodes, Optional<String> inView) {
        Set<String> filtered =
                workspace.filteredNodes().stream().map(Node::name).collect(toSet());
        map.setGroups(Grouping.PARTITION.groups(
                workspace.cluster().orElseGet(Cluster::unknown),
                nodes.stream()
                        .filter(node -> filtered.contains(node.name())
                                || node.gpus().stream()
                                        .flatMap(gpu -> gpu.holders().stream())
                                        .anyMatch(holder -> holder.job().id() < 0))
                        .toList(),
                gpu -> true));
        inView.ifPresent(map::reveal);
    }
}
