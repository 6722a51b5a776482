package gresdeck.app.ui.map;

import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.Colors.Role;
import java.util.HashMap;
import java.util.Map;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.text.Font;
import javafx.scene.text.Text;
import javafx.scene.text.TextAlignment;

/** Draws text that must fit a width. */
final class CanvasText {
    private static final int MAX_WIDTHS_KEPT = 50_000;
    private final Text ruler = new Text();

    private record InFont(String text, Font font) {}

    private final Map<InFont, Double> widths = new HashMap<>();
    private final GraphicsContext graphics;
    private final Colors colors;

    CanvasText(GraphicsContext graphics, Colors colors) {
        this.graphics = graphics;
        this.colors = colors;
    }

    /** Draws text that starts at x, and returns its width. */
    double left(String text, Font font, Role role, double x, double y, double room) {
        return draw(text, font, role, x, y, room, TextAlignment.LEFT);
    }

    /** Draws text that ends at x, and returns its width. */
    double right(String text, Font font, Role role, double x, double y, double room) {
        return draw(text, font, role, x, y, room, TextAlignment.RIGHT);
    }

    /** Text that is too long loses its middle, since node names differ at the end. */
    private double draw(String text, Font font, Role role, double x, double y, double room, TextAlignment alignment) {
        String shown = text;
        for (int kept = Math.min(text.length() - 1, 120); width(shown, font) > room; kept--) {
            if (kept < 3) {
                return 0;
            }
            shown = text.substring(0, kept / 2) + "…" + text.substring(text.length() - (kept + 1) / 2);
        }
        graphics.setFont(font);
        graphics.setFill(colors.of(role));
        graphics.setTextAlign(alignment);
        graphics.fillText(shown, x, y);
        return width(shown, font);
    }

    double width(String text, Font font) {
        if (widths.size() > MAX_WIDTHS_KEPT) {
            widths.clear();
        }
        return widths.computeIfAbsent(new InFont(text, font), key -> {
            ruler.setFont(font);
            ruler.setText(text);
            return ruler.getLayoutBounds().getWidth();
        });
    }
}
