package gresdeck.app.ui;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import javafx.scene.image.Image;
import javafx.scene.image.ImageView;

/** The app's icon, in the sizes that icons/make has drawn. */
final class Logo {
    private Logo() {}

    static ImageView mark(double size) {
        ImageView mark = new ImageView(image(48));
        mark.setFitWidth(size);
        mark.setFitHeight(size);
        return mark;
    }

    static List<Image> icons() {
        return Stream.of(16, 32, 48, 128).map(Logo::image).toList();
    }

    private static Image image(int size) {
        return new Image(Objects.requireNonNull(Logo.class.getResourceAsStream("icons/" + size + ".png")));
    }
}
