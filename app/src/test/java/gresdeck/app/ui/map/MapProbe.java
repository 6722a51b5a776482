package gresdeck.app.ui.map;

import javafx.geometry.Point2D;
import javafx.scene.Node;

/** Finds on the screen what the map only paints. */
public final class MapProbe {
    private MapProbe() {}

    public static Point2D cardName(Node map, String node) {
        Box box = ((MapCanvas) map).plan().find(node, 0).orElseThrow().box();
        return map.localToScreen(
                box.x() + 20, box.y() + 12 - ((MapCanvas) map).view().y());
    }

    public static Point2D cell(Node map, String node, int index) {
        MapLayout layout = ((MapCanvas) map).plan();
        Box box = layout.cell(layout.find(node, 0).orElseThrow(), index);
        return map.localToScreen(
                box.x() + 4, box.y() + 8 - ((MapCanvas) map).view().y());
    }

    public static Point2D heading(Node map, String group) {
        MapLayout.Section section = ((MapCanvas) map)
                .plan().sections.stream()
                        .filter(one -> one.group().name().equals(group))
                        .findFirst()
                        .orElseThrow();
        return map.localToScreen(
                200, section.top() + 16 - ((MapCanvas) map).view().y());
    }

    public static void scroll(Node map, double pixels) {
        ((MapCanvas) map).scrollBy(pixels);
    }
}
