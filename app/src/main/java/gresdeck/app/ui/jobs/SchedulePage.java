package gresdeck.app.ui.jobs;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.Listeners;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.fact.Answer;
import gresdeck.model.place.Schedule;
import gresdeck.model.query.Filter;
import gresdeck.model.query.Grouping;
import gresdeck.model.queue.Topology;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.canvas.Canvas;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Pane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Nodes against time: running jobs, planned jobs, reservations and campaigns. Only the rows in view are drawn. */
public final class SchedulePage extends Page {
    private static final List<Duration> SPANS =
            List.of(Duration.ofHours(2), Duration.ofHours(12), Duration.ofDays(2), Duration.ofDays(7));
    private static final String KEY = "Solid: running · Pale: planned · Height: share of the node's GPUs";
    private static final double SCROLL_BAR = 16;

    private final Colors colors;
    private final ObservableValue<Optional<JobsViewModel.Outlook>> schedule;
    private final DerivedReading<Answer<Topology>> topology;
    private final SerialTask layingOut;
    private final ListView<ScheduleLanes.Lane> rows = Widgets.styled(new ListView<>(), "schedule-rows");
    private final Canvas axis = new Canvas(0, LanePainter.AXIS_HEIGHT);
    private final ObjectProperty<Duration> span = new SimpleObjectProperty<>(Duration.ofDays(2));
    private final Label summary = Widgets.fixed("", "strong");
    private final Label hint = Widgets.label(KEY);
    private final Label notes = Widgets.paragraph("", "muted", "fine");
    private Instant now = Instant.EPOCH;

    public SchedulePage(ViewState state, UiServices ui, Colors colors, JobsViewModel jobs) {
        super(PageId.SCHEDULE, state, ui);
        this.colors = colors;
        schedule = jobs.outlook.value;
        topology = new DerivedReading<>(
                ui.connection(), (session, cluster) -> session.reader().topology());
        layingOut = new SerialTask(ui.background(), this::layOut);
        rows.setId("schedule");
        rows.setAccessibleText("Schedule");
        rows.setFixedCellSize(LanePainter.LANE_HEIGHT);
        rows.setCellFactory(unused -> new LaneCell());
        rows.setPlaceholder(
                Widgets.placeholder("No nodes", "The schedule is being worked out, or no node matches the filter."));
        summary.setId("schedule-summary");
        Pane axisHolder = new Pane(axis);
        axisHolder.setMinSize(0, LanePainter.AXIS_HEIGHT);
        axisHolder.setPrefWidth(0);
        setTools(Widgets.segments(SPANS, Times::span, span));
        setContent(
                rows::requestFocus,
                new VBox(
                        axisHolder,
                        Widgets.tall(rows),
                        Widgets.styled(
                                new VBox(2, Widgets.row(16, Widgets.growing(hint), Widgets.spacer(), summary), notes),
                                "limit-details")));
        Listeners.onChange(() -> topology.setWanted(isShowing()), state.page);
        Listeners.onChange(this::layOut, state.page, schedule, state.filter, state.grouping, topology.value);
        Listeners.onChange(this::repaint, span, rows.widthProperty(), state.selection, colors.theme());
    }

    private void layOut() {
        if (!isShowing() || layingOut.deferIfBusy()) {
            return;
        }
        Optional<JobsViewModel.Outlook> made = schedule.getValue();
        Optional<Cluster> cluster = state.cluster();
        if (made.isEmpty() || cluster.isEmpty()) {
            rows.getItems().clear();
            summary.setText("Working it out…");
            return;
        }
        Filter filter = state.filter.get();
        Grouping grouping = state.grouping.get();
        Answer<Topology> switches = topology.value.get().orElse(Answer.unknown(""));
        layingOut.run(
                () -> ScheduleLanes.of(
                        cluster.get(), made.get().schedule(), made.get().campaigns(), filter, grouping, switches),
                lanes -> show(made.get().schedule(), lanes),
                summary::setText);
    }

    private void show(Schedule made, ScheduleLanes lanes) {
        now = lanes.now();
        rows.getItems().setAll(lanes.lanes());
        Map<Schedule.Outcome, Long> counts =
                made.rows().stream().collect(groupingBy(Schedule.Row::outcome, TreeMap::new, counting()));
        summary.setText(
                counts.isEmpty()
                        ? "No job is waiting."
                        : counts.entrySet().stream()
                                .map(count -> count.getValue()
                                        + switch (count.getKey()) {
                                            case STARTS -> " planned";
                                            case NEVER -> " never starting";
                                            case UNKNOWN -> " with an unknown start";
                                            case NOT_ESTIMATED -> " not estimated";
                                        })
                                .collect(joining(" · ")));
        notes.setText(Words.printable((Schedule.ASSUMPTION + " " + String.join(" ", made.notes())).strip()));
        repaint();
    }

    private LanePainter painter() {
        return new LanePainter(colors, now, span.get(), Math.max(200, rows.getWidth() - SCROLL_BAR));
    }

    private void repaint() {
        if (isShowing()) {
            axis.setWidth(painter().width());
            painter().axis(axis.getGraphicsContext2D());
            rows.refresh();
        }
    }

    private final class LaneCell extends ListCell<ScheduleLanes.Lane> {
        private final Canvas canvas = new Canvas(0, LanePainter.LANE_HEIGHT);

        LaneCell() {
            setPrefWidth(0);
            canvas.setOnMouseMoved(event ->
                    hint.setText(barAt(event).map(ScheduleLanes.Bar::text).orElse(KEY)));
            canvas.setOnMouseExited(event -> hint.setText(KEY));
            canvas.setOnMousePressed(event -> state.selection.set(barAt(event)
                    .flatMap(ScheduleLanes.Bar::job)
                    .flatMap(this::inQueue)
                    .map(Selection::ofJob)
                    .orElseGet(() ->
                            Selection.of(Node.names(getItem().node().stream().toList())))));
        }

        /** Later tasks of an array have no record of their own. */
        private Optional<Job> inQueue(Job run) {
            return state.cluster()
                    .flatMap(cluster -> cluster.jobs().stream()
                            .filter(job -> job.label().equals(run.label()))
                            .findFirst());
        }

        private Optional<ScheduleLanes.Bar> barAt(MouseEvent event) {
            return Optional.ofNullable(getItem()).flatMap(lane -> painter().barAt(lane, event.getX(), event.getY()));
        }

        @Override
        protected void updateItem(ScheduleLanes.@Nullable Lane lane, boolean empty) {
            super.updateItem(lane, empty);
            setGraphic(lane == null ? null : canvas);
            if (lane != null) {
                setAccessibleText(lane.title() + ". "
                        + lane.bars().stream()
                                .limit(8)
                                .map(ScheduleLanes.Bar::text)
                                .collect(joining(" ")));
                canvas.setWidth(painter().width());
                painter().lane(canvas.getGraphicsContext2D(), lane, state.selection.get());
            }
        }
    }
}
