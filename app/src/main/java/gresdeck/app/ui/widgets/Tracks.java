package gresdeck.app.ui.widgets;

import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import javafx.beans.binding.Bindings;
import javafx.scene.layout.Region;

/** Lays periods out along a pane that stands for a longer one. */
public final class Tracks {
    private Tracks() {}

    public static double share(Instant time, Period whole) {
        return (double) Duration.between(whole.from(), time).toMillis()
                / Math.max(1, whole.length().toMillis());
    }

    public static <T extends Region> T place(T bar, Region track, Period part, Period whole) {
        double start = share(part.from(), whole);
        bar.layoutXProperty().bind(track.widthProperty().multiply(start));
        bar.prefWidthProperty()
                .bind(Bindings.max(2, track.widthProperty().multiply(share(part.until(), whole) - start)));
        bar.prefHeightProperty().bind(track.heightProperty());
        bar.setMinSize(0, 0);
        return bar;
    }
}
