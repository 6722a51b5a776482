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

    /** The labels are kept and filled anew, since styling new ones takes longer than painting the map. */
    private int used;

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
                    hidden |= gpu.hasHiddenHolder() && coloring.key(gpu, null) == null;
                    if (gpu.holders().isEmpty() && (gpu.inUse() || coloring == Coloring.TYPE)) {
                        count(counts, coloring.key(gpu, null));
                    }
                    gpu.holders().forEach(holder -> count(counts, coloring.key(gpu, holder.job())));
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

        private static void count(Map<String, Integer> counts, @Nullable String key) {
            if (key != null) {
                counts.merge(key, 1, Integer::sum);
            }
        }
    }

    void show(Keys keys) {
        if (keys.equals(shown)) {
            return;
        }
        shown = keys;
        Coloring coloring = keys.coloring();
        used = 0;
        requestLayout();
        if (coloring.isReading()) {
            MetricColor.legend(coloring).forEach(level -> add(level.key(), swatch(level.color())));
            firstColorKey = used;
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
        firstColorKey = used;
        keys.largest().forEach(key -> add(Widgets.clip(key, 20), swatch(colors.of(coloring, key))));
    }

    private static Rectangle swatch(Color color) {
        Rectangle swatch = new Rectangle(11, 11, color);
        swatch.setArcWidth(4);
        swatch.setArcHeight(4);
        return swatch;
    }

    private void add(String text, javafx.scene.Node swatch) {
        if (used == getChildren().size()) {
            getChildren().add(Widgets.label("", "muted", "fine"));
        }
        Label entry = (Label) getChildren().get(used++);
        entry.setText(text);
        entry.setGraphic(swatch);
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
            entry.setVisible(i < used && x + width <= getWidth());
            x += width + GAP;
        }
    }
}
