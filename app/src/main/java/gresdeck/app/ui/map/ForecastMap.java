package gresdeck.app.ui.map;

import static java.util.stream.Collectors.toSet;

import gresdeck.app.ui.state.NodeHealth;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.query.Grouping;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javafx.scene.layout.StackPane;

/** The map for What if. Jobs with a negative id are the simulated ones. */
public final class ForecastMap extends StackPane {
    private final ViewState state;
    private final MapCanvas map;

    public ForecastMap(ViewState state, NodeHealth health, Colors colors) {
        this.state = state;
        map = new MapCanvas(state, health, colors, true);
        map.setFocusTraversable(false);
        map.setOnScroll(event -> map.scrollBy(-event.getDeltaY() * 1.5));
        setMinSize(0, 0);
        getChildren().add(map);
    }

    /** Nodes with simulated jobs are shown even if the filter excludes them. The map scrolls to {@code inView}. */
    public void show(List<Node> nodes, Optional<String> inView) {
        Set<String> filtered = state.filteredNodes().stream().map(Node::name).collect(toSet());
        List<Node> shown = nodes.stream()
                .filter(node -> filtered.contains(node.name()) || hasSimulatedJob(node))
                .toList();
        map.setGroups(Grouping.PARTITION.groups(state.cluster().orElseGet(Cluster::unknown), shown, gpu -> true));
        inView.ifPresent(map::reveal);
    }

    private static boolean hasSimulatedJob(Node node) {
        return node.gpus().stream()
                .flatMap(gpu -> gpu.holders().stream())
                .anyMatch(holder -> holder.job().id() < 0);
    }
}
