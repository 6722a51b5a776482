package gresdeck.app.ui.theme;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.Preferences;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Words;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.Pane;
import javafx.scene.paint.Color;
import javafx.scene.paint.Paint;
import org.jspecify.annotations.Nullable;

/** Colours for painting on a canvas: the theme's by role, and a categorical palette for holders. */
public final class Colors {
    public enum Role {
        PAGE("-color-bg-default"),
        CARD("-color-bg-subtle"),
        BORDER("-color-border-default"),
        TEXT("-color-fg-default"),
        MUTED("-color-fg-muted"),
        ACCENT("-color-accent-fg"),
        WARNING("-color-warning-fg"),
        DANGER("-color-danger-fg");

        private final String cssName;

        Role(String cssName) {
            this.cssName = cssName;
        }
    }

    /** Text on a category's colour. All of them are light enough for it, in both themes. */
    public static final Color DARK_TEXT = Color.web("#0d1117");

    public static final Color NO_CATEGORY = Color.web("#9aa4af");

    /** None is amber or red, which mean trouble. The first ones differ in lightness too, and stay distinct under the common kinds of colour blindness. */
    private static final List<Color> CATEGORIES = Stream.of(
                    "#4c9aff", "#bbcc33", "#f7c9e8", "#2a9d7c", "#99ddff", "#d8f0c0", "#b583c4", "#6f9f3c", "#b3a6ff",
                    "#4fd0b5", "#e58ac8", "#3aa7c8")
            .map(Color::web)
            .toList();

    private static final int MAX_KEYS_KEPT = 100_000;

    private static final int MAX_KEYS_STORED = 2000;

    private final Map<Role, Label> probes = new EnumMap<>(Role.class);
    private final Map<Coloring, Map<String, Color>> assigned = new EnumMap<>(Coloring.class);

    public Colors() {
        for (Role role : Role.values()) {
            Label probe = new Label();
            probe.setStyle("-fx-text-fill: " + role.cssName);
            probes.put(role, probe);
        }
    }

    /** Invisible labels from which the theme's colours are read. The result must be added to the scene. */
    public Node probes() {
        Pane pane = new Pane(probes.values().toArray(Node[]::new));
        pane.setOpacity(0);
        pane.setMouseTransparent(true);
        pane.setManaged(false);
        return pane;
    }

    public Color of(Role role) {
        return (Color) requireNonNull(probes.get(role)).getTextFill();
    }

    /** Changes whenever the theme does. */
    public ObservableValue<Paint> theme() {
        return requireNonNull(probes.get(Role.PAGE)).textFillProperty();
    }

    /** The first users and accounts that were seen keep their colours from one start to the next. */
    public void keepIn(Preferences preferences) {
        for (Coloring coloring : List.of(Coloring.USER, Coloring.ACCOUNT)) {
            preferences.keep(
                    "colors-" + Words.lower(coloring.name()),
                    text -> Words.items(text).forEach(key -> of(coloring, key)),
                    () -> assigned.getOrDefault(coloring, Map.of()).keySet().stream()
                            .limit(MAX_KEYS_STORED)
                            .collect(joining(",")));
        }
    }

    /** A key keeps its colour from one refresh to the next. */
    public Color of(Coloring coloring, String key) {
        Map<String, Color> colors = assigned.computeIfAbsent(coloring, unused -> new LinkedHashMap<>());
        Color color = colors.get(key);
        if (color == null) {
            if (colors.size() > MAX_KEYS_KEPT) {
                colors.clear();
            }
            color = CATEGORIES.get(colors.size() % CATEGORIES.size());
            colors.put(key, color);
        }
        return color;
    }

    public Color of(Coloring coloring, Gpu gpu, @Nullable Job job) {
        String key = coloring.key(gpu, job);
        return key == null ? NO_CATEGORY : of(coloring, key);
    }
}
