package gresdeck.app.ui.jobs;

import static java.util.Objects.requireNonNull;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.console.LimitsReport;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.DerivedReading;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.LimitRow;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.SortedList;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** What each user, account and QOS uses of its limits. Below the table, the selected limit names its jobs. */
final class LimitsPane extends VBox {
    private static final int JOBS_LISTED = 12;

    private final DerivedReading<LimitsReport> report;
    private final TableView<LimitRow> table = Widgets.styled(new TableView<>(), Styles.DENSE, Tweaks.EDGE_TO_EDGE);
    private final ObservableList<LimitRow> rows = FXCollections.observableArrayList();
    private final TextPane details = Widgets.styled(new TextPane(6), "limit-details");
    private final ViewState state;
    private final UiServices ui;

    LimitsPane(ViewState state, UiServices ui) {
        this.state = state;
        this.ui = ui;
        report = new DerivedReading<>(ui.connection(), LimitsReport::of);
        table.setId("limits");
        table.setAccessibleText("Limits");
        table.setFixedCellSize(30);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_FLEX_LAST_COLUMN);
        table.getColumns()
                .addAll(List.of(
                        Widgets.column("Who", 135, LimitRow::who),
                        shareColumn(),
                        Widgets.column("Used", 185, LimitRow::usedText),
                        Widgets.column("Limit", 285, LimitRow::limitText),
                        Widgets.column("Jobs waiting", 130, LimitRow::heldText)));
        SortedList<LimitRow> sorted = new SortedList<>(rows);
        sorted.comparatorProperty().bind(table.comparatorProperty());
        table.setItems(sorted);
        table.getSelectionModel().selectedItemProperty().subscribe(this::showDetails);
        report.value.subscribe(this::fill);
        getChildren().addAll(Widgets.tall(table), details);
    }

    void setShowing(boolean showing) {
        report.setWanted(showing);
    }

    void focus() {
        table.requestFocus();
    }

    private static TableColumn<LimitRow, LimitRow> shareColumn() {
        TableColumn<LimitRow, LimitRow> column = new TableColumn<>("Limit used");
        column.setPrefWidth(96);
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(cell.getValue()));
        column.setComparator(Comparator.comparingDouble(row -> row.share().orElse(-1)));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(@Nullable LimitRow row, boolean empty) {
                super.updateItem(row, empty);
                setGraphic(
                        row == null || row.share().isEmpty()
                                ? null
                                : Widgets.styled(
                                        new ProgressBar(row.share().getAsDouble()),
                                        "limit-bar",
                                        row.held().isEmpty() ? "within" : "holding"));
            }
        });
        return column;
    }

    private void fill(Optional<LimitsReport> made) {
        Optional<String> selected =
                Optional.ofNullable(table.getSelectionModel().getSelectedItem()).map(LimitsPane::identity);
        rows.setAll(made.map(LimitsReport::rows).orElse(List.of()));
        table.getItems().stream()
                .filter(row -> selected.isEmpty() || selected.get().equals(identity(row)))
                .findFirst()
                .ifPresent(table.getSelectionModel()::select);
        table.setPlaceholder(made.map(known -> known.problem().isEmpty()
                        ? Widgets.placeholder(
                                "No limits on GPUs", "No QOS or association limits GPUs, and no job holds one.")
                        : Widgets.placeholder("Limits are not known", Words.printable(known.problem())))
                .orElseGet(() -> Widgets.placeholder("Reading the limits…", "They come from slurmdbd.")));
    }

    private static String identity(LimitRow row) {
        return row.who()
                + row.limitText()
                + row.use().map(use -> use.limit().tres()).orElse("");
    }

    private void showDetails(@Nullable LimitRow row) {
        details.clear();
        report.value
                .get()
                .map(LimitsReport::problem)
                .filter(problem -> !problem.isEmpty() && row != null)
                .ifPresent(problem -> details.addCallout(problem, "note"));
        Optional.ofNullable(row).flatMap(LimitRow::use).ifPresent(use -> {
            details.addText(use.rule(), "strong");
            addJobs("Used by", use.jobs().stream().map(Charge::job).toList(), () -> {});
            addJobs(
                    "Waiting for it",
                    requireNonNull(row).held(),
                    () -> ui.actions().run("why"));
        });
        Widgets.show(details, !details.getChildren().isEmpty());
    }

    private void addJobs(String heading, List<Job> jobs, Runnable afterSelecting) {
        if (!jobs.isEmpty()) {
            FlowPane line = new FlowPane(8, 2, Widgets.fixed(heading, "muted"));
            jobs.stream()
                    .limit(JOBS_LISTED)
                    .forEach(job -> line.getChildren().add(Widgets.link(job.mention(), () -> {
                        state.selection.set(Selection.ofJob(job));
                        afterSelecting.run();
                    })));
            line.getChildren()
                    .add(Widgets.label(
                            jobs.size() > JOBS_LISTED ? "and " + (jobs.size() - JOBS_LISTED) + " more" : "", "muted"));
            details.add(line);
        }
    }
}
