package gresdeck.app.ui.maintenance;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.Objects.requireNonNull;

import gresdeck.app.console.ProcedureDriver;
import gresdeck.app.console.Session;
import gresdeck.app.ui.review.ReviewDialog;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Tracks;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.change.campaign.CampaignOptions;
import gresdeck.model.change.campaign.CampaignPlace;
import gresdeck.model.change.campaign.CampaignTimeline;
import gresdeck.model.change.campaign.Member;
import gresdeck.model.change.campaign.ScriptResult;
import gresdeck.model.cluster.Node;
import gresdeck.model.place.Schedule;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Remedy;
import gresdeck.model.plan.Replay;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextArea;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;

/** One campaign with a row for each node on a timeline, and what the admin can do with it. */
public final class CampaignsPage extends Page {
    private static final int TICK_DISTANCE = 100;

    private final DerivedReading<List<CampaignTimeline>> timelines;
    private final ComboBox<String> chooser = new ComboBox<>();
    private final StackPane head = Widgets.styled(new StackPane(), "pane-body");
    private final ObservableList<CampaignTimeline.Row> rows = FXCollections.observableArrayList();
    private final TableView<CampaignTimeline.Row> table = Tables.of("campaign-nodes", "Nodes of the campaign", rows);
    private final TableColumn<CampaignTimeline.Row, ?> track = Tables.drawn(
            ColumnId.SPAN, 380, Comparator.comparing(row -> row.from().orElse(Instant.MAX)), this::bars);
    private final Pane axis = new Pane();
    private final VBox content = new VBox(head, Widgets.tall(table));
    private final StackPane empty = new StackPane();
    private List<Object> shownHead = List.of();
    private Period span = new Period(Instant.EPOCH, Instant.EPOCH);

    public CampaignsPage(ViewState state, UiServices ui) {
        super(PageId.CAMPAIGNS, state, ui);
        timelines = new DerivedReading<>(
                ui.connection(),
                (session, cluster) -> session.campaigns(
                        cluster,
                        Campaign.places(session.changes().history()).isEmpty()
                                ? List.of()
                                : Schedule.of(session.config().queuePool(cluster))
                                        .runs()));
        content.setId("campaigns");
        table.setPlaceholder(Widgets.placeholder("No node of this campaign matches the filter", ""));
        track.setText("");
        track.setGraphic(axis);
        axis.prefWidthProperty().bind(track.widthProperty().subtract(16));
        axis.setPrefHeight(16);
        chooser.setAccessibleText("Campaign");
        chooser.setPrefWidth(260);
        table.getColumns()
                .addAll(List.of(
                        Tables.text(ColumnId.NODE, 100, CampaignTimeline.Row::node),
                        Tables.drawn(
                                ColumnId.STATE,
                                95,
                                Comparator.comparing(CampaignTimeline.Row::place),
                                CampaignsPage::badge),
                        Tables.text(ColumnId.WAITS_FOR, 260, CampaignTimeline.Row::waitsFor),
                        Tables.figure(
                                ColumnId.UNTIL,
                                150,
                                row -> row.until().orElse(Instant.MAX).getEpochSecond(),
                                row -> row.until()
                                        .map(time -> (row.place().isSettled() ? "" : "≈ ")
                                                + Times.clock(time, state.now.get()))
                                        .orElse("")),
                        track));
        Tables.onOpen(table, row -> {
            state.select(List.of(row.node()));
            ui.actions().run(ActionId.SHOW_ON_MAP);
        });
        setTools(chooser, Widgets.small("Colour the map by progress", () -> {
            state.coloring.set(Coloring.CAMPAIGN);
            ui.actions().run(ActionId.SHOW_ON_MAP);
        }));
        setContent(table::requestFocus, content, empty);
        follow(() -> timelines.setWanted(isShowing()), state.page);
        onChange(timelines::update, ui.connection().historyProperty());
        follow(
                betweenClicks(head, this::fill),
                timelines.value,
                state.filter,
                track.widthProperty(),
                chooser.getSelectionModel().selectedIndexProperty());
    }

    private static Label badge(CampaignTimeline.Row row) {
        return Widgets.fixed(
                row.place().word(),
                "badge",
                switch (row.place()) {
                    case DONE -> "good";
                    case FAILED -> "bad";
                    case QUEUED, SKIPPED -> "plain";
                    default -> "note";
                });
    }

    private List<Instant> ticks() {
        return span.ticks(track.getWidth() / TICK_DISTANCE);
    }

    /** The column's heading is the time axis. A time is left out where it would not fit. */
    private void showAxis() {
        axis.getChildren()
                .setAll(ticks().stream()
                        .filter(time -> (1 - Tracks.share(time, span)) * track.getWidth() > TICK_DISTANCE)
                        .map(time -> {
                            Label label = Widgets.fixed(Times.clock(time, state.now.get()), "fine");
                            label.prefHeightProperty().bind(axis.heightProperty());
                            label.layoutXProperty().bind(axis.widthProperty().multiply(Tracks.share(time, span)));
                            return label;
                        })
                        .toList());
    }

    /** What has happened is solid, and what is estimated is pale. */
    private Pane bars(CampaignTimeline.Row row) {
        Pane lane = Widgets.styled(new Pane(), "track-lane");
        lane.getChildren().addAll(Tracks.ticks(ticks(), lane, span));
        row.past()
                .ifPresent(part -> lane.getChildren()
                        .add(Tracks.place(
                                Widgets.styled(
                                        new Region(), row.place() == CampaignPlace.FAILED ? "fault-mark" : "span"),
                                lane,
                                part,
                                span)));
        row.coming()
                .ifPresent(part -> lane.getChildren()
                        .add(Tracks.place(Widgets.styled(new Region(), "span", "estimated"), lane, part, span)));
        lane.setPrefWidth(4000);
        lane.setMinWidth(0);
        row.from()
                .ifPresent(from -> Tooltip.install(
                        lane,
                        new Tooltip("Drained from " + Times.clock(from, state.now.get())
                                + row.until()
                                        .map(until -> " until " + Times.clock(until, state.now.get()))
                                        .orElse("")
                                + (row.coming().isPresent() ? ", as estimated from the schedule." : "."))));
        return lane;
    }

    private void fill() {
        List<CampaignTimeline> all = timelines.value.get().orElse(List.of());
        List<String> names = all.stream()
                .map(one -> Widgets.clip(one.campaign().reason(), 24) + ", "
                        + Times.clock(one.span().from(), state.now.get()))
                .toList();
        if (names.size() != chooser.getItems().size()) {
            chooser.getItems().setAll(names);
            chooser.getSelectionModel().selectFirst();
        }
        Widgets.show(tools(), !all.isEmpty());
        Widgets.show(chooser, all.size() > 1);
        content.setVisible(!all.isEmpty());
        empty.setVisible(all.isEmpty());
        if (all.isEmpty()) {
            empty.getChildren()
                    .setAll(
                            timelines.value.get().isEmpty()
                                    ? Widgets.placeholder("Reading the journal…", "")
                                    : Widgets.placeholder(
                                            "No campaigns yet",
                                            "A campaign takes nodes through your script or a reboot, a few at a time, and ends no job. Select nodes on the map or under Versions, and choose Maintain.",
                                            Widgets.button(
                                                    "Find nodes that are behind",
                                                    () -> state.page.set(PageId.VERSIONS))));
        } else {
            show(all.get(Math.max(
                    0, Math.min(all.size() - 1, chooser.getSelectionModel().getSelectedIndex()))));
        }
    }

    private void show(CampaignTimeline timeline) {
        JournalView history = ui.connection().history();
        List<Object> now = List.of(
                timeline.entry(),
                history,
                timeline.end().map(end -> end.getEpochSecond() / 60),
                details(history, timeline.entry(), ui.connection().session().map(Session::driver)));
        if (!now.equals(shownHead)) {
            shownHead = now;
            head.getChildren().setAll(card(history, timeline));
        }
        span = timeline.span();
        showAxis();
        Set<String> matching = Set.copyOf(Node.names(state.filteredNodes()));
        Tables.refill(
                table,
                rows,
                timeline.rows().stream()
                        .filter(row -> state.filter.get() == Filter.NONE || matching.contains(row.node()))
                        .toList(),
                CampaignTimeline.Row::node);
    }

    private TextPane card(JournalView history, CampaignTimeline timeline) {
        JournalEntry entry = timeline.entry();
        Campaign campaign = timeline.campaign();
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
                    .add(Widgets.button(
                            "campaign-retry",
                            "Retry…",
                            () -> ReviewDialog.open(ui, entry.title(), "Retry", new RetryForm(ui, entry))));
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
        if (isOpen
                && state.cluster()
                        .filter(cluster -> !campaign.skippable(cluster).isEmpty())
                        .isPresent()) {
            head.getChildren()
                    .add(Widgets.button(
                            "campaign-skip",
                            "Skip…",
                            () -> ReviewDialog.open(
                                    ui,
                                    entry.title(),
                                    "Skip",
                                    () -> Replay.finish(entry)
                                            .with(Remedy.SKIP_NODE)
                                            .orElseThrow())));
        }
        if (isOpen) {
            head.getChildren().add(Widgets.button("campaign-stop", "Stop…", () -> ReviewDialog.undo(ui, entry)));
        }
        ProgressBar bar = new ProgressBar(campaign.share());
        bar.setMaxWidth(Double.MAX_VALUE);
        bar.setAccessibleText(campaign.summary());
        List<JournalEntry> parts = history.partsUpTo(entry);
        TextPane card = new TextPane(8, head, bar);
        card.addText(
                campaign.summary()
                        + timeline.end()
                                .map(end -> " · ends at about " + Times.clock(end, state.now.get()))
                                .orElse("") + " · at most " + campaign.atMost() + " at a time · started "
                        + Times.clock(parts.get(0).started(), state.now.get()) + " by "
                        + Words.printable(parts.get(0).admin()),
                "muted");
        card.addText(details(history, entry, driver), "muted");
        entry.cause()
                .filter(cause -> !goesOn && campaign.failed().isEmpty())
                .ifPresent(cause -> card.addCallout(Words.printable(cause), "bad"));
        campaign.failed().stream()
                .limit(2)
                .forEach(member -> card.addCallout(member.node() + ": " + Widgets.clip(member.cause(), 400), "bad"));
        Map<String, ScriptResult> results = ScriptResult.in(parts);
        if (!results.isEmpty()) {
            head.getChildren()
                    .add(Widgets.button(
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
