package gresdeck.app.ui.maintenance;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.CampaignRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.TimeText;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;

/** Asks what a campaign runs, and how many nodes may be out at once. */
final class CampaignForm extends FieldForm {
    private final String id = UUID.randomUUID().toString().substring(0, 13);
    private final List<String> nodes;
    private final TextField reason = Widgets.field("campaign-reason", "Driver 580, ticket 4711");
    private final TextField atMost = Widgets.field("campaign-limit", "1");
    private final TextField takes = Widgets.field("campaign-takes", "");
    private final CheckBox reboots = Widgets.checkBox("Reboot each node after the script", false);
    private final ScriptField script;

    private final UiServices ui;

    CampaignForm(UiServices ui, List<String> nodes) {
        this.ui = ui;
        this.nodes = nodes;
        script = new ScriptField(ui, "Script to run as root on each node (optional)");
        Stream.of(atMost, takes).forEach(field -> field.setPrefWidth(150));
        body.add(
                new HBox(
                        12,
                        Widgets.growing(Widgets.captioned("Reason", reason)),
                        Widgets.captioned("Nodes out at once", atMost),
                        Widgets.captioned("Work on one node takes", takes)),
                script.view,
                reboots);
        follow(
                () -> takes.setPromptText(
                        CampaignRequest.assumedMinutes(!script.path.getText().isBlank(), reboots.isSelected()) + "m"),
                script.path.textProperty(),
                reboots.selectedProperty());
        focusFirst(reason);
        watch(
                reason.textProperty(),
                atMost.textProperty(),
                takes.textProperty(),
                reboots.selectedProperty(),
                script.text);
    }

    @Override
    public ChangeRequest request() {
        return withReason(reason.getText());
    }

    @Override
    public Optional<ChangeRequest> preview() {
        try {
            return Optional.of(withReason("…"));
        } catch (BadInputException invalid) {
            return Optional.empty();
        }
    }

    @Override
    public void accepted() {
        ui.notices()
                .say(
                        "The campaign has started.",
                        Widgets.button("Follow it", () -> ui.actions().run("show-campaigns")));
    }

    private ChangeRequest withReason(String text) {
        String limit = atMost.getText().strip();
        if (!limit.matches("\\d{0,6}")) {
            throw new BadInputException("Give the number of nodes that may be out at once.");
        }
        return new CampaignRequest(
                id,
                nodes,
                text,
                limit.isEmpty() ? 1 : Integer.parseInt(limit),
                script.script(),
                reboots.isSelected(),
                takes.getText().isBlank()
                        ? 0
                        : TimeText.span(takes.getText()).plusSeconds(59).toMinutes());
    }
}
