package gresdeck.app.ui.map;

import java.util.HashMap;
import java.util.Map;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.image.Image;
import javafx.scene.image.WritableImage;
import javafx.scene.paint.Color;

/** Fills boxes with round corners. Curves are slow in software, so each corner is a small image that is made once. */
final class RoundedBoxes {
    private record Disc(int radius, int scale, Color color) {}

    private final Map<Disc, Image> discs = new HashMap<>();
    private final GraphicsContext graphics;

    RoundedBoxes(GraphicsContext graphics) {
        this.graphics = graphics;
    }

    private void fill(Box box, int radius, Color color) {
        graphics.setFill(color);
        graphics.fillRect(box.x() + radius, box.y(), box.width() - 2 * radius, box.height());
        graphics.fillRect(box.x(), box.y() + radius, radius, box.height() - 2 * radius);
        graphics.fillRect(box.right() - radius, box.y() + radius, radius, box.height() - 2 * radius);
        corners(box, radius, color);
    }

    /** Only the rim gets the edge's colour, since filling a box twice is slow in software. */
    void fillWithEdge(Box box, int radius, Color inside, int edgeWidth, Color edge) {
        graphics.setFill(edge);
        int width = box.width() - 2 * radius;
        int height = box.height() - 2 * radius;
        graphics.fillRect(box.x() + radius, box.y(), width, edgeWidth);
        graphics.fillRect(box.x() + radius, box.bottom() - edgeWidth, width, edgeWidth);
        graphics.fillRect(box.x(), box.y() + radius, edgeWidth, height);
        graphics.fillRect(box.right() - edgeWidth, box.y() + radius, edgeWidth, height);
        corners(box, radius, edge);
        fill(box.grown(-edgeWidth), radius - edgeWidth, inside);
    }

    private void corners(Box box, int radius, Color color) {
        int scale = (int) Math.ceil(graphics.getCanvas().getScene().getWindow().getOutputScaleX());
        Image disc = discs.computeIfAbsent(new Disc(radius, scale, color), RoundedBoxes::draw);
        int side = radius * scale;
        for (int right = 0; right < 2; right++) {
            for (int low = 0; low < 2; low++) {
                graphics.drawImage(
                        disc,
                        right * side,
                        low * side,
                        side,
                        side,
                        box.x() + right * (box.width() - radius),
                        box.y() + low * (box.height() - radius),
                        radius,
                        radius);
            }
        }
    }

    private static Image draw(Disc disc) {
        int side = disc.radius() * disc.scale();
        WritableImage image = new WritableImage(2 * side, 2 * side);
        for (int x = 0; x < 2 * side; x++) {
            for (int y = 0; y < 2 * side; y++) {
                double covered = side + 0.5 - Math.hypot(x + 0.5 - side, y + 0.5 - side);
                image.getPixelWriter()
                        .setColor(x, y, disc.color().deriveColor(0, 1, 1, Math.max(0, Math.min(1, covered))));
            }
        }
        return image;
    }
}
