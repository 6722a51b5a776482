package gresdeck.app.ui.past;

import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Tracks;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.access.Profile;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.past.NodeTimeline;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Period;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Region;

/** The past of a node, of one of its GPUs, or of a job's nodes: jobs, drains, load, Xids and changes on one time axis. */
public final class TimelineDialog {
    private static final List<Duration> RANGES =
            List.of(Duration.ofHours(1), Duration.ofDays(1), Duration.ofDays(7), Duration.ofDays(30));
    private static final int MOST_NODES = 4;
    private static final int MOST_BARS = 400;
    private static final int MOST_EVENTS = 40;
    private static final int LOAD_COLUMNS = 200;

    private final UiServices ui;
    private final Colors colors;
    private final Instant now;
    private final TextPane lanes = new TextPane(4);
    private final LatestTask reading;

    /** By node, the IDX to show; empty for all. */
    private final Map<String, List<Integer>> gpus = new LinkedHashMap<>();

    private TimelineDialog(UiServices ui, Colors colors, Instant now) {
        this.ui = ui;
        this.colors = colors;
        this.now = now;
        reading = new LatestTask(ui.background());
    }

    public static void register(ViewState state, UiServices ui, Colors colors) {
        ui.actions()
                .define(ActionId.TIMELINE, "Go to", "The timeline of the selection…")
                .key("T")
                .when(() -> !state.selectedNodes().isEmpty()
                        && ui.connection().profile().kind() != Profile.Kind.FILES)
                .does(() -> new TimelineDialog(ui, colors, state.now.get()).show(state));
    }

    private void show(ViewState state) {
        Optional<Job> job = state.selectedJob();
        List<Cluster.Holding> held = job.flatMap(one -> state.cluster().map(cluster -> cluster.holdings(one)))
                .orElse(List.of());
        state.selectedNodes().stream()
                .limit(MOST_NODES)
                .forEach(node -> gpus.put(
                        node.name(),
                        Stream.concat(
                                        Stream.ofNullable(state.selection.get().gpu()),
                                        held.stream()
                                                .filter(one -> one.node().name().equals(node.name()))
                                                .map(one -> one.gpu().index()))
                                .toList()));
        Duration age = job.map(one -> one.timing().start())
                .map(start -> Duration.between(start, now))
                .orElse(RANGES.get(1));
        ObjectProperty<Duration> range = new SimpleObjectProperty<>(RANGES.stream()
                .filter(one -> one.compareTo(age) >= 0)
                .findFirst()
                .orElse(RANGES.get(RANGES.size() - 1)));
        lanes.setId("timeline");
        Sheet sheet = new Sheet(
                "Timeline of " + job.map(Job::mention).orElse(GpusByText.places(gpus)),
                1040,
                new TextPane(
                        12,
                        Widgets.row(
                                12,
                                Widgets.segments(RANGES, Times::span, range),
                                Widgets.label(
                                        "Hatched: not recorded. A full bar of load is 100 %."
                                                + (state.selectedNodes().size() > MOST_NODES
                                                        ? " Only the first " + MOST_NODES + " nodes show."
                                                        : ""),
                                        "muted",
                                        "fine")),
                        lanes));
        sheet.setButtons("Close");
        ui.dialogs().show(sheet);
        range.subscribe(length -> {
            lanes.replace(Widgets.label("Reading the record…", "muted"));
            ui.connection()
                    .ifRead((session, cluster) -> reading.run(
                            () -> gpus.keySet().stream()
                                    .map(node ->
                                            session.past().timeline(cluster, node, new Period(now.minus(length), now)))
                                    .toList(),
                            found -> {
                                lanes.clear();
                                found.forEach(this::add);
                            },
                            lanes::showError));
        });
    }

    private void add(NodeTimeline timeline) {
        Period period = timeline.period();
        List<Integer> chosen = gpus.getOrDefault(timeline.node(), List.of());
        HBox axis = Widgets.row(
                0,
                Widgets.fixed(Times.clock(period.from(), now), "muted", "fine"),
                Widgets.spacer(),
                Widgets.fixed(Times.clock(period.from().plus(period.length().dividedBy(2)), now), "muted", "fine"),
                Widgets.spacer(),
                Widgets.fixed("now", "muted", "fine"));
        lane(timeline.node(), axis).getStyleClass().add("strong");
        Pane outages = track(timeline, timeline.outages());
        timeline.events().stream()
                .limit(MOST_BARS)
                .forEach(event -> outages.getChildren()
                        .add(tipped(
                                Tracks.place(
                                        Widgets.styled(new Region(), event.isFault() ? "fault-mark" : "change-mark"),
                                        outages,
                                        new Period(event.at(), event.at()),
                                        period),
                                event.text())));
        lane("Drains, events", outages);
        List<List<NodeTimeline.Bar>> rows = new ArrayList<>();
        timeline.fromAccounting().stream()
                .sorted(Comparator.comparing(bar -> bar.period().from()))
                .forEach(bar -> rows.stream()
                        .filter(row -> !row.get(row.size() - 1)
                                .period()
                                .until()
                                .isAfter(bar.period().from()))
                        .findFirst()
                        .ifPresentOrElse(row -> row.add(bar), () -> rows.add(new ArrayList<>(List.of(bar)))));
        rows.stream().limit(16).forEach(row -> lane("sacct, IDX unknown", track(timeline, row)));
        timeline.held().forEach((index, bars) -> {
            if (chosen.isEmpty() || chosen.contains(index)) {
                lane("IDX " + index, track(timeline, bars));
                Optional.ofNullable(timeline.load().get("IDX " + index))
                        .ifPresent(load -> lane("    load", load(load, period))
                                .getStyleClass()
                                .add("muted"));
            }
        });
        timeline.load().forEach((name, load) -> {
            if (!name.startsWith("IDX")) {
                lane(name, load(load, period));
            }
        });

        timeline.events().stream()
                .skip(Math.max(0, timeline.events().size() - MOST_EVENTS))
                .forEach(event -> lanes.addText(
                        Times.clock(event.at(), now) + "  " + Widgets.clip(event.text(), 300),
                        "fine",
                        event.isFault() ? "bad-text" : "label"));
        timeline.notes().forEach(note -> lanes.addText(Words.printable(note), "muted", "fine"));
    }

    private Label lane(String name, Region track) {
        Label label = Widgets.label(name, "fine");
        label.setMinWidth(125);
        label.setMaxWidth(125);
        track.setMinWidth(0);
        track.setPrefWidth(0);
        lanes.add(Widgets.row(8, label, Widgets.growing(track)));
        return label;
    }

    private Pane track(NodeTimeline timeline, List<NodeTimeline.Bar> bars) {
        Pane track = Widgets.styled(new Pane(), "track-lane");
        timeline.gaps().stream()
                .limit(MOST_BARS)
                .forEach(gap -> track.getChildren()
                        .add(Tracks.place(Widgets.styled(new Region(), "gap"), track, gap, timeline.period())));
        for (NodeTimeline.Bar bar : bars.subList(Math.max(0, bars.size() - MOST_BARS), bars.size())) {
            Label label = Widgets.label(Words.printable(bar.text()), "time-bar");
            label.setEllipsisString("");
            label.setStyle("-fx-background-color: #"
                    + (bar.key().isEmpty() ? Colors.NO_CATEGORY : colors.of(Coloring.USER, bar.key()))
                            .toString()
                            .substring(2, 8));
            track.getChildren()
                    .add(tipped(
                            Tracks.place(label, track, bar.period(), timeline.period()),
                            bar.text() + ", seen from "
                                    + Times.clock(bar.period().from(), now) + " to "
                                    + Times.clock(bar.period().until(), now)));
        }
        return track;
    }

    private static Region tipped(Region mark, String text) {
        Tooltip.install(mark, new Tooltip(Words.printable(text)));
        mark.setAccessibleText(text);
        return mark;
    }

    /** A column for each part of the period that has readings, so that a time without any stays empty. */
    private static Pane load(SortedMap<Instant, Integer> load, Period period) {
        Pane track = Widgets.styled(new Pane(), "track-lane");
        Duration step = period.length().dividedBy(LOAD_COLUMNS);
        for (int column = 0; column < LOAD_COLUMNS; column++) {
            Period part = new Period(
                    period.from().plus(step.multipliedBy(column)), period.from().plus(step.multipliedBy(column + 1)));
            load.subMap(part.from(), part.until()).values().stream()
                    .mapToInt(percent -> percent)
                    .average()
                    .ifPresent(percent -> {
                        Region bar = Tracks.place(Widgets.styled(new Region(), "span"), track, part, period);
                        bar.prefHeightProperty().bind(track.heightProperty().multiply(Math.max(0.05, percent / 100)));
                        bar.layoutYProperty().bind(track.heightProperty().subtract(bar.prefHeightProperty()));
                        track.getChildren().add(bar);
                    });
        }
        return track;
    }
}
