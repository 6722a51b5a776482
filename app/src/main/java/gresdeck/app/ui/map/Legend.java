package gresdeck.app.ui.map;

import gresdeck.app.ui.common.Coloring;
import gresdeck.app.ui.common.Colors;
import gresdeck.app.ui.common.Shade;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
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

/** Says what the colours and shapes on the map mean, the largest holders first. */
final class Legend extends Region {
    private static final int MOST_KEYS = 12;
    private static final int GAP = 12;

    private final Workspace workspace;
    private int shapes;
    private @Nullable Keys shown;

    Legend(Workspace workspace) {
        this.workspace = workspace;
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
                            .limit(MOST_KEYS)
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
        if (coloring.isReading()) {
            getChildren().clear();
            Shade.legend(coloring).forEach(shade -> add(shade.key(), swatch(shade.color())));
            shapes = getChildren().size();
            add("not read, or does not apply", Widgets.label("?", "swatch"));
            add("cannot be read", Widgets.label("!", "swatch"));
            add("held by a job", Widgets.label("▁", "swatch"));
            return;
        }
        getChildren().clear();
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
        shapes = getChildren().size();
        keys.largest()
                .forEach(key ->
                        add(Words.shortened(Words.printable(key), 20), swatch(workspace.colors.of(coloring, key))));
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

    /** Entries that do not fit are left out whole. */
    @Override
    protected void layoutChildren() {
        double x = 0;
        for (int i = 0; i < getChildren().size(); i++) {
            javafx.scene.Node entry = getChildren().get(i);
            double width = Math.ceil(entry.prefWidth(-1));
            x += i == shapes ? GAP : 0;
            entry.resizeRelocate(x, 0, width, getHeight());
            entry.setVisible(x + width <= getWidth());
            x += width + GAP;
        }
    }
}
