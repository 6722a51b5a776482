package gresdeck.app.ui.map;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.theme.MetricColor;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.paint.Color;
import javafx.scene.shape.Rectangle;
import org.jspecify.annotations.Nullable;

/** Explains the colours and shapes on the map. The holders with the most GPUs come first. */
final class Legend extends Region {
    private static final int MAX_KEYS = 12;
    private static final int GAP = 12;

    private final Colors colors;
    private int firstColorKey;
    private @Nullable Keys shown;

    Legend(Colors colors) {
        this.colors = colors;
        setMinHeight(22);
        setPrefSize(0, 22);
    }

    /** What occurs on the map: the uses, whether a card is unusable or a holder hidden, and the most frequent colour keys. */
    record Keys(Coloring coloring, Set<Gpu.Use> uses, boolean unusable, boolean hidden, List<String> largest) {
        static Keys of(List<Node> nodes, Coloring coloring) {
            Map<String, Integer> counts = new HashMap<>();
            Set<Gpu.Use> uses = EnumSet.noneOf(Gpu.Use.class);
            boolean hidden = false;
            boolean unusable = false;
            for (Node node : nodes) {
                for (Gpu gpu : node.gpus()) {
                    if (gpu.cardObstacle().isPresent()) {
                        unusable = true;
                    } else {
                        uses.add(gpu.use());
                    }
                    hidden |= gpu.hasHiddenHolder() && coloring.key(gpu, null).isEmpty();
                    if (gpu.holders().isEmpty() && (gpu.inUse() || coloring == Coloring.TYPE)) {
                        coloring.key(gpu, null).ifPresent(key -> counts.merge(key, 1, Integer::sum));
                    }
                    gpu.holders()
                            .forEach(holder -> coloring.key(gpu, holder.job())
                                    .ifPresent(key -> counts.merge(key, 1, Integer::sum)));
                }
            }
            return new Keys(
                    coloring,
                    uses,
                    unusable,
                    hidden,
                    counts.entrySet().stream()
                            .sorted(Map.Entry.<String, Integer>comparingByValue()
                                    .reversed()
                                    .thenComparing(Map.Entry.comparingByKey()))
                            .limit(MAX_KEYS)
                            .map(Map.Entry::getKey)
                            .toList());
        }
    }

    void show(Keys keys) {
        if (keys.equals(shown)) {
            return;
        }
        shown = keys;
        Coloring coloring = keys.coloring();
        getChildren().clear();
        if (coloring.isReading()) {
            MetricColor.legend(coloring).forEach(level -> add(level.key(), swatch(level.color())));
            firstColorKey = getChildren().size();
            add("not read, or does not apply", Widgets.label("?", "swatch"));
            add("cannot be read", Widgets.label("!", "swatch"));
            add("held by a job", Widgets.label("▁", "swatch"));
            return;
        }
        Stream.of(Gpu.Use.FREE, Gpu.Use.UNAVAILABLE, Gpu.Use.UNKNOWN)
                .filter(keys.uses()::contains)
                .forEach(use ->
                        add(use.word(), Widgets.label(use == Gpu.Use.UNKNOWN ? "?" : "", "swatch", use.word())));
        if (keys.unusable()) {
            add("faulty or Prohibited", Widgets.label("×", "swatch", "unusable"));
        }
        if (keys.hidden()) {
            add("holder not visible", swatch(Colors.NO_CATEGORY));
        }
        firstColorKey = getChildren().size();
        keys.largest().forEach(key -> add(Widgets.clip(key, 20), swatch(colors.of(coloring, key))));
    }

    private static Rectangle swatch(Color color) {
        Rectangle swatch = new Rectangle(11, 11, color);
        swatch.setArcWidth(4);
        swatch.setArcHeight(4);
        return swatch;
    }

    private void add(String text, javafx.scene.Node swatch) {
        Label entry = Widgets.label(text, "muted", "fine");
        entry.setGraphic(swatch);
        getChildren().add(entry);
    }

    /** Entries that do not fit completely are hidden. */
    @Override
    protected void layoutChildren() {
        double x = 0;
        for (int i = 0; i < getChildren().size(); i++) {
            javafx.scene.Node entry = getChildren().get(i);
            double width = Math.ceil(entry.prefWidth(-1));
            x += i == firstColorKey ? GAP : 0;
            entry.resizeRelocate(x, 0, width, getHeight());
            entry.setVisible(x + width <= getWidth());
            x += width + GAP;
        }
    }
}
