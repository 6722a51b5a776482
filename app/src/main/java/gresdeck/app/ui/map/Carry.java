package gresdeck.app.ui.map;

import static java.util.Objects.requireNonNull;

import gresdeck.app.ui.common.Widgets;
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

/** Nodes being dragged between the map and the drain lane. Dropping only opens a review. */
final class Carry {
    enum Goal {
        LANE,
        MAP
    }

    record Load(List<Node> nodes, Goal goal, boolean overGoal) {}

    final ObjectProperty<Optional<Load>> load = new SimpleObjectProperty<>(Optional.empty());

    private final Pane overlay;
    private final Label ghost = Widgets.label("", "ghost");
    private final Map<Goal, Region> targets = new EnumMap<>(Goal.class);
    private final Consumer<Load> onDrop;

    Carry(Pane overlay, Consumer<Load> onDrop) {
        this.overlay = overlay;
        this.onDrop = onDrop;
        ghost.visibleProperty().bind(load.map(Optional::isPresent));
        overlay.getChildren().add(ghost);
    }

    void accept(Goal goal, Region target) {
        targets.put(goal, target);
    }

    void start(List<Node> nodes, Goal goal) {
        if (!nodes.isEmpty()) {
            String what = nodes.size() == 1 ? Words.printable(nodes.get(0).name()) : Words.count(nodes.size(), "node");
            ghost.setText(what + " · "
                    + Words.count(
                            nodes.stream().mapToLong(node -> node.gpus().size()).sum(), "GPU"));
            load.set(Optional.of(new Load(nodes, goal, false)));
        }
    }

    void move(MouseEvent event) {
        load.get().ifPresent(carried -> {
            Point2D at = overlay.sceneToLocal(event.getSceneX(), event.getSceneY());
            ghost.relocate(Math.min(at.getX() + 10, overlay.getWidth() - ghost.getWidth() - 4), at.getY() - 64);
            Region target = requireNonNull(targets.get(carried.goal()));
            boolean over = target.localToScene(target.getLayoutBounds()).contains(event.getSceneX(), event.getSceneY());
            if (over != carried.overGoal()) {
                load.set(Optional.of(new Load(carried.nodes(), carried.goal(), over)));
            }
        });
    }

    void drop(MouseEvent event) {
        move(event);
        Optional<Load> dropped = load.get().filter(Load::overGoal);
        cancel();
        dropped.ifPresent(onDrop);
    }

    void cancel() {
        load.set(Optional.empty());
    }
}
