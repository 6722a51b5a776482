package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.screen.Columns;
import gresdeck.app.ui.screen.Screen;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Job;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.SortedList;
import javafx.css.PseudoClass;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Every job with its IDX map or wait reason. Selecting one selects its nodes everywhere. */
public final class JobsScreen extends Screen {
    private enum View {
        JOBS,
        LIMITS
    }

    private final ObjectProperty<View> view = new SimpleObjectProperty<>(View.JOBS);
    private final TableView<Job> table = Widgets.styled(new TableView<>(), Styles.DENSE, Tweaks.EDGE_TO_EDGE);
    private final ObservableList<Job> rows = FXCollections.observableArrayList();
    private final CheckBox finished = Widgets.checkBox("Finished jobs too", false);
    private final Label count = Widgets.fixed("", "strong");
    private final Button scopeButton = Widgets.small("", () -> narrowTo(Set.of()));

    private Set<String> scope = Set.of();
    private boolean filling;

    public JobsScreen(ViewState state, UiServices ui) {
        super(ScreenId.JOBS, state, ui);
        table.setId("jobs");
        table.setAccessibleText("Jobs");
        ui.preferences().keepSwitch("finished-jobs", finished.selectedProperty());
        addColumns();
        SortedList<Job> sorted = new SortedList<>(rows);
        sorted.comparatorProperty().bind(table.comparatorProperty());
        table.setItems(sorted);
        table.setFixedCellSize(30);
        table.setRowFactory(unused -> row());
        table.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ENTER) {
                open();
            }
        });
        table.getSelectionModel().selectedItemProperty().addListener((property, before, job) -> {
            if (!filling && job != null) {
                state.selection.set(Selection.ofJob(job));
            }
        });
        HBox head = Widgets.styled(
                Widgets.row(
                        14,
                        Widgets.segments(List.of(View.values()), Widgets::title, view),
                        count,
                        scopeButton,
                        Widgets.spacer(),
                        finished),
                "screen-head");
        LimitsPane limits = new LimitsPane(state, ui);
        setContent(
                () -> {
                    if (view.get() == View.JOBS) {
                        table.requestFocus();
                    } else {
                        limits.focus();
                    }
                },
                new VBox(head, Widgets.tall(table), Widgets.tall(limits)));
        follow(
                () -> {
                    Stream.of(table, finished).forEach(part -> Widgets.show(part, view.get() == View.JOBS));
                    Widgets.show(limits, view.get() == View.LIMITS);
                    limits.setShowing(isShowing() && view.get() == View.LIMITS);
                },
                view,
                state.screen);
        ui.actions()
                .define("show-limits", "Go to", "Limits of users, accounts and QOS")
                .does(() -> {
                    view.set(View.LIMITS);
                    show();
                    limits.focus();
                });
        ui.actions()
                .define("show-jobs", "Selection", "Show the jobs on the selected nodes")
                .key("J")
                .when(() -> !state.selectedNames().isEmpty())
                .does(() -> {
                    view.set(View.JOBS);
                    show();
                    narrowTo(state.selectedNames());
                });
        state.screen.addListener((property, before, after) ->
                narrowTo(state.selection.get().job() == null ? state.selectedNames() : Set.of()));
        follow(this::fill, state.clusterProperty(), state.filter, finished.selectedProperty());
        state.selection.addListener((property, before, after) -> {
            if (after.nodes().isEmpty() && after.job() == null && !scope.isEmpty()) {
                narrowTo(Set.of());
            }
            markSelected();
        });
    }

    private void addColumns() {
        TableColumn<Job, String> end = Widgets.column("Ends by", 126, job -> job.isOnNodes() ? endOf(job) : "");
        end.setSortable(false);
        end.setMinWidth(136);
        TableColumn<Job, String> account =
                Widgets.column("Account", 90, job -> job.owner().account());
        TableColumn<Job, String> asked = Widgets.column("Asked for", 160, Job::gpuRequest);
        table.getColumns()
                .addAll(List.of(
                        Widgets.column("Job", 78, Job::label),
                        Widgets.column("Name", 135, Job::name),
                        Widgets.column("User", 72, Job::user),
                        account,
                        Widgets.column("Partition", 92, Job::partition),
                        Widgets.column("State", 86, job -> Words.lower(job.state())),
                        asked,
                        Widgets.column("GPUs (IDX) or wait reason", 225, this::gpusOrReason),
                        end));
        Columns.manage(table, ui, List.of(account, asked));
    }

    private String endOf(Job job) {
        return job.latestEnd().map(time -> Times.clock(time, state.now.get())).orElse("no limit");
    }

    private String gpusOrReason(Job job) {
        if (job.isPending()) {
            return "waits: "
                    + (job.reason().isEmpty()
                            ? "not looked at yet"
                            : job.reason().replace('_', ' '));
        }
        String map = state.cluster()
                .map(cluster -> AllocationExport.indexMap(cluster.holdings(job)))
                .orElse("");
        return map.isEmpty() && job.isOnNodes()
                ? job.nodeList() + (job.gpuRequest().isEmpty() ? ": no GPUs" : ": IDX not known")
                : map;
    }

    private TableRow<Job> row() {
        TableRow<Job> row = new TableRow<>();
        PseudoClass waiting = PseudoClass.getPseudoClass("waiting");
        row.itemProperty().subscribe(job -> row.pseudoClassStateChanged(waiting, job != null && job.isPending()));
        row.setOnMouseClicked(event -> {
            if (event.getClickCount() == 2 && !row.isEmpty()) {
                open();
            }
        });
        return row;
    }

    private void open() {
        ui.actions().run(state.selectedJob().filter(Job::isPending).isPresent() ? "why" : "show-on-map");
    }

    private void narrowTo(Set<String> nodes) {
        scope = nodes;
        fill();
        table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 3));
    }

    /** Does nothing while the screen is hidden, because sorting a large queue is slow. */
    private void fill() {
        if (!isShowing()) {
            return;
        }
        List<Job> jobs = state.cluster()
                .map(cluster -> cluster.jobs().stream()
                        .filter(job -> job.isOnNodes() || job.isPending() || finished.isSelected())
                        .filter(job -> state.filter.get().matches(cluster, job)
                                && (scope.isEmpty() || job.nodes().stream().anyMatch(scope::contains)))
                        .toList())
                .orElse(List.of());
        filling = true;
        rows.setAll(jobs);
        filling = false;
        markSelected();
        // Waiting jobs are on no node, so they are not counted while the list is limited to some nodes.
        count.setText(jobs.stream().filter(Job::isOnNodes).count() + " running"
                + (scope.isEmpty()
                        ? " · " + jobs.stream().filter(Job::isPending).count() + " waiting"
                        : ""));
        scopeButton.setText("Only on " + Words.shortened(Hostlist.fold(scope), 40) + "  ✕");
        Widgets.show(scopeButton, !scope.isEmpty());
        table.setPlaceholder(placeholder());
    }

    private VBox placeholder() {
        if (state.cluster().filter(cluster -> cluster.context().jobsRead()).isEmpty()) {
            return Widgets.placeholder(
                    "Jobs are not known", "The input has no job records. Add the output of 'scontrol -d show job'.");
        }
        return !scope.isEmpty() || state.filter.get() != Filter.NONE
                ? Widgets.placeholder("No jobs", "None matches the filter and the selected nodes.")
                : Widgets.placeholder("No jobs", "Nothing is running or waiting, as far as this login can see.");
    }

    private void markSelected() {
        Long id = state.selection.get().job();
        filling = true;
        table.getItems().stream()
                .filter(job -> id != null && job.id() == id)
                .findFirst()
                .ifPresentOrElse(table.getSelectionModel()::select, table.getSelectionModel()::clearSelection);
        filling = false;
    }
}
