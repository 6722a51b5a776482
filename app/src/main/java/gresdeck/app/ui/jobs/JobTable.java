package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Columns;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.WaitReasons;
import gresdeck.model.place.Schedule;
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
import javafx.beans.property.SimpleObjectProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.SortedList;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import org.jspecify.annotations.Nullable;

/** The jobs that run, or the queue in priority order. Selecting a job selects its nodes everywhere. */
final class JobTable extends TableView<Job> {
    private final ObservableList<Job> rows = FXCollections.observableArrayList();
    private final ViewState state;
    private final UiServices ui;
    private boolean filling;
    private Map<Long, Schedule.Row> starts = Map.of();

    JobTable(ViewState state, UiServices ui, boolean isQueue) {
        this.state = state;
        this.ui = ui;
        getStyleClass().addAll(Styles.DENSE, Tweaks.EDGE_TO_EDGE, "job-table");
        setId(isQueue ? "queue" : "jobs");
        setAccessibleText(isQueue ? "Queue" : "Jobs");
        setFixedCellSize(30);
        getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        addColumns(isQueue);
        SortedList<Job> sorted = new SortedList<>(rows);
        sorted.comparatorProperty().bind(comparatorProperty());
        setItems(sorted);
        setRowFactory(unused -> {
            TableRow<Job> row = new TableRow<>();
            row.setOnMouseClicked(event -> {
                if (event.getClickCount() == 2 && !row.isEmpty()) {
                    open();
                }
            });
            return row;
        });
        setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ENTER) {
                open();
            }
        });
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
        TableColumn<Job, String> account =
                Widgets.column("Account", 90, job -> job.owner().account());
        TableColumn<Job, String> partition = Widgets.column("Partition", 85, Job::partition);
        TableColumn<Job, String> name = Widgets.column("Name", 115, Job::name);
        TableColumn<Job, String> nodes =
                Widgets.column("Nodes", 58, job -> job.field("NumNodes").replaceFirst("^(\\d+)-\\1$", "$1"));
        getColumns()
                .addAll(List.of(
                        Widgets.column("Job", 85, Job::label),
                        name,
                        Widgets.column("User", 70, Job::user),
                        account,
                        partition,
                        Widgets.column("QOS", 80, job -> job.field("QOS")),
                        nodes,
                        Widgets.column("GPUs", 90, this::gpus)));
        TableColumn<Job, String> priority = Widgets.column("Priority", 70, job -> job.field("Priority"));
        if (isQueue) {
            getColumns()
                    .addAll(List.of(
                            priority,
                            age("Waiting", job -> job.timing().submitted()),
                            startColumn(),
                            Widgets.column("Why it waits", 330, this::cause)));
        } else {
            getColumns()
                    .addAll(List.of(
                            Widgets.column("State", 76, job -> Words.lower(job.state())),
                            age("Elapsed", job -> job.isOnNodes() ? job.timing().start() : null),
                            time(
                                    "Ends by",
                                    job -> job.isOnNodes()
                                            ? job.latestEnd()
                                            : Optional.ofNullable(job.timing().end()),
                                    "no limit"),
                            Widgets.column("Node: IDX", 180, this::places)));
        }
        Columns.manage(this, ui, isQueue ? List.of(account, partition, priority) : List.of(account, partition));
    }

    void setStarts(List<Schedule.Row> estimated) {
        starts = estimated.stream().collect(toMap(row -> row.job().id(), row -> row, (first, again) -> first));
        refresh();
    }

    private Optional<Schedule.Row> startOf(Job job) {
        return Optional.ofNullable(starts.get(job.id()));
    }

    private TableColumn<Job, Job> startColumn() {
        TableColumn<Job, Job> column = new TableColumn<>("Expected start");
        column.setPrefWidth(135);
        column.setCellValueFactory(cell -> new SimpleObjectProperty<>(cell.getValue()));
        column.setComparator(Comparator.comparing(
                job -> startOf(job).flatMap(Schedule.Row::start).orElse(Instant.MAX)));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(@Nullable Job job, boolean empty) {
                super.updateItem(job, empty);
                Optional<Schedule.Row> row = Optional.ofNullable(job).flatMap(JobTable.this::startOf);
                setText(row.map(known ->
                                known.when(state.cluster().map(Cluster::readAt).orElse(state.now.get())))
                        .orElse(job == null ? "" : "…"));
                setStyle(
                        row.filter(known -> known.outcome() == Schedule.Outcome.NEVER)
                                        .isPresent()
                                ? "-fx-text-fill: -color-danger-fg; -fx-font-weight: bold"
                                : "");
                setTooltip(
                        row.map(known -> new Tooltip(known.reason().isEmpty() ? Schedule.ASSUMPTION : known.reason()))
                                .orElse(null));
            }
        });
        return column;
    }

    private String cause(Job job) {
        return startOf(job)
                .filter(row -> row.outcome() == Schedule.Outcome.NEVER)
                .map(Schedule.Row::reason)
                .orElseGet(() -> WaitReasons.explain(job.reason())
                        .replaceFirst("^(?!the reason)(.*?) \\((.*)\\)\\.$", "$2: $1"));
    }

    /** It sorts by the time, which its text would not. */
    private TableColumn<Job, Instant> timeColumn(
            String title,
            double width,
            Function<Job, Optional<Instant>> time,
            Function<Instant, String> text,
            String none) {
        TableColumn<Job, Instant> column = new TableColumn<>(title);
        column.setPrefWidth(width);
        column.setCellValueFactory(
                cell -> new SimpleObjectProperty<>(time.apply(cell.getValue()).orElse(Instant.MAX)));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(@Nullable Instant value, boolean empty) {
                super.updateItem(value, empty);
                setText(value == null ? "" : value.equals(Instant.MAX) ? none : text.apply(value));
            }
        });
        return column;
    }

    private TableColumn<Job, Instant> age(String title, Function<Job, @Nullable Instant> since) {
        return timeColumn(
                title,
                72,
                job -> Optional.ofNullable(since.apply(job)),
                time -> Times.span(Duration.between(
                        time, state.cluster().map(Cluster::readAt).orElse(time))),
                "");
    }

    private TableColumn<Job, Instant> time(String title, Function<Job, Optional<Instant>> time, String none) {
        return timeColumn(title, 135, time, value -> Times.clock(value, state.now.get()), none);
    }

    /** Such as "16 h100". */
    private String gpus(Job job) {
        long count = job.isPending()
                ? GresText.gpusInTres(job.tres())
                : state.cluster().stream()
                        .flatMap(cluster -> cluster.holdings(job).stream())
                        .filter(held -> held.shares() == 0)
                        .count();
        return count == 0
                ? job.gpuRequest()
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

    private void open() {
        ui.actions().run(state.selectedJob().filter(Job::isPending).isPresent() ? "why" : "show-on-map");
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
