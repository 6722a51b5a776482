package gresdeck.app.ui.map;

import gresdeck.app.ui.common.Colors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.text.Font;
import javafx.scene.text.Text;
import javafx.scene.text.TextAlignment;

/** Draws text that must fit a width. */
final class CanvasText {
    private static final int MOST_WIDTHS_KEPT = 50_000;
    private final Text ruler = new Text();
    private final Map<List<Object>, Double> widths = new HashMap<>();
    private final GraphicsContext graphics;
    private final Colors colors;

    CanvasText(GraphicsContext graphics, Colors colors) {
        this.graphics = graphics;
        this.colors = colors;
    }

    /** Draws as much as fits and returns its width. The middle is left out, since node names differ at the end. */
    double draw(String text, Font font, Colors.Role role, double x, double y, double room, TextAlignment alignment) {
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
        if (widths.size() > MOST_WIDTHS_KEPT) {
            widths.clear();
        }
        return widths.computeIfAbsent(List.of(text, font), key -> {
            ruler.setFont(font);
            ruler.setText(text);
            return ruler.getLayoutBounds().getWidth();
        });
    }
}
