package gresdeck.app.ui.map;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import javafx.scene.AccessibleRole;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** Gives screen readers a named element for each GPU of the card at the cursor, since they cannot see into a canvas. */
final class AccessibleCells extends Pane {
    private @Nullable Node shown;

    AccessibleCells() {
        setManaged(false);
        setMouseTransparent(true);
    }

    static String of(Node node) {
        return Words.printable(node.name()) + ", " + node.state().label() + ", " + node.count(Gpu.Use.FREE) + " of "
                + Words.count(node.gpus().size(), "GPU") + " free";
    }

    void show(MapLayout layout, MapLayout.@Nullable Card card, Box view) {
        if (card == null) {
            shown = null;
            getChildren().clear();
            return;
        }
        Node node = card.node();
        if (!node.equals(shown)) {
            shown = node;
            getChildren()
                    .setAll(node.gpus().stream().map(gpu -> element(node, gpu)).toList());
        }
        for (Gpu gpu : node.gpus()) {
            Box cell = layout.cell(card, gpu.index());
            getChildren().get(gpu.index()).resizeRelocate(cell.x(), cell.y() - view.y(), cell.width(), cell.height());
        }
    }

    private static Region element(Node node, Gpu gpu) {
        Region cell = new Region();
        cell.setManaged(false);
        cell.setAccessibleRole(AccessibleRole.LIST_ITEM);
        cell.setAccessibleText(Words.printable(node.name() + ", GPU " + gpu.index() + ", " + gpu.typeLabel()) + ", "
                + gpu.holderSummary()
                + gpu.cardObstacle()
                        .filter(obstacle -> gpu.inUse())
                        .map(obstacle -> ", " + obstacle.kind().label())
                        .orElse(""));
        return cell;
    }
}
