package gresdeck.app.ui.usage;

import static gresdeck.app.ui.state.Listeners.onChange;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.LedgerJson;
import gresdeck.app.ui.jobs.JobActions;
import gresdeck.app.ui.screen.Screen;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ScreenId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.LatestTask;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.job.JobAction;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.Run;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.property.SimpleDoubleProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.controlsfx.control.SegmentedButton;

/** Where the GPU-hours went, and the jobs that left the most of them idle. */
public final class UsageScreen extends Screen {
    private static final List<Duration> RANGES =
            List.of(Duration.ofDays(1), Duration.ofDays(7), Duration.ofDays(30), Duration.ofDays(90));

    private final ObjectProperty<Duration> range = new SimpleObjectProperty<>(RANGES.get(1));
    private final ObjectProperty<Ledger.By> by = new SimpleObjectProperty<>(Ledger.By.USER);
    private final DoubleProperty progress = new SimpleDoubleProperty(-1);
    private final TableView<Ledger.Row> table = Widgets.styled(new TableView<>(), Styles.DENSE);
    private final StackPane content = new StackPane();
    private final AtomicInteger loads = new AtomicInteger();
    private final LatestTask reading;
    private final Colors colors;
    private Optional<Ledger> shown = Optional.empty();

    public UsageScreen(ViewState state, UiServices ui, Colors colors) {
        super(ScreenId.USAGE, state, ui);
        this.colors = colors;
        reading = new LatestTask(ui.connection().tasks());
        table.setId("ledger");
        table.setAccessibleText("GPU-hours");
        table.setFixedCellSize(30);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        table.setPlaceholder(Widgets.label("No job held a GPU in this period.", "muted"));
        table.getColumns()
                .addAll(List.of(
                        Widgets.column("Name", 130, Ledger.Row::key),
                        number("Held", row -> Optional.of(row.gpuHours()), Ledger::hours, ""),
                        number("Measured", row -> Optional.of(row.load().covered() / 3600), Ledger::hours, ""),
                        number("Used", row -> row.load().usedHours(), Ledger::hours, "not known"),
                        number(
                                "Load",
                                row -> Optional.of(row.load())
                                        .filter(load -> load.covered() > 0)
                                        .map(load -> load.used() / load.covered()),
                                share -> Math.round(100 * share) + " %",
                                "")));
        SegmentedButton ranges = Widgets.segments(RANGES, Times::span, range);
        Button csv = Widgets.small(
                "CSV…", () -> shown.ifPresent(ledger -> ui.exports().saveAs("gpu-hours.csv", ledger.csv())));
        Button json = Widgets.small(
                "JSON…", () -> shown.ifPresent(ledger -> ui.exports().saveAs("gpu-hours.json", LedgerJson.of(ledger))));
        HBox head = Widgets.screenHead(
                Widgets.fixed("The last", "muted"),
                ranges,
                Widgets.fixed("by", "muted"),
                Widgets.segments(List.of(Ledger.By.values()), Widgets::title, by),
                Widgets.progressBar(progress),
                Widgets.spacer(),
                Widgets.small("Read again", this::load),
                Widgets.fixed("Export", "muted"),
                csv,
                json);
        content.setId("usage");
        setContent(
                () -> ranges.getButtons().get(RANGES.indexOf(range.get())).requestFocus(),
                new VBox(head, Widgets.tall(content)));
        onChange(this::load, range, by);
        onChange(
                () -> {
                    shown = Optional.empty();
                    reading.forget();
                    progress.set(-1);
                    loads.incrementAndGet();
                },
                ui.connection().sessionProperty());
        onChange(
                () -> {
                    if (isShowing() && shown.isEmpty()) {
                        load();
                    }
                },
                state.screen,
                ui.connection().clusterProperty().map(Optional::isPresent));
    }

    private static TableColumn<Ledger.Row, Figure> number(
            String title, Function<Ledger.Row, Optional<Double>> value, Function<Double, String> text, String unknown) {
        TableColumn<Ledger.Row, Figure> column = new TableColumn<>(title);
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(value.apply(cell.getValue())
                .map(known -> new Figure(known, text.apply(known)))
                .orElse(new Figure(-1, unknown))));
        column.setComparator(Comparator.comparingDouble(Figure::value));
        column.setPrefWidth(85);
        column.getStyleClass().add("number");
        return column;
    }

    /** A cell shows the text, and sorts by the value. */
    private record Figure(double value, String text) {
        @Override
        public String toString() {
            return text;
        }
    }

    private void load() {
        int mine = loads.incrementAndGet();
        Instant until = state.now.get();
        Instant since = until.minus(range.get());
        Ledger.By key = by.get();
        ui.connection().session().ifPresent(session -> {
            shown = Optional.empty();
            content.getChildren()
                    .setAll(Widgets.placeholder("Asking slurmdbd…", "One day at a time, so that no query is large."));
            reading.run(
                    () -> session.usage().ledger(since, until, key, share -> {
                        ui.background().onUiThread(() -> progress.set(loads.get() == mine ? share : progress.get()));
                        return loads.get() == mine;
                    }),
                    this::showLedger,
                    message -> {
                        progress.set(-1);
                        content.getChildren()
                                .setAll(Widgets.placeholder(
                                        "Cannot account for the GPU-hours",
                                        message,
                                        Widgets.button("Try again", this::load)));
                    });
        });
    }

    private void showLedger(Ledger ledger) {
        progress.set(-1);
        shown = Optional.of(ledger);
        table.getItems().setAll(ledger.rows());
        table.getColumns().get(0).setText(Widgets.title(ledger.by()));
        TextPane waste = new TextPane(8);
        waste.setId("waste");
        waste.addAll(ledger.waste().stream().map(this::wasteRow));
        if (ledger.waste().isEmpty()) {
            waste.addText(
                    "No measured job ran below half load. Load is measured while the window or 'gresdeck"
                            + " watch' reads the cards, or by Prometheus.",
                    "muted");
        }
        VBox left = Widgets.growing(new VBox(
                6,
                Widgets.label("GPU-hours. Used is the measured part, weighted by its load.", "caption"),
                Widgets.tall(table)));
        VBox right = Widgets.growing(new VBox(
                6, Widgets.label("The most wasteful jobs", "caption"), Widgets.tall(Widgets.scrolling(waste))));
        Stream.of(left, right).forEach(half -> half.setPrefSize(0, 0));
        TextPane page = Widgets.styled(
                new TextPane(
                        8,
                        Widgets.label(
                                Ledger.hours(ledger.gpuHours()) + " GPU-hours held, as of "
                                        + Times.clock(ledger.until(), state.now.get()),
                                "heading"),
                        new UsageChart(ledger, colors, state.now.get())),
                "pane-body");
        page.addText(
                String.join(
                        " ",
                        Stream.concat(Stream.of(ledger.statesSentence()), ledger.notes().stream())
                                .map(Words::printable)
                                .toList()),
                "muted",
                "fine");
        page.add(Widgets.tall(new HBox(20, left, right)));
        content.getChildren().setAll(page);
    }

    private HBox wasteRow(Ledger.Waste waste) {
        Run run = waste.run();
        VBox text = new VBox(
                2,
                Widgets.label(
                        Words.printable("Job " + run.label() + " of " + run.user()) + ": "
                                + Ledger.hours(waste.load().idleHours()) + " GPU-hours idle",
                        "strong"),
                Widgets.label(
                        waste.percent() + " load on " + Widgets.clip(run.nodeList(), 40) + ", "
                                + (run.end() == null
                                        ? "still running"
                                        : "ended " + Times.clock(run.end(), state.now.get())),
                        "muted",
                        "fine"));
        text.setMinWidth(0);
        HBox row = Widgets.row(8, Widgets.growing(text));
        if (run.end() == null && ui.connection().canChange()) {
            row.getChildren()
                    .add(Widgets.small("Cancel…", () -> JobActions.review(ui, JobAction.CANCEL, List.of(run.label()))));
        }
        row.getChildren()
                .add(Widgets.small(
                        "Copy a note",
                        () -> ui.exports().copy(waste.noteForOwner(), "a note for " + Words.printable(run.user()))));
        return row;
    }
}
