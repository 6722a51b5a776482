package gresdeck.app.ui.map;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import javafx.scene.AccessibleRole;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** A canvas is one picture to a screen reader, so the GPUs of the card under the cursor get named stand-ins. */
final class CellNames extends Pane {
    private @Nullable Node shown;

    CellNames() {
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
                    .setAll(node.gpus().stream().map(gpu -> standIn(node, gpu)).toList());
        }
        for (Gpu gpu : node.gpus()) {
            Box cell = layout.cell(card, gpu.index());
            getChildren().get(gpu.index()).resizeRelocate(cell.x(), cell.y() - view.y(), cell.width(), cell.height());
        }
    }

    private static Region standIn(Node node, Gpu gpu) {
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
