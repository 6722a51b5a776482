package gresdeck.app.ui.theme;

import java.util.stream.Stream;
import javafx.scene.text.Font;
import javafx.scene.text.FontWeight;

/** The window's typeface: the first of these that is installed. JavaFX's CSS has no fallback list. */
public final class Typeface {
    public static final String FAMILY = Stream.of(
                    "Inter", "SF Pro Text", "Segoe UI", "Noto Sans", "Cantarell", "Ubuntu")
            .filter(Font.getFamilies()::contains)
            .findFirst()
            .orElse(Font.getDefault().getFamily());

    private Typeface() {}

    public static Font plain(double size) {
        return Font.font(FAMILY, size);
    }

    public static Font bold(double size) {
        return Font.font(FAMILY, FontWeight.BOLD, size);
    }
}
