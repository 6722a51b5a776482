package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Columns;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.place.Schedule;
import gresdeck.model.place.WaitCause;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.Tooltip;
import org.jspecify.annotations.Nullable;

/** The jobs that run, or the queue in priority order. Selecting a job selects its nodes everywhere. */
final class JobTable extends TableView<Job> {
    private final ObservableList<Job> rows = FXCollections.observableArrayList();
    private final ViewState state;
    private final UiServices ui;
    private boolean filling;
    private final JobsViewModel model;

    JobTable(ViewState state, UiServices ui, JobsViewModel model, boolean isQueue) {
        this.state = state;
        this.ui = ui;
        this.model = model;
        Tables.setUp(this, isQueue ? "queue" : "jobs", isQueue ? "Queue" : "Jobs", rows)
                .getStyleClass()
                .add("job-table");
        getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        addColumns(isQueue);
        Tables.onOpen(this, job -> ui.actions().run(job.isPending() ? ActionId.WHY : ActionId.SHOW_ON_MAP));
        ContextMenu menu = new ContextMenu();
        setOnContextMenuRequested(event -> {
            menu.getItems().setAll(ui.actions().enabledItems(Actions.FOR_JOBS));
            menu.show(getScene().getWindow(), event.getScreenX(), event.getScreenY());
        });
        getSelectionModel().selectedItemProperty().addListener((property, before, job) -> {
            if (!filling && job != null) {
                filling = true;
                state.selection.set(Selection.ofJob(job));
                filling = false;
            }
        });
        onChange(
                () -> {
                    if (!filling) {
                        select(Set.of());
                    }
                },
                state.selection);
    }

    private void addColumns(boolean isQueue) {
        TableColumn<Job, ?> name = Tables.text(ColumnId.NAME, 120, Job::name);
        TableColumn<Job, ?> account =
                Tables.text(ColumnId.ACCOUNT, 85, job -> job.owner().account());
        TableColumn<Job, ?> partition = Tables.text(ColumnId.PARTITION, 85, Job::partition);
        TableColumn<Job, ?> qos = Tables.text(ColumnId.QOS, 80, job -> job.field("QOS"));
        TableColumn<Job, ?> nodes = Tables.figure(
                ColumnId.NODES,
                60,
                job -> GresText.count(job.field("NumNodes").replaceFirst("-.*", ""))
                        .orElse(0),
                job -> job.field("NumNodes").replaceFirst("^(\\d+)-\\1$", "$1"));
        getColumns()
                .addAll(List.of(
                        Tables.text(ColumnId.JOB, 100, Job::label),
                        name,
                        Tables.text(ColumnId.USER, 76, Job::user),
                        account,
                        partition,
                        qos,
                        nodes,
                        Tables.figure(ColumnId.GPUS, 76, this::gpuCount, this::gpus)));
        if (isQueue) {
            TableColumn<Job, ?> priority = Tables.count(ColumnId.PRIORITY, 76, Job::priority);
            getColumns()
                    .addAll(List.of(
                            priority,
                            age(ColumnId.WAITING, job -> job.timing().submitted()),
                            Tables.drawn(
                                    ColumnId.EXPECTED_START,
                                    150,
                                    Comparator.comparing(job -> model.startOf(job)
                                            .flatMap(Schedule.Row::start)
                                            .orElse(Instant.MAX)),
                                    this::start),
                            Tables.drawn(
                                    ColumnId.CAUSE,
                                    440,
                                    Comparator.comparing(this::cause),
                                    job -> explained(cause(job), cause(job), "label"))));
            // Beside the inspector, the cause gives way before these do.
            Map<Object, Integer> least = Map.of(
                    ColumnId.JOB,
                    84,
                    ColumnId.NAME,
                    116,
                    ColumnId.GPUS,
                    76,
                    ColumnId.WAITING,
                    72,
                    ColumnId.EXPECTED_START,
                    132);
            getColumns().forEach(column -> column.setMinWidth(least.getOrDefault(column.getUserData(), 40)));
            Columns.manage(Columns.TableId.QUEUE, this, ui, List.of(account, partition, qos, nodes, priority));
            return;
        }
        TableColumn<Job, Tables.Figure> load = Tables.figure(ColumnId.LOAD, 60, job -> 0, job -> "");
        // The cells follow the readings themselves, so that a reading does not fill the table again.
        load.setCellValueFactory(cell -> model.readings.revision.map(edition -> model.load(cell.getValue()).stream()
                .mapToObj(percent -> new Tables.Figure(percent, Math.round(percent) + " %"))
                .findFirst()
                .orElse(new Tables.Figure(-1, "–"))));
        TableColumn<Job, ?> jobState = Tables.text(ColumnId.STATE, 80, job -> Words.lower(job.state()));
        getColumns()
                .addAll(List.of(
                        load,
                        Tables.drawn(
                                ColumnId.IDLE,
                                78,
                                Comparator.comparingInt(model::idleGpus),
                                job -> Widgets.label(
                                        model.idleGpus(job) == 0 ? "" : model.idleGpus(job) + " idle", "warning-text")),
                        jobState,
                        age(ColumnId.ELAPSED, job -> job.timing().start()),
                        Tables.figure(
                                ColumnId.ENDS_BY,
                                126,
                                job -> job.latestEnd().orElse(Instant.MAX).getEpochSecond(),
                                job -> job.latestEnd()
                                        .map(end -> Times.clock(end, state.now.get()))
                                        .orElse("no limit")),
                        Tables.text(ColumnId.PLACES, 180, this::places)));
        Columns.manage(Columns.TableId.JOBS, this, ui, List.of(account, partition, qos, nodes, jobState));
    }

    private static Label explained(String text, String tooltip, String... styleClasses) {
        Label label = Widgets.label(text, styleClasses);
        label.setTooltip(new Tooltip(tooltip));
        return label;
    }

    private Label start(Job job) {
        return model.startOf(job)
                .map(row -> explained(
                        row.when(readAt()),
                        row.reason().isEmpty() ? Schedule.ASSUMPTION : row.reason(),
                        row.outcome() == Schedule.Outcome.NEVER ? new String[] {"bad-text", "strong"} : new String[0]))
                .orElse(Widgets.label("…"));
    }

    private String cause(Job job) {
        return model.causeOf(job).map(WaitCause::text).orElse(Words.printable(job.reason()));
    }

    private Instant readAt() {
        return state.cluster().map(Cluster::readAt).orElse(state.now.get());
    }

    private TableColumn<Job, ?> age(ColumnId id, Function<Job, @Nullable Instant> since) {
        Function<Job, Optional<Duration>> age =
                job -> Optional.ofNullable(since.apply(job)).map(time -> Duration.between(time, readAt()));
        return Tables.figure(
                id,
                86,
                job -> age.apply(job).map(Duration::toSeconds).orElse(0L),
                job -> age.apply(job).map(Times::span).orElse(""));
    }

    private double gpuCount(Job job) {
        return job.isPending()
                ? GresText.gpusInTres(job.tres())
                : state.cluster().stream()
                        .flatMap(cluster -> cluster.holdings(job).stream())
                        .filter(held -> held.shares() == 0)
                        .count();
    }

    /** Such as "16 h100". */
    private String gpus(Job job) {
        long count = (long) gpuCount(job);
        return count == 0
                ? job.gpuRequest().replace(" per node", "")
                : (count + " "
                                + job.requestedGres().stream()
                                        .map(GresItem::type)
                                        .filter(Objects::nonNull)
                                        .distinct()
                                        .collect(joining(", ")))
                        .strip();
    }

    private String places(Job job) {
        String map = state.cluster()
                .map(cluster -> AllocationExport.indexMap(cluster.holdings(job)))
                .orElse("");
        return map.isEmpty() && job.isOnNodes()
                ? job.nodeList() + (job.gpuRequest().isEmpty() ? ": no GPUs" : ": IDX not known")
                : map;
    }

    List<Job> chosen() {
        return getSelectionModel().getSelectedItems().stream()
                .filter(Objects::nonNull)
                .toList();
    }

    /** Keeps the same jobs selected. */
    void fill(List<Job> jobs) {
        Set<Long> ids = chosen().stream().map(Job::id).collect(toSet());
        filling = true;
        // Cells of equal jobs would keep their earlier start and cause.
        rows.clear();
        rows.setAll(jobs);
        select(ids);
    }

    private void select(Set<Long> ids) {
        Long current = state.selection.get().job();
        filling = true;
        getSelectionModel().clearSelection();
        int[] indices = IntStream.range(0, current == null ? 0 : getItems().size())
                .filter(i -> ids.contains(getItems().get(i).id())
                        || Objects.equals(current, getItems().get(i).id()))
                .toArray();
        if (indices.length > 0) {
            getSelectionModel().selectIndices(indices[0], indices);
        }
        filling = false;
    }
}
