package gresdeck.app.ui.maintenance;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.review.FieldForm;
import gresdeck.app.ui.review.TestFields;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.CampaignRequest;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.TimeText;
import gresdeck.model.text.Times;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Hyperlink;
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
    private final TextField start = Widgets.field("campaign-start", "now, or now+2h");
    private final TextField target = Widgets.field("campaign-target", "580.65, or kernel=6.8");
    private final TextField reservation = Widgets.field("campaign-reservation", "none, or its name");
    private final TextField reserveFor = Widgets.field("campaign-reserve", "no, or 12h");
    private final TestFields tests = new TestFields(" before a node returns");
    private final Instant now;
    private final ScriptField script;

    private final UiServices ui;

    CampaignForm(UiServices ui, List<String> nodes, Instant now) {
        this.now = now;
        this.ui = ui;
        this.nodes = nodes;
        script = new ScriptField(ui, "Script to run as root on each node (optional)");
        Stream.of(atMost, takes).forEach(field -> field.setPrefWidth(150));
        TextPane more = new TextPane(
                10,
                new HBox(
                        12,
                        Widgets.growing(Widgets.captioned("Start", start)),
                        Widgets.growing(Widgets.captioned("Target version", target)),
                        Widgets.growing(Widgets.captioned("Reserve the nodes for", reserveFor)),
                        Widgets.growing(Widgets.captioned("Reservation to release", reservation))),
                tests.view);
        Widgets.show(more, false);
        Hyperlink unfold = Widgets.styled(
                Widgets.link("Start time, target version, reservation and tests…", () -> Widgets.show(more, true)),
                "more");
        unfold.setId("campaign-more");
        unfold.visibleProperty().bind(more.visibleProperty().not());
        body.add(
                new HBox(
                        12,
                        Widgets.growing(Widgets.captioned("Reason", reason)),
                        Widgets.captioned("Nodes out at once", atMost),
                        Widgets.captioned("Work on one node takes", takes)),
                script.view,
                Widgets.row(12, reboots, Widgets.spacer(), unfold),
                more);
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
                script.text,
                start.textProperty(),
                target.textProperty(),
                reservation.textProperty(),
                reserveFor.textProperty(),
                tests.level.valueProperty(),
                tests.script.textProperty());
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
                        Widgets.button("Follow it", () -> ui.actions().run(PageId.CAMPAIGNS)));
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
                takes.getText().isBlank() ? 0 : Times.minutesRoundedUp(TimeText.span(takes.getText())),
                CampaignOptions.of(
                        id,
                        start.getText(),
                        reservation.getText(),
                        reserveFor.getText(),
                        tests.tests(target.getText()),
                        now));
    }
}
