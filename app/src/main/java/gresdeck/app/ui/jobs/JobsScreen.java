package gresdeck.app.ui.jobs;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.common.Columns;
import gresdeck.app.ui.common.Screen;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Job;
import gresdeck.model.query.AllocationExport;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Set;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.SortedList;
import javafx.css.PseudoClass;
import javafx.geometry.Side;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** Every job with its IDX map or wait reason. Selecting one selects its nodes everywhere. */
public final class JobsScreen extends Screen {
    private static final String TITLE = "Jobs";

    private final TableView<Job> table = Widgets.styled(new TableView<>(), Styles.DENSE, Tweaks.EDGE_TO_EDGE);
    private final ObservableList<Job> rows = FXCollections.observableArrayList();
    private final CheckBox finished = Widgets.checkBox("Finished jobs too", false);
    private final Label count = Widgets.fixed("", "strong");
    private final Button scopeButton = Widgets.styled(Widgets.button("", () -> narrowTo(Set.of())), Styles.SMALL);
    private final VBox view;
    private Set<String> scope = Set.of();
    private boolean filling;

    public JobsScreen(Workspace workspace) {
        super(workspace, TITLE, Side.INSPECTOR);
        table.setId("jobs");
        table.setAccessibleText("Jobs");
        workspace.choices.keepSwitch("finished-jobs", finished.selectedProperty());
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
                workspace.selection.set(Selection.ofJob(job));
            }
        });
        view = new VBox(
                Widgets.styled(Widgets.row(14, count, scopeButton, Widgets.spacer(), finished), "screen-head"),
                Widgets.tall(table));
        workspace.actions.add(
                "show-jobs",
                "Selection",
                "Show the jobs on the selected nodes",
                "J",
                () -> !workspace.selection.get().nodes().isEmpty(),
                () -> {
                    workspace.screen.set(TITLE);
                    narrowTo(workspace.selection.get().nodes());
                });
        workspace.screen.addListener((property, before, after) -> narrowTo(
                workspace.selection.get().job() == null
                        ? workspace.selection.get().nodes()
                        : Set.of()));
        Workspace.follow(this::fill, workspace.link.cluster(), workspace.filter, finished.selectedProperty());
        workspace.selection.addListener((property, before, after) -> {
            if (after.nodes().isEmpty() && after.job() == null && !scope.isEmpty()) {
                narrowTo(Set.of());
            }
            markSelected();
        });
    }

    private void addColumns() {
        TableColumn<Job, String> end = Widgets.column(
                "Ends by",
                126,
                job -> job.isOnNodes()
                        ? job.latestEnd()
                                .map(time -> Times.clock(time, workspace.now.get()))
                                .orElse("no limit")
                        : "");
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
                        Widgets.column("GPUs (IDX) or wait reason", 225, this::where),
                        end));
        Columns.manage(table, workspace, List.of(account, asked));
    }

    private String where(Job job) {
        if (job.isPending()) {
            return "waits: "
                    + (job.reason().isEmpty()
                            ? "not looked at yet"
                            : job.reason().replace('_', ' '));
        }
        String map = workspace
                .cluster()
                .map(cluster -> AllocationExport.indexMap(cluster.holdings(job)))
                .orElse("");
        return map.isEmpty() && job.isOnNodes()
                ? job.nodeList() + (job.gpuRequest().isEmpty() ? ": no GPUs" : ": IDX not known")
                : map;
    }

    private TableRow<Job> row() {
        TableRow<Job> row = new TableRow<>();
        row.itemProperty()
                .subscribe(job -> row.pseudoClassStateChanged(
                        PseudoClass.getPseudoClass("waiting"), job != null && job.isPending()));
        row.setOnMouseClicked(event -> {
            if (event.getClickCount() == 2 && !row.isEmpty()) {
                open();
            }
        });
        return row;
    }

    private void open() {
        workspace.actions.run(workspace.selectedJob().filter(Job::isPending).isPresent() ? "why" : "show-on-map");
    }

    private void narrowTo(Set<String> nodes) {
        scope = nodes;
        fill();
        table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 3));
    }

    /** Does nothing while hidden: a large queue is costly to sort. */
    private void fill() {
        if (!isShowing()) {
            return;
        }
        List<Job> jobs = workspace
                .cluster()
                .map(cluster -> cluster.jobs().stream()
                        .filter(job -> job.isOnNodes() || job.isPending() || finished.isSelected())
                        .filter(job -> workspace.filter.get().matches(cluster, job)
                                && (scope.isEmpty() || job.nodes().stream().anyMatch(scope::contains)))
                        .toList())
                .orElse(List.of());
        filling = true;
        rows.setAll(jobs);
        filling = false;
        markSelected();
        // A waiting job is on no node, so a view of some nodes has none to count.
        count.setText(jobs.stream().filter(Job::isOnNodes).count() + " running"
                + (scope.isEmpty()
                        ? " · " + jobs.stream().filter(Job::isPending).count() + " waiting"
                        : ""));
        scopeButton.setText("Only on " + Words.shortened(Hostlist.fold(scope), 40) + "  ✕");
        Widgets.show(scopeButton, !scope.isEmpty());
        boolean read = workspace
                .cluster()
                .filter(cluster -> cluster.context().jobsRead())
                .isPresent();
        boolean narrowed = !scope.isEmpty() || workspace.filter.get() != Filter.NONE;
        table.setPlaceholder(
                !read
                        ? Widgets.placeholder(
                                "Jobs are not known",
                                "The input has no job records. Add the output of 'scontrol -d show job'.")
                        : Widgets.placeholder(
                                "No jobs",
                                narrowed
                                        ? "None matches the filter and the selected nodes."
                                        : "Nothing is running or waiting, as far as this login can see."));
    }

    private void markSelected() {
        Long id = workspace.selection.get().job();
        filling = true;
        table.getItems().stream()
                .filter(job -> id != null && job.id() == id)
                .findFirst()
                .ifPresentOrElse(table.getSelectionModel()::select, table.getSelectionModel()::clearSelection);
        filling = false;
    }

    @Override
    public Region view() {
        return view;
    }

    @Override
    public void focus() {
        table.requestFocus();
    }
}
