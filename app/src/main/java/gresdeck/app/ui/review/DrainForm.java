package gresdeck.app.ui.review;

import gresdeck.app.ui.common.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.Wish;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.Control;
import javafx.scene.control.RadioButton;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Asks for the reason, and what to do with reasons that the nodes already have. */
final class DrainForm implements ReviewDialog.Form {
    private final List<String> names;
    private final TextField reason = Widgets.field("drain-reason", "Xid 79 on GPU 3, ticket 4711");
    private final ToggleGroup existing = new ToggleGroup();
    private final VBox view = new VBox(10, Widgets.captioned("Reason", reason));

    DrainForm(List<Node> nodes) {
        names = nodes.stream().map(Node::name).toList();
        HBox choices = Widgets.row(
                16,
                Widgets.fixed("Where there is a reason already:", "muted"),
                choice("Add mine to it", Wish.ExistingReason.APPEND),
                choice("Keep it", Wish.ExistingReason.KEEP),
                choice("Replace it", Wish.ExistingReason.REPLACE));
        existing.getToggles().get(0).setSelected(true);
        if (nodes.stream().anyMatch(Node::isOutOfService)) {
            view.getChildren().add(choices);
        }
    }

    private RadioButton choice(String text, Wish.ExistingReason meaning) {
        RadioButton button = new RadioButton(text);
        button.setUserData(meaning);
        button.setToggleGroup(existing);
        return button;
    }

    @Override
    public Wish wish() {
        return withReason(reason.getText());
    }

    @Override
    public Optional<Wish> preview() {
        return Optional.of(withReason("…"));
    }

    private Wish withReason(String text) {
        return new Wish.Drain(
                names, text, (Wish.ExistingReason) existing.getSelectedToggle().getUserData());
    }

    @Override
    public Optional<Region> view() {
        return Optional.of(view);
    }

    @Override
    public void onEdit(Runnable action) {
        reason.textProperty().addListener((property, before, after) -> action.run());
        existing.selectedToggleProperty().addListener((property, before, after) -> action.run());
    }

    @Override
    public Optional<Control> firstField() {
        return Optional.of(reason);
    }
}
