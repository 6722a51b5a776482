package gresdeck.app.ui;

import gresdeck.app.ui.common.Colors;
import java.util.List;
import javafx.scene.Group;
import javafx.scene.SnapshotParameters;
import javafx.scene.image.Image;
import javafx.scene.paint.Color;
import javafx.scene.shape.Rectangle;
import javafx.scene.shape.StrokeType;

/** The mark: three GPUs held and one free. */
final class Logo {
    private Logo() {}

    static Group mark(double size) {
        Group mark = new Group();
        double side = size * 0.45;
        List<String> fills = List.of("#4c9aff", "#2fb88e", "#e8a317", "transparent");
        for (int i = 0; i < fills.size(); i++) {
            Rectangle cell = new Rectangle(i % 2 * (size - side), i < 2 ? 0 : size - side, side, side);
            cell.setArcWidth(side / 2);
            cell.setArcHeight(side / 2);
            cell.setFill(Color.web(fills.get(i)));
            cell.setStroke(i == 3 ? Colors.NO_CATEGORY : Color.TRANSPARENT);
            cell.setStrokeWidth(i == 3 ? size / 14 : 0);
            cell.setStrokeType(StrokeType.INSIDE);
            mark.getChildren().add(cell);
        }
        return mark;
    }

    static Image icon() {
        SnapshotParameters clear = new SnapshotParameters();
        clear.setFill(Color.TRANSPARENT);
        return mark(128).snapshot(clear, null);
    }
}
