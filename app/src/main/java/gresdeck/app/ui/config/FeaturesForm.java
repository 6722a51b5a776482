package gresdeck.app.ui.config;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.config.ConfigRequest;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Label;

/** Edits the selected nodes' features directly from the inspector, without staging. */
final class FeaturesForm extends FieldForm {
    private final Cluster cluster;
    private final List<Node> nodes;
    private final Set<String> added = new LinkedHashSet<>();
    private final Set<String> removed = new LinkedHashSet<>();
    private final ObjectProperty<ConfigRequest.FeatureTarget> target =
            new SimpleObjectProperty<>(ConfigRequest.FeatureTarget.BOTH);
    private final FeatureChips chips =
            new FeatureChips(feature -> change(feature, true), feature -> change(feature, false));
    private final Label refusal = Widgets.message("callout", "bad");

    FeaturesForm(Cluster cluster, List<Node> nodes) {
        this.cluster = cluster;
        this.nodes = nodes;
        body.add(chips, refusal, FeatureChips.targetChoice(target));
        focusFirst(chips.field);
        watch(target);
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
            edited();
        } catch (BadInputException e) {
            refusal.setText(e.getMessage());
        }
    }

    private void fill() {
        refusal.setText("");
        chips.show(
                nodes.stream().map(this::featuresAfterEdit).toList(),
                cluster.nodes().stream().flatMap(node -> node.features().stream()));
    }

    private List<String> featuresAfterEdit(Node node) {
        return Stream.concat(node.features().stream(), added.stream())
                .filter(feature -> !removed.contains(feature))
                .toList();
    }

    private ConfigEdit.Features edit(Collection<String> add, Collection<String> remove) {
        return new ConfigEdit.Features(nodes.stream().map(Node::name).toList(), List.copyOf(add), List.copyOf(remove));
    }

    @Override
    public ChangeRequest request() {
        return new ConfigRequest(List.of(edit(added, removed)), target.get(), false);
    }
}
