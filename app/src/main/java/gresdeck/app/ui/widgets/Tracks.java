package gresdeck.app.ui.widgets;

import gresdeck.model.text.Period;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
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

    /** A thin line on the track for each of the times. */
    public static List<Region> ticks(List<Instant> times, Region track, Period whole) {
        return times.stream()
                .map(time -> place(Widgets.styled(new Region(), "tick"), track, new Period(time, time), whole))
                .toList();
    }
}
