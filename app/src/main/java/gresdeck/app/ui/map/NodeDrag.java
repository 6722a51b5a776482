package gresdeck.app.ui.map;

import static java.util.Objects.requireNonNull;

import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.geometry.Point2D;
import javafx.scene.control.Label;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;

/** Nodes being dragged between the map and the drain lane, or onto a partition's heading. A drop opens a review, and changes nothing by itself. */
final class NodeDrag {
    enum Target {
        LANE,
        MAP
    }

    /** {@code partition} is the one whose heading the pointer is on, or empty. */
    record Dragged(List<Node> nodes, Target target, boolean overTarget, String partition) {}

    final ObjectProperty<Optional<Dragged>> dragged = new SimpleObjectProperty<>(Optional.empty());

    private final Pane overlay;
    private final Label label = Widgets.label("", "ghost");
    private final Map<Target, Region> areas = new EnumMap<>(Target.class);
    private final Consumer<Dragged> onDrop;

    NodeDrag(Pane overlay, Consumer<Dragged> onDrop) {
        this.overlay = overlay;
        this.onDrop = onDrop;
        label.visibleProperty().bind(dragged.map(Optional::isPresent));
        overlay.getChildren().add(label);
    }

    void accept(Target target, Region area) {
        areas.put(target, area);
    }

    void start(List<Node> nodes, Target target) {
        if (!nodes.isEmpty()) {
            show(new Dragged(nodes, target, false, ""));
        }
    }

    private void show(Dragged now) {
        String what = now.nodes().size() == 1
                ? Words.printable(now.nodes().get(0).name())
                : Words.count(now.nodes().size(), "node");
        label.setText(what
                + (now.partition().isEmpty()
                        ? " · "
                                + Words.count(
                                        now.nodes().stream()
                                                .mapToLong(node -> node.gpus().size())
                                                .sum(),
                                        "GPU")
                        : " → partition " + Words.printable(now.partition())));
        dragged.set(Optional.of(now));
    }

    void pointAt(String partition) {
        dragged.get()
                .filter(current -> !current.partition().equals(partition))
                .ifPresent(current ->
                        show(new Dragged(current.nodes(), current.target(), current.overTarget(), partition)));
    }

    void move(MouseEvent event) {
        dragged.get().ifPresent(current -> {
            Point2D at = overlay.sceneToLocal(event.getSceneX(), event.getSceneY());
            label.relocate(Math.min(at.getX() + 10, overlay.getWidth() - label.getWidth() - 4), at.getY() - 64);
            Region area = requireNonNull(areas.get(current.target()));
            boolean over = area.localToScene(area.getLayoutBounds()).contains(event.getSceneX(), event.getSceneY());
            if (over != current.overTarget()) {
                show(new Dragged(current.nodes(), current.target(), over, current.partition()));
            }
        });
    }

    void drop(MouseEvent event) {
        move(event);
        Optional<Dragged> dropped = dragged.get()
                .filter(current -> current.overTarget() || !current.partition().isEmpty());
        cancel();
        dropped.ifPresent(onDrop);
    }

    void cancel() {
        dragged.set(Optional.empty());
    }
}
