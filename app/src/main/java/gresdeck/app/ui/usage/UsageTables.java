package gresdeck.app.ui.usage;

import static java.util.Objects.requireNonNullElse;

import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Downtime;
import gresdeck.model.usage.Ledger;
import gresdeck.model.usage.PeriodUsage;
import gresdeck.model.usage.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import javafx.collections.transformation.SortedList;
import javafx.css.PseudoClass;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;

/** The tables of the Usage screen. */
final class UsageTables {
    private UsageTables() {}

    /** The total is the first row, and stays there however the table is sorted. */
    private static <T> TableView<T> table(
            String id,
            String name,
            Stream<T> rows,
            boolean hasTotal,
            String whyEmpty,
            List<TableColumn<T, ?>> columns) {
        ObservableList<T> items = FXCollections.observableArrayList(rows.toList());
        TableView<T> table = Tables.of(id, name, items);
        Predicate<T> isTotal = row -> hasTotal && row.equals(items.get(0));
        ((SortedList<T>) table.getItems())
                .comparatorProperty()
                .bind(table.comparatorProperty()
                        .map(order -> Comparator.comparing((T row) -> !isTotal.test(row))
                                .thenComparing(order)));
        table.getColumns().addAll(columns);
        table.setPlaceholder(Widgets.label(whyEmpty, "muted"));
        table.setRowFactory(unused -> {
            TableRow<T> row = new TableRow<>();
            row.itemProperty()
                    .subscribe(item -> row.pseudoClassStateChanged(
                            PseudoClass.getPseudoClass("total"), item != null && isTotal.test(item)));
            return row;
        });
        return table;
    }

    private static <T> TableColumn<T, ?> hours(ColumnId id, Function<T, Optional<Double>> value) {
        return Tables.figure(
                id,
                120,
                row -> value.apply(row).orElse(-1.0),
                row -> value.apply(row).map(Ledger::hours).orElse("not known"));
    }

    private static <T> TableColumn<T, ?> percent(ColumnId id, Function<T, Optional<Double>> share) {
        return Tables.figure(
                id,
                80,
                row -> share.apply(row).orElse(-1.0),
                row -> share.apply(row).map(PeriodUsage::percent).orElse("–"));
    }

    private static TableColumn<Waits.Row, ?> wait(
            ColumnId id, double width, Function<Waits.Row, Optional<Duration>> value) {
        return Tables.figure(
                id,
                width,
                row -> value.apply(row).map(Duration::toSeconds).orElse(-1L),
                row -> Waits.text(value.apply(row)));
    }

    static TableView<Ledger.Row> of(Ledger ledger) {
        double all = ledger.gpuHours();
        return table(
                "ledger",
                "GPU-hours",
                Stream.concat(
                        Stream.of(new Ledger.Row("Total", all, ledger.load(), List.of()))
                                .filter(total -> all > 0),
                        ledger.rows().stream()),
                true,
                "No job held a GPU in this period.",
                List.of(
                        Tables.text(ColumnId.NAME, 200, Ledger.Row::key),
                        hours(ColumnId.HELD, row -> Optional.of(row.gpuHours())),
                        percent(ColumnId.SHARE, row -> Optional.of(row.gpuHours() / all)),
                        hours(ColumnId.MEASURED, row -> Optional.of(row.load().covered() / 3600)),
                        hours(ColumnId.USED, row -> row.load().usedHours()),
                        percent(ColumnId.LOAD, row -> row.load().share())));
    }

    static TableView<Ledger.Waste> ofJobs(Ledger ledger, Instant now) {
        return table(
                "waste",
                "The jobs that left most GPU-hours idle",
                ledger.waste().stream(),
                false,
                "No measured job ran below half load.",
                List.of(
                        Tables.text(ColumnId.JOB, 90, one -> one.run().label()),
                        Tables.text(ColumnId.USER, 100, one -> one.run().user()),
                        Tables.text(ColumnId.NODES, 140, one -> one.run().nodeList()),
                        Tables.text(
                                ColumnId.ENDED,
                                140,
                                one -> Optional.ofNullable(one.run().end())
                                        .map(end -> Times.clock(end, now))
                                        .orElse("still running")),
                        hours(ColumnId.HELD, one -> Optional.of(one.held() / 3600)),
                        percent(ColumnId.LOAD, one -> one.load().share()),
                        hours(ColumnId.IDLE_HOURS, one -> Optional.of(one.idleHours()))));
    }

    static TableView<Waits.Row> of(Waits waits) {
        Function<Double, Optional<Double>> split = hours -> Optional.of(hours).filter(unused -> waits.hasSplit());
        Waits.Row all = waits.total();
        return table(
                "waits",
                "Waits",
                Stream.concat(Stream.of(all).filter(total -> !waits.rows().isEmpty()), waits.rows().stream()),
                true,
                "No job waited or started in this period.",
                List.of(
                        Tables.text(ColumnId.NAME, 130, row -> row.equals(all) ? "Total" : row.key()),
                        Tables.count(ColumnId.STARTED, 75, Waits.Row::started),
                        wait(ColumnId.MEDIAN, 80, Waits.Row::median),
                        wait(ColumnId.P95, 80, Waits.Row::p95),
                        Tables.count(ColumnId.STILL_WAITING, 95, Waits.Row::waiting),
                        Tables.count(ColumnId.CANCELLED, 85, Waits.Row::cancelled),
                        wait(ColumnId.LONGEST, 125, Waits.Row::longestUnstarted),
                        hours(ColumnId.WITH_FREE, row -> split.apply(row.hoursWithFreeGpus())),
                        hours(ColumnId.WITHOUT_FREE, row -> split.apply(row.hoursWithoutFreeGpus()))));
    }

    static TableView<Downtime.Outage> ofOutages(Stream<Downtime.Outage> outages, boolean areKnown, Instant now) {
        return table(
                "outages",
                "Outages",
                outages,
                false,
                areKnown
                        ? "slurmdbd has no such node as down or drained in this period."
                        : "When nodes were down is not known.",
                List.of(
                        Tables.text(ColumnId.NODE, 90, one -> one.event().node()),
                        Tables.text(
                                ColumnId.STATE,
                                80,
                                one -> Words.lower(one.event().kind().name())),
                        Tables.figure(
                                ColumnId.FROM,
                                130,
                                one -> one.event().start().getEpochSecond(),
                                one -> Times.clock(one.event().start(), now)),
                        Tables.figure(
                                ColumnId.UNTIL,
                                130,
                                one -> requireNonNullElse(one.event().end(), Instant.MAX)
                                        .getEpochSecond(),
                                one -> Optional.ofNullable(one.event().end())
                                        .map(end -> Times.clock(end, now))
                                        .orElse("not over")),
                        hours(ColumnId.LOST, one -> Optional.of(one.gpuHours())),
                        Tables.text(ColumnId.REASON, 260, one -> one.event().reason()),
                        Tables.text(ColumnId.USER, 70, one -> one.event().user()),
                        Tables.text(
                                ColumnId.JOBS_ENDED,
                                160,
                                one -> Words.some(
                                        one.failures().stream()
                                                .map(run -> run.label() + " (" + run.user() + ")")
                                                .toList(),
                                        3))));
    }
}
