package gresdeck.app.ui.maintenance;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import gresdeck.app.console.ProcedureDriver;
import gresdeck.app.console.Session;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.Member;
import gresdeck.model.change.campaign.ScriptResult;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.collections.FXCollections;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TextArea;
import javafx.scene.layout.HBox;

/** Each campaign with its progress, its nodes' output, and what the admin can do with it. */
final class CampaignsPane extends TextPane {
    private static final int MOST_SHOWN = 10;

    private final ViewState state;
    private final UiServices ui;

    private record Shown(JournalView history, List<String> drivers) {}

    private Optional<Shown> shown = Optional.empty();

    CampaignsPane(ViewState state, UiServices ui) {
        super(14);
        this.state = state;
        this.ui = ui;
        setId("campaigns");
        getStyleClass().add("detail");
    }

    void fill() {
        JournalView history = ui.connection().history();
        Optional<Shown> now = Optional.of(new Shown(
                history,
                ui.connection().session().stream()
                        .flatMap(session -> history.openProcedures().stream()
                                .map(last -> session.driver().driverOf(history, last)))
                        .toList()));
        if (shown.equals(now)) {
            return;
        }
        shown = now;
        clear();
        addAll(Campaign.latestParts(history).stream().limit(MOST_SHOWN).map(entry -> card(history, entry)));
        if (getChildren().isEmpty()) {
            add(Widgets.placeholder(
                    "No campaigns yet",
                    "A campaign takes nodes through your script or a reboot, a few at a time, and"
                            + " ends no job. Select nodes on the map or under Versions, and choose Maintain."));
        }
    }

    private TextPane card(JournalView history, JournalEntry entry) {
        Campaign campaign = Campaign.in(entry).orElseThrow();
        boolean isOpen = history.isOpen(entry) && ui.connection().canChange();
        boolean goesOn = entry.goesOn();
        Optional<ProcedureDriver> driver = ui.connection().session().map(Session::driver);
        Label badge = entry.status() == JournalEntry.Status.DONE
                ? Widgets.fixed(campaign.stopping() ? "stopped" : "done", "badge", "good")
                : goesOn
                        ? Widgets.fixed(campaign.stopping() ? "stopping" : "running", "badge", "note")
                        : Widgets.fixed("paused", "badge", "bad");
        HBox head =
                Widgets.row(10, Widgets.label(Words.printable(campaign.reason()), "title"), badge, Widgets.spacer());
        if (isOpen && !campaign.failed().isEmpty()) {
            head.getChildren()
                    .addAll(
                            Widgets.button(
                                    "campaign-retry",
                                    "Retry…",
                                    () -> ReviewDialog.open(ui, entry.title(), "Retry", new RetryForm(ui, entry))),
                            Widgets.button(
                                    "campaign-skip",
                                    "Skip…",
                                    () -> ReviewDialog.open(
                                            ui,
                                            entry.title(),
                                            "Skip",
                                            () -> Replay.finish(entry)
                                                    .with(Remedy.SKIP_NODE)
                                                    .orElseThrow())));
        } else if (isOpen && !goesOn) {
            head.getChildren().add(Widgets.button("Carry on…", () -> ReviewDialog.finish(ui, entry)));
        } else if (isOpen
                && !history.isOwnChange(entry)
                && driver.filter(one -> one.hasServer(entry)).isEmpty()) {
            head.getChildren()
                    .add(Widgets.button(
                            "campaign-take-over",
                            "Take over…",
                            () -> ReviewDialog.open(ui, entry.title(), "Take over", () -> Replay.finish(entry))));
        }
        if (isOpen) {
            head.getChildren().add(Widgets.button("campaign-stop", "Stop…", () -> ReviewDialog.undo(ui, entry)));
        }
        ProgressBar bar = new ProgressBar(campaign.share());
        bar.setMaxWidth(Double.MAX_VALUE);
        bar.setAccessibleText(campaign.summary());
        List<JournalEntry> parts = history.partsUpTo(entry);
        TextPane card = Widgets.styled(new TextPane(8, head, bar), "panel");
        card.addText(
                campaign.summary() + " · at most " + campaign.atMost() + " at a time · started "
                        + Times.clock(parts.get(0).started(), state.now.get()) + " by "
                        + Words.printable(parts.get(0).admin()),
                "muted");
        card.addText(details(history, entry, driver), "muted");
        entry.cause()
                .filter(cause -> !goesOn && campaign.failed().isEmpty())
                .ifPresent(cause -> card.addCallout(Words.printable(cause), "bad"));
        campaign.failed()
                .forEach(member -> card.addCallout(member.node() + ": " + Words.printable(member.cause()), "bad"));
        campaign.places().entrySet().stream()
                .collect(groupingBy(Map.Entry::getValue, LinkedHashMap::new, mapping(Map.Entry::getKey, toList())))
                .forEach((place, nodes) -> {
                    Label name = Widgets.fixed(Widgets.capitalized(place.word()), "muted");
                    name.setMinWidth(80);
                    card.add(Widgets.row(10, name, Widgets.link(Widgets.clip(Hostlist.fold(nodes), 120), () -> {
                        state.select(nodes);
                        ui.actions().run("show-on-map");
                    })));
                });
        campaign.leftOutSentences().stream()
                .limit(MOST_SHOWN)
                .forEach(sentence -> card.addText(Widgets.clip(sentence, 300), "muted", "fine"));
        Map<String, ScriptResult> results = ScriptResult.in(parts);
        if (!results.isEmpty()) {
            card.add(Widgets.small(
                    "campaign-output",
                    "Show each node's output…",
                    () -> showOutput(
                            results,
                            campaign.failed().stream()
                                    .map(Member::node)
                                    .filter(results::containsKey)
                                    .findFirst())));
        }
        return card;
    }

    private String details(JournalView history, JournalEntry entry, Optional<ProcedureDriver> driver) {
        CampaignOptions options = Campaign.in(entry).orElseThrow().options();
        JournalEntry reviewed = history.lastReviewed(entry);
        List<String> details = new ArrayList<>();
        details.add(
                entry.goesOn()
                        ? "Driven by "
                                + driver.map(one -> one.driverOf(history, entry))
                                        .orElse("nobody")
                        : "Last step at " + Times.clock(entry.started(), state.now.get()) + " by "
                                + Words.printable(entry.admin()));
        if (history.isOwn(reviewed) != history.isOwn(history.firstPart(entry))
                || !reviewed.admin().equals(history.firstPart(entry).admin())) {
            details.add(
                    (reviewed.undoes() == null ? "taken over by " : "stopped by ") + Words.printable(reviewed.admin()));
        }
        if (options.start() != null && options.start().isAfter(state.now.get()) && entry.goesOn()) {
            details.add("begins at " + Times.clock(options.start(), state.now.get()));
        }
        options.tests().targetVersion().ifPresent(target -> details.add("target " + target.describe()));
        Words.nonEmpty(options.reservation()).forEach(name -> details.add("reservation " + Words.printable(name)));
        return String.join(" · ", details);
    }

    private void showOutput(Map<String, ScriptResult> results, Optional<String> failed) {
        ComboBox<String> node = new ComboBox<>(FXCollections.observableArrayList(results.keySet()));
        node.setAccessibleText("Node");
        Label outcome = Widgets.paragraph("", "muted");
        TextArea output = Widgets.textArea("script-output", "Output", 14);
        output.setEditable(false);
        node.valueProperty().subscribe((before, name) -> {
            ScriptResult result = requireNonNull(results.get(name));
            outcome.setText(Widgets.capitalized(result.outcome()) + ". The whole output is on the node, in "
                    + result.folder() + "/output.");
            output.setText(Words.printableLines(result.output()));
        });
        node.setValue(failed.orElse(node.getItems().get(0)));
        Sheet sheet = new Sheet("The script's output", 800, new TextPane(10, node, outcome, output));
        sheet.setButtons("Close");
        ui.dialogs().show(sheet);
    }
}
