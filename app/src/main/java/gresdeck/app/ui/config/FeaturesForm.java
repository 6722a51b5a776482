package gresdeck.app.ui.config;

import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.Wish;
import gresdeck.model.text.BadInputException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Edits the selected nodes' features straight from the inspector, without staging. */
final class FeaturesForm implements ReviewDialog.Form {
    private final Cluster cluster;
    private final List<Node> nodes;
    private final Set<String> added = new LinkedHashSet<>();
    private final Set<String> removed = new LinkedHashSet<>();
    private final ObjectProperty<Wish.FeatureTarget> target = new SimpleObjectProperty<>(Wish.FeatureTarget.BOTH);
    private final FeatureChips chips =
            new FeatureChips(feature -> change(feature, true), feature -> change(feature, false));
    private final Label refusal = Widgets.callout("", "bad");
    private final VBox view = new VBox(10, chips, refusal, FeatureChips.targetChoice(target));
    private Runnable edited = () -> {};

    FeaturesForm(Cluster cluster, List<Node> nodes) {
        this.cluster = cluster;
        this.nodes = nodes;
        target.addListener((property, before, after) -> edited.run());
        fill();
    }

    private void change(String feature, boolean add) {
        try {
            ConfigEdit.Features checked = edit(add ? List.of(feature) : List.of(), add ? List.of() : List.of(feature));
            boolean onlyTyped = added.remove(feature)
                    && nodes.stream().noneMatch(node -> node.features().contains(feature));
            removed.remove(feature);
            added.addAll(checked.add());
            removed.addAll(onlyTyped ? List.of() : checked.remove());
            chips.field.clear();
            fill();
            edited.run();
        } catch (BadInputException e) {
            refusal.setText(e.getMessage());
            Widgets.show(refusal, true);
        }
    }

    private void fill() {
        Widgets.show(refusal, false);
        chips.show(
                nodes.stream()
                        .map(node -> Stream.concat(node.features().stream(), added.stream())
                                .filter(feature -> !removed.contains(feature))
                                .toList())
                        .toList(),
                cluster.nodes().stream().flatMap(node -> node.features().stream()));
    }

    private ConfigEdit.Features edit(Collection<String> add, Collection<String> remove) {
        return new ConfigEdit.Features(nodes.stream().map(Node::name).toList(), List.copyOf(add), List.copyOf(remove));
    }

    @Override
    public Wish wish() {
        return new Wish.Configure(List.of(edit(added, removed)), target.get(), false);
    }

    @Override
    public Optional<Region> view() {
        return Optional.of(view);
    }

    @Override
    public void onEdit(Runnable action) {
        edited = action;
    }

    @Override
    public Optional<Control> firstField() {
        return Optional.of(chips.field);
    }
}
