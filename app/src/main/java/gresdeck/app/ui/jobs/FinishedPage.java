package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.joining;

import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.FinishedJob;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** Finds jobs that have ended, by id, user or name. */
public final class FinishedPage extends Page {
    private final FinishedViewModel model;
    private final ObservableList<FinishedJob> rows = FXCollections.observableArrayList();
    private final TableView<FinishedJob> table = Tables.of("finished", "Finished jobs", rows);
    private final TextPane details = Widgets.styled(new TextPane(4), "pane-foot");

    public FinishedPage(ViewState state, UiServices ui) {
        super(PageId.FINISHED, state, ui);
        model = new FinishedViewModel(ui.connection());
        TextField term = Widgets.field("finished-search", "Id, user or name");
        term.setAccessibleText("Search");
        term.setPrefWidth(170);
        Runnable search = () -> {
            String text = term.getText();
            if (text.equals(state.finishedSearch.get())) {
                model.search(text);
                fill();
            }
            state.finishedSearch.set(text);
        };
        term.setOnAction(event -> search.run());
        Label onlyFailed = Widgets.fixed("Failed jobs, or find by id, user or name", "muted");
        state.finishedSearch.subscribe(text -> Widgets.show(onlyFailed, text.isBlank()));
        setTools(
                onlyFailed,
                term,
                Widgets.small("Find", search),
                Widgets.segments(FinishedViewModel.RANGES, Times::span, model.range));
        table.getColumns()
                .addAll(List.of(
                        Tables.text(ColumnId.JOB, 80, FinishedJob::label),
                        Tables.text(ColumnId.NAME, 150, FinishedJob::name),
                        Tables.text(ColumnId.USER, 80, FinishedJob::user),
                        Tables.text(ColumnId.ACCOUNT, 85, FinishedJob::account),
                        Tables.drawn(
                                ColumnId.STATE,
                                130,
                                Comparator.comparing(FinishedJob::state),
                                job -> Widgets.label(
                                        Words.lower(Words.printable(job.state()))
                                                .replace('_', ' '),
                                        job.state().matches("COMPLETED|CANCELLED.*") ? "label" : "bad-text")),
                        Tables.text(ColumnId.EXIT, 55, FinishedJob::exitCode),
                        Tables.count(ColumnId.GPUS, 55, FinishedJob::gpus),
                        Tables.figure(
                                ColumnId.ELAPSED,
                                80,
                                job -> job.start()
                                        .map(start -> Duration.between(start, job.end())
                                                .toSeconds())
                                        .orElse(0L),
                                FinishedJob::elapsed),
                        Tables.figure(
                                ColumnId.ENDED,
                                130,
                                job -> job.end().getEpochSecond(),
                                job -> Times.clock(job.end(), state.now.get())),
                        Tables.text(ColumnId.NODES, 130, FinishedJob::nodes)));
        setContent(term::requestFocus, new VBox(Widgets.tall(table), details));
        table.getSelectionModel().selectedItemProperty().subscribe(this::showDetails);
        state.finishedSearch.subscribe(text -> term.setText(text));
        follow(
                () -> {
                    if (isShowing()) {
                        model.search(state.finishedSearch.get());
                        fill();
                    }
                },
                state.finishedSearch,
                model.range,
                state.page,
                ui.connection().clusterProperty().map(Optional::isPresent));
        onChange(() -> state.finishedSearch.set(""), ui.connection().sessionProperty());
        onChange(this::fill, model.result, state.filter);
    }

    private void fill() {
        rows.setAll(model.jobs(state.filter.get(), state.cluster().orElseGet(Cluster::unknown)));
        table.getSelectionModel().selectFirst();
        table.setPlaceholder(model.result
                .get()
                .map(found -> found.problem().isEmpty()
                        ? Widgets.placeholder(
                                "No finished job",
                                found.jobs().isEmpty() && found.term().isBlank()
                                        ? "None has failed in that time. To find another, type its id, its user or its name above."
                                        : found.jobs().isEmpty()
                                                ? "sacct has none for " + Words.quoted(found.term())
                                                        + " in that time. A name must be given in full."
                                                : "None matches the filter.")
                        : Widgets.placeholder("Cannot search", found.problem()))
                .orElseGet(() -> Widgets.placeholder("Asking slurmdbd…", "")));
    }

    private void showDetails(@Nullable FinishedJob job) {
        details.clear();
        Widgets.show(details, job != null);
        if (job != null) {
            details.addText(
                    Words.printable(String.join(
                            " · ",
                            Words.nonEmpty(
                                    "Job " + job.label(),
                                    "partition " + job.partition(),
                                    "QOS " + job.qos(),
                                    job.tres().entrySet().stream()
                                            .filter(one -> one.getKey().matches("cpu|mem|gres/gpu:.*"))
                                            .map(one -> Tres.describe(one.getKey(), one.getValue()))
                                            .collect(joining(", ")),
                                    job.start()
                                            .map(start -> "started " + Times.minute(start))
                                            .orElse("")))),
                    "strong");
            details.addText(Widgets.clip(job.workDir() + " $ " + job.submitLine(), 600), "mono");
        }
    }
}
