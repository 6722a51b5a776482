package gresdeck.app.ui.review;

import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.repair.RepairRequest;
import gresdeck.model.cluster.Node;
import gresdeck.model.health.ReturnTests;
import gresdeck.model.plan.ChangeRequest;
import java.util.List;
import java.util.Optional;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;

/** Asks for the reason, and whether someone else's drain may be lifted. */
final class RepairForm extends FieldForm {
    private final List<String> names;
    private final boolean reboots;
    private final TextField reason;
    private final TestFields tests = new TestFields(" before the return");
    private final CheckBox lifts = Widgets.checkBox("Also return a node that someone else has drained", false);

    private final CheckBox byHand =
            Widgets.checkBox("I have reset the cards by hand: only clear their Xids and verify", false);

    RepairForm(List<Node> nodes, boolean reboots) {
        names = NodeTexts.names(nodes);
        this.reboots = reboots;
        reason = Widgets.field(
                "repair-reason", reboots ? "Driver update, ticket 4711" : "Leave it empty to name the fault");
        body.add(Widgets.captioned(reboots ? "Reason" : "Reason (optional)", reason));
        body.add(tests.view);
        focusFirst(reason);
        if (nodes.stream().anyMatch(Node::isOutOfService)) {
            body.add(lifts);
        }
        if (!reboots) {
            body.add(byHand);
        }
        watch(
                reason.textProperty(),
                byHand.selectedProperty(),
                lifts.selectedProperty(),
                tests.level.valueProperty(),
                tests.script.textProperty());
    }

    @Override
    public ChangeRequest request() {
        return new RepairRequest(
                names, reason.getText(), reboots, lifts.isSelected(), byHand.isSelected(), tests.tests(""));
    }

    @Override
    public Optional<ChangeRequest> preview() {
        return Optional.of(
                new RepairRequest(names, "…", reboots, lifts.isSelected(), byHand.isSelected(), ReturnTests.NONE));
    }
}
