package gresdeck.app.ui.review;

import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeRequest;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.RadioButton;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleGroup;
import javafx.scene.layout.HBox;

/** Asks for the reason, and what to do on nodes that already have one. */
final class DrainForm extends FieldForm {
    private final List<String> names;
    private final TextField reason = Widgets.field("drain-reason", "Xid 79 on GPU 3, ticket 4711");
    private final ToggleGroup existing = new ToggleGroup();

    DrainForm(List<Node> nodes) {
        names = NodeTexts.names(nodes);
        body.add(Widgets.captioned("Reason", reason));
        focusFirst(reason);
        HBox choices = Widgets.row(
                16,
                Widgets.fixed("Where there is a reason already:", "muted"),
                choice("Add mine to it", DrainRequest.ExistingReason.APPEND),
                choice("Keep it", DrainRequest.ExistingReason.KEEP),
                choice("Replace it", DrainRequest.ExistingReason.REPLACE));
        existing.getToggles().get(0).setSelected(true);
        if (nodes.stream().anyMatch(Node::isOutOfService)) {
            body.add(choices);
        }
        watch(reason.textProperty(), existing.selectedToggleProperty());
    }

    private RadioButton choice(String text, DrainRequest.ExistingReason meaning) {
        RadioButton button = new RadioButton(text);
        button.setUserData(meaning);
        button.setToggleGroup(existing);
        return button;
    }

    @Override
    public ChangeRequest request() {
        return withReason(reason.getText());
    }

    @Override
    public Optional<ChangeRequest> preview() {
        return Optional.of(withReason("…"));
    }

    private ChangeRequest withReason(String text) {
        return new DrainRequest(names, text, (DrainRequest.ExistingReason)
                existing.getSelectedToggle().getUserData());
    }
}
