package gresdeck.app.ui.config;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Some nodes' features as chips, and a field that adds one. */
final class FeatureChips extends VBox {

    private final FlowPane chips = new FlowPane(6, 6);
    private final Consumer<String> add;
    private final Consumer<String> remove;
    final TextField field = Widgets.growing(Widgets.field("feature", "Add a feature"));
    private volatile Collection<String> known = List.of();

    FeatureChips(Consumer<String> add, Consumer<String> remove) {
        super(8);
        this.add = add;
        this.remove = remove;
        Runnable addTyped = () -> {
            if (!field.getText().isBlank()) {
                add.accept(field.getText().strip());
            }
        };
        field.setAccessibleText("Add a feature");
        field.addEventHandler(KeyEvent.KEY_PRESSED, key -> {
            if (key.getCode() == KeyCode.ENTER && !field.getText().isBlank()) {
                addTyped.run();
                key.consume();
            }
        });
        Widgets.complete(field, () -> known);
        getChildren().addAll(chips, Widgets.row(8, field, Widgets.button("add-feature", "Add", addTyped)));
    }

    /** {@code inCluster} gives the features that the field suggests. */
    void show(List<List<String>> featuresByNode, Stream<String> inCluster) {
        known = inCluster.collect(toCollection(TreeSet::new));
        Map<String, Long> counts = featuresByNode.stream()
                .flatMap(features -> features.stream().distinct())
                .collect(groupingBy(feature -> feature, LinkedHashMap::new, counting()));
        chips.getChildren().clear();
        counts.forEach((feature, count) -> chips.getChildren().add(chip(feature, count, featuresByNode.size())));
        if (counts.isEmpty()) {
            chips.getChildren().add(Widgets.label("No features.", "muted"));
        }
    }

    private HBox chip(String feature, long count, int nodes) {
        HBox chip = Widgets.styled(new HBox(Widgets.label(Widgets.clip(feature, 32))), "chip", "chip-row");
        if (count < nodes) {
            chip.getStyleClass().add("partial");
            String share = count + "/" + nodes + " +";
            chip.getChildren().add(button(share, "Add " + feature + " to all", () -> add.accept(feature)));
        }
        chip.getChildren().add(button("✕", "Remove " + feature, () -> remove.accept(feature)));
        return chip;
    }

    private static Button button(String text, String description, Runnable action) {
        Button button = Widgets.styled(Widgets.button(text, action), "chip-button");
        button.setAccessibleText(description);
        button.setTooltip(new Tooltip(Words.printable(description)));
        return button;
    }

    static Region targetChoice(ObjectProperty<ConfigRequest.FeatureTarget> target) {
        ComboBox<ConfigRequest.FeatureTarget> choice = Widgets.choice(
                "Apply features",
                ConfigRequest.FeatureTarget.values(),
                one -> switch (one) {
                    case BOTH -> "now and in slurm.conf";
                    case RUNNING -> "until the next reconfigure";
                    case FILES -> "in slurm.conf only";
                },
                target);
        choice.setId("feature-target");

        return Widgets.row(8, Widgets.fixed("Apply features", "muted", "fine"), choice);
    }
}
