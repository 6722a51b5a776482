package gresdeck.app.ui.map;

import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.query.Grouping;
import gresdeck.model.queue.Topology;
import java.util.Optional;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.control.Spinner;
import javafx.scene.layout.HBox;

/** While the map is grouped by block: how many segments of a chosen size could start now. */
final class SegmentCount extends HBox {
    private final ViewState state;
    private final ObservableValue<Optional<Answer<Topology>>> topology;
    private final Spinner<Integer> size = new Spinner<>(1, 1024, 2);
    private final Label count = Widgets.fixed("", "strong");

    SegmentCount(ViewState state, ObservableValue<Optional<Answer<Topology>>> topology) {
        super(8);
        this.state = state;
        this.topology = topology;
        setAlignment(Pos.CENTER_LEFT);
        size.setId("segment-size");
        size.setEditable(true);
        size.setPrefWidth(84);
        size.setAccessibleText("Nodes in a segment");
        count.setId("free-segments");
        getChildren().addAll(Widgets.fixed("Segments of", "muted"), size, Widgets.fixed("idle nodes:", "muted"), count);
        Listeners.follow(this::update, state.clusterProperty(), state.grouping, topology, size.valueProperty());
    }

    private void update() {
        Optional<Topology> blocks = topology.getValue()
                .flatMap(Answer::value)
                .filter(known -> known.kind() == Topology.Kind.BLOCK && state.grouping.get() == Grouping.SWITCH);
        Widgets.show(this, blocks.isPresent());
        blocks.ifPresent(known -> state.cluster()
                .ifPresent(cluster -> count.setText(known.segments(
                                size.getValue(),
                                name -> cluster.node(name)
                                        .filter(node -> isIdle(cluster, node))
                                        .isPresent())
                        + " free of " + known.segments(size.getValue(), name -> true))));
    }

    private static boolean isIdle(Cluster cluster, Node node) {
        return node.state().takesJobs()
                && !node.state().isBusy()
                && node.count(Gpu.Use.FREE) == node.gpus().size()
                && cluster.reservationsOn(node.name()).stream()
                        .allMatch(reservation ->
                                reservation.startsIn(cluster.readAt()).isPresent());
    }
}
