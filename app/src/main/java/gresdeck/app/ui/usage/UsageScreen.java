package gresdeck.app.ui.usage;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import gresdeck.app.console.UsageJson;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.theme.Colors;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.TextPane;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Downtime;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.UsageChart;
import gresdeck.model.usage.Waits;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/** The account of a period: where the GPU-hours went, how long jobs waited, and when nodes were out. */
public final class UsageScreen extends Page {
    private enum Tab {
        HOURS,
        WAITS,
        OUTAGES
    }

    /** What the GPU-hours are listed by. */
    private enum Key {
        USER,
        ACCOUNT,
        TYPE,
        NODE,
        JOB
    }

    private final ObjectProperty<Tab> tab = new SimpleObjectProperty<>(Tab.HOURS);
    private final ObjectProperty<Key> hoursBy = new SimpleObjectProperty<>(Key.USER);
    private final ObjectProperty<Waits.By> waitsBy = new SimpleObjectProperty<>(Waits.By.TYPE);
    private final Region hoursKeys = Widgets.segments(List.of(Key.values()), Widgets::title, hoursBy);
    private final Region waitsKeys = Widgets.segments(List.of(Waits.By.values()), Widgets::title, waitsBy);
    private final TextPane content = Widgets.tall(new TextPane(0));
    private final UsageViewModel model;
    private final Colors colors;

    public UsageScreen(ViewState state, UiServices ui, Colors colors) {
        super(PageId.USAGE, state, ui);
        this.colors = colors;
        model = new UsageViewModel(ui.connection(), state);
        content.setId("usage");
        ui.actions().define(ActionId.SHOW_OUTAGES, "Go to", "Usage: Outages").does(() -> {
            tab.set(Tab.OUTAGES);
            show();
        });
        ui.actions()
                .define(ActionId.REPORT, "Usage", "Save the period's report…")
                .when(() -> model.usage.get().isPresent())
                .does(this::saveReport);
        Button report = Widgets.styled(ui.actions().button(ActionId.REPORT, "Report…"), Styles.SMALL, Styles.ACCENT);
        Button csv = Widgets.small(
                "CSV…",
                () -> export(
                        "csv",
                        (usage, by) -> usage.ledger(by).csv(),
                        (usage, by) -> usage.waits(by).csv(usage.period())));
        Button json = Widgets.small("JSON…", () -> export("json", UsageJson::of, UsageJson::of));
        ComboBox<UsageViewModel.Range> ranges = Widgets.choice("Period", UsageViewModel.Range.values(), model.range);
        ranges.setId("period");
        HBox head = Widgets.screenHead(
                Widgets.segments(
                        List.of(Tab.values()), one -> one == Tab.HOURS ? "GPU-hours" : Widgets.title(one), tab),
                ranges,
                Widgets.progressBar(model.progress),
                Widgets.spacer(),
                Widgets.small("Read again", () -> model.read(true)),
                csv,
                json,
                report);
        setContent(ranges::requestFocus, new VBox(head, content));
        follow(
                () -> {
                    Stream.of(csv, json, report)
                            .forEach(button -> button.setDisable(
                                    model.usage.get().isEmpty() || (button == csv && tab.get() == Tab.OUTAGES)));
                    fill();
                },
                model.usage,
                model.failure,
                tab,
                hoursBy,
                waitsBy,
                colors.theme());
    }

    private Ledger.By ledgerKey() {
        return hoursBy.get() == Key.JOB
                ? Ledger.By.USER
                : Ledger.By.valueOf(hoursBy.get().name());
    }

    private void export(
            String extension,
            BiFunction<PeriodUsage, Ledger.By, String> hours,
            BiFunction<PeriodUsage, Waits.By, String> waits) {
        model.usage
                .get()
                .ifPresent(usage -> ui.exports()
                        .saveAs(
                                fileName(tab.get() == Tab.WAITS ? "waits" : "gpu-hours", usage, extension),
                                tab.get() == Tab.WAITS
                                        ? waits.apply(usage, waitsBy.get())
                                        : hours.apply(usage, ledgerKey())));
    }

    private static String fileName(String what, PeriodUsage usage, String extension) {
        Function<Instant, LocalDate> day = time -> LocalDate.ofInstant(time, ZoneId.systemDefault());
        return what + "-" + day.apply(usage.period().from()) + "-to-"
                + day.apply(usage.period().until().minusSeconds(1)) + "." + extension;
    }

    private void saveReport() {
        PeriodUsage usage = model.usage.get().orElseThrow();
        ui.connection()
                .session()
                .ifPresent(session -> ui.connection()
                        .tasks()
                        .run(
                                () -> session.usage().report(usage),
                                page -> ui.exports().saveAs(fileName("report", usage, "html"), page)));
    }

    private void fill() {
        model.usage
                .get()
                .ifPresentOrElse(
                        this::show,
                        () -> content.replace(Widgets.tall(
                                model.failure.get().isEmpty()
                                        ? Widgets.placeholder(
                                                "Asking slurmdbd…",
                                                "One day at a time, and only for what has not been read before.")
                                        : Widgets.placeholder(
                                                "Cannot account for the period",
                                                model.failure.get(),
                                                Widgets.button("Try again", () -> model.read(false))))));
    }

    private void show(PeriodUsage usage) {
        TextPane top = Widgets.styled(new TextPane(8), "pane-body");
        top.add(Widgets.label(
                usage.period().describe()
                        + (usage.filter().isEmpty() ? "" : " · only what matches " + Widgets.clip(usage.filter(), 80)),
                "strong"));
        (tab.get() == Tab.HOURS ? usage.notesFor(ledgerKey()) : usage.notes())
                .stream().limit(3).forEach(note -> top.addText(Words.printable(note), "warning-text", "fine"));
        top.add(new HBox(
                10,
                (tab.get() == Tab.WAITS ? PeriodUsage.figures(usage.waits(waitsBy.get())) : usage.figures())
                        .stream()
                                .map(figure -> Widgets.figure(figure.name(), figure.value(), figure.remark()))
                                .toArray(VBox[]::new)));
        content.replace(
                top,
                Widgets.tall(
                        switch (tab.get()) {
                            case HOURS -> hours(usage, top);
                            case WAITS -> waits(usage, top);
                            case OUTAGES -> outages(usage);
                        }));
    }

    private Region hours(PeriodUsage usage, TextPane top) {
        Ledger ledger = usage.ledger(ledgerKey());
        ChartView chart = new ChartView(UsageChart.of(usage, ledgerKey()), ledgerKey(), colors);
        chart.minHeightProperty().bind(view().heightProperty().multiply(0.27));
        boolean byJob = hoursBy.get() == Key.JOB;
        top.add(
                chart,
                Widgets.row(
                        12,
                        hoursKeys,
                        Widgets.label(
                                byJob
                                        ? "The jobs that left most GPU-hours idle. A double click copies a note for the owner."
                                        : ("Used is the measured part, weighted by its load. " + usage.statesSentence())
                                                .strip(),
                                "muted",
                                "fine")));
        if (!byJob) {
            return UsageTables.of(ledger);
        }
        TableView<Ledger.Waste> jobs = UsageTables.ofJobs(ledger, state.now.get());
        Tables.onOpen(
                jobs,
                waste -> ui.exports()
                        .copy(
                                waste.noteForOwner(),
                                "a note for " + Words.printable(waste.run().user())));
        return jobs;
    }

    private Region waits(PeriodUsage usage, TextPane top) {
        top.addText(Waits.SPLIT_ADVICE, "muted", "fine");
        top.add(waitsKeys);
        return UsageTables.of(usage.waits(waitsBy.get()));
    }

    private Region outages(PeriodUsage usage) {
        Set<String> matching = Set.copyOf(Node.names(state.filteredNodes()));
        TableView<Downtime.Outage> table = UsageTables.ofOutages(
                usage.downtime().stream()
                        .flatMap(known -> known.outages().stream())
                        .filter(one -> usage.filter().isEmpty()
                                || matching.contains(one.event().node())),
                usage.downtime().isPresent(),
                state.now.get());
        Tables.onOpen(table, outage -> {
            state.select(List.of(outage.event().node()));
            ui.actions().run(ActionId.TIMELINE);
        });
        return table;
    }
}
