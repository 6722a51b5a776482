package gresdeck.app.ui.jobs;

import static gresdeck.app.ui.state.Listeners.betweenClicks;
import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.LimitsReport;
import gresdeck.app.ui.review.LimitForm;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.accounting.Association;
import gresdeck.model.accounting.Charge;
import gresdeck.model.accounting.LimitTree;
import gresdeck.model.accounting.LimitUse;
import gresdeck.model.accounting.Qos;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.geometry.Insets;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The account tree and each QOS, with their limits. Below the table, the selected limit names its jobs. */
public final class LimitsPage extends Page {
    private static final int JOBS_LISTED = 12;
    private static final int INDENT = 16;

    private final LimitsViewModel model;
    private final ObservableList<LimitTree.Line> rows = FXCollections.observableArrayList();
    private final TableView<LimitTree.Line> table = Tables.of("limits", "Limits", rows);
    private final TextPane details = Widgets.growing(new TextPane(4));
    private final Button edit = Widgets.styled(
            Widgets.button("edit-limit", "Edit…", () -> selected().ifPresent(this::edit)), Styles.ACCENT);

    public LimitsPage(ViewState state, UiServices ui) {
        super(PageId.LIMITS, state, ui);
        model = new LimitsViewModel(ui.connection());
        Comparator<LimitTree.Line> treeOrder = Comparator.comparingInt(rows::indexOf);
        table.getColumns()
                .addAll(List.of(
                        Tables.drawn(ColumnId.WHO, 200, treeOrder, LimitsPage::who),
                        ofOwner(ColumnId.SHARES, line -> line.shares()),
                        ofOwner(
                                ColumnId.FAIR_SHARE,
                                line -> line.fairShare()
                                        .map(share -> String.format(Locale.ROOT, "%.2f", share))
                                        .orElse("")),
                        ofOwner(ColumnId.GPUS, line -> line.gpus() == 0 ? "" : Long.toString(line.gpus())),
                        Tables.text(ColumnId.LIMIT, 250, LimitTree.Line::limitText),
                        Tables.drawn(ColumnId.USED, 290, treeOrder, LimitsPage::used),
                        Tables.text(
                                ColumnId.HOLDS,
                                170,
                                line -> Words.some(
                                        line.held().stream()
                                                .map(job -> job.label() + " (" + job.user() + ")")
                                                .toList(),
                                        2))));
        table.getColumns().forEach(column -> column.setSortable(false));
        Tables.onOpen(table, this::edit);
        CheckBox all = Widgets.checkBox("Also users without jobs or limits", false);
        model.showsAll.bind(all.selectedProperty());
        setTools(all);
        HBox foot = Widgets.paneFoot(details, edit);
        details.setPrefWidth(0);
        setContent(table::requestFocus, new VBox(Widgets.tall(table), foot));
        follow(
                betweenClicks(details, this::showDetails),
                table.getSelectionModel().selectedItemProperty(),
                model.report.value);
        follow(this::fill, model.report.value, model.showsAll, state.filter);
        follow(() -> model.report.setWanted(isShowing()), state.page);
    }

    private static TableColumn<LimitTree.Line, ?> ofOwner(ColumnId id, Function<LimitTree.Line, String> text) {
        return Tables.figure(id, 78, line -> 0, line -> line.isFirst() ? text.apply(line) : "");
    }

    private static Label who(LimitTree.Line line) {
        boolean isUser = line.owner() instanceof Association one && !one.user().isEmpty();
        Label name = Widgets.label(line.isFirst() ? Words.printable(line.name()) : "", isUser ? "label" : "strong");
        name.setGraphic(
                line.isFirst()
                        ? Icons.of(isUser ? Feather.USER : line.owner() instanceof Qos ? Feather.AWARD : Feather.FOLDER)
                        : null);
        name.setPadding(new Insets(0, 0, 0, 8 + INDENT * line.depth()));
        return name;
    }

    private static HBox used(LimitTree.Line line) {
        boolean isOver = line.use()
                .filter(use -> !use.isPerJob() && use.used() > use.limit().value())
                .isPresent();
        boolean isCalm = line.held().isEmpty() && !isOver;
        ProgressBar bar = Widgets.styled(
                new ProgressBar(line.use().map(LimitUse::share).orElse(0.0)),
                "limit-bar",
                isCalm ? "within" : "holding");
        bar.setVisible(line.use().filter(use -> !use.isPerJob()).isPresent());
        bar.setMinWidth(Region.USE_PREF_SIZE);
        return Widgets.row(
                10,
                bar,
                Widgets.label(line.use().map(LimitUse::usedText).orElse(""), isCalm ? "label" : "warning-text"));
    }

    private Optional<LimitTree.Line> selected() {
        return Optional.ofNullable(table.getSelectionModel().getSelectedItem());
    }

    private void edit(LimitTree.Line line) {
        LimitForm.open(ui, line.owner(), line.use().map(LimitUse::limit));
    }

    private void fill() {
        Tables.refill(
                table,
                rows,
                model.lines(state.filter.get(), state.cluster().orElseGet(Cluster::unknown)),
                LimitTree.Line::key);
        if (selected().isEmpty()) {
            rows.stream()
                    .max(Comparator.comparingInt(line -> line.held().size()))
                    .ifPresent(table.getSelectionModel()::select);
            table.scrollTo(Math.max(0, table.getSelectionModel().getSelectedIndex() - 8));
        }
        table.setPlaceholder(model.report
                .value
                .get()
                .map(known -> known.rows().isEmpty()
                        ? Widgets.placeholder("Limits are not known", Words.printable(known.problem()))
                        : Widgets.placeholder("Nothing matches the filter", "Try user:alice or account:speech."))
                .orElseGet(() -> Widgets.placeholder("Reading the limits…", "They come from slurmdbd.")));
    }

    private void showDetails() {
        details.clear();
        edit.setDisable(selected().isEmpty() || !ui.connection().canChange());
        selected().ifPresent(line -> {
            model.report
                    .value
                    .get()
                    .map(LimitsReport::problem)
                    .filter(problem -> !problem.isEmpty())
                    .ifPresent(problem -> details.addCallout(problem, "note"));
            details.addText(
                    line.use()
                            .map(LimitUse::rule)
                            .orElse(Widgets.capitalized(line.owner().label()) + " has no limit of its own."
                                    + (line.depth() > 0
                                            ? " Those of the accounts above it and of the QOS apply."
                                            : "")),
                    "strong");
            addJobs(
                    "Used by",
                    line.use().map(LimitUse::jobs).orElse(line.running()).stream()
                            .map(Charge::job)
                            .toList());
            addJobs("Waiting for it", line.held());
        });
    }

    private void addJobs(String heading, List<Job> jobs) {
        if (!jobs.isEmpty()) {
            FlowPane line = new FlowPane(10, 2, Widgets.fixed(heading, "muted"));
            jobs.stream()
                    .limit(JOBS_LISTED)
                    .forEach(job -> line.getChildren().add(Widgets.link(job.mention(), () -> state.showJob(job))));
            line.getChildren()
                    .add(Widgets.label(
                            jobs.size() > JOBS_LISTED ? "and " + (jobs.size() - JOBS_LISTED) + " more" : "", "muted"));
            details.add(line);
        }
    }
}
