package gresdeck.app.ui.gpus;

import static gresdeck.app.ui.state.Listeners.follow;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.screen.Columns;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.Selection;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuSettings;
import gresdeck.model.setting.WantedSettings;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.InvalidationListener;
import javafx.css.PseudoClass;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import org.jspecify.annotations.Nullable;

/** A row for each GPU that the filter shows. Its selection is the window's, down to single GPUs. */
final class GpuTable extends TableView<GpuTable.Row> {
    record Row(Node node, Gpu gpu) {
        record Key(String node, int index) {}

        Key key() {
            return new Key(node.name(), gpu.index());
        }
    }

    private final ViewState state;
    private final CardReadings readings;

    private final TableColumn<Row, String> nodeColumn =
            Tables.text(ColumnId.NODE, 80, row -> row.node().name());
    private boolean filling;

    GpuTable(ViewState state, UiServices ui, CardReadings readings) {
        this.state = state;
        this.readings = readings;
        setId("gpu-table");
        getStyleClass().addAll(Styles.DENSE, Tweaks.EDGE_TO_EDGE);
        setFixedCellSize(30);
        getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        setAccessibleText("GPUs");
        setPlaceholder(Widgets.placeholder("No GPUs", "No node that the filter shows has one."));
        TableColumn<Row, String> device =
                column(ColumnId.DEVICE, 104, resolved -> resolved.file().replaceAll(".*/", ""));
        TableColumn<Row, String> vendorIndex = column(
                ColumnId.VENDOR_INDEX,
                84,
                resolved -> resolved.card() == null
                        ? ""
                        : Integer.toString(resolved.card().index()));
        TableColumn<Row, String> uuid = column(ColumnId.UUID, 112, ResolvedGpu::uuid);
        Stream.of(device, vendorIndex, uuid).forEach(column -> column.setVisible(false));
        TableColumn<Row, String> load = column(ColumnId.LOAD, 90, resolved -> resolved.text(Metric.LOAD));
        load.setCellFactory(unused -> new LoadCell());
        List<TableColumn<Row, String>> whenWide = List.of(
                column(ColumnId.MEMORY, 74, resolved -> resolved.text(Metric.MEMORY_USED)),
                column(ColumnId.TEMPERATURE, 62, resolved -> resolved.text(Metric.TEMPERATURE)),
                column(ColumnId.POWER, 66, resolved -> resolved.text(Metric.POWER)));
        Stream.concat(Stream.of(load, vendorIndex), whenWide.stream())
                .forEach(column -> column.getStyleClass().add("number"));
        TableColumn<Row, String> persistence =
                live(ColumnId.PERSISTENCE, 100, row -> setting(row, GpuSettings.PERSISTENCE));
        getColumns()
                .addAll(List.of(
                        nodeColumn,
                        Tables.count(ColumnId.IDX, 48, row -> row.gpu().index()),
                        Tables.text(ColumnId.TYPE, 80, row -> row.gpu().typeLabel()),
                        device,
                        vendorIndex,
                        uuid,
                        Tables.text(
                                ColumnId.HELD_BY,
                                140,
                                row -> row.gpu().holders().isEmpty()
                                                || row.gpu().hasHiddenHolder()
                                        ? row.gpu().holderSummary()
                                        : row.gpu().holders().stream()
                                                .map(holder -> NodeTexts.holder(row.gpu(), holder))
                                                .collect(joining("; "))),
                        load));
        getColumns().addAll(whenWide);
        getColumns()
                .addAll(List.of(
                        live(ColumnId.COMPUTE_MODE, 170, row -> setting(row, ComputeMode.SETTING_ID)),
                        live(ColumnId.POWER_LIMIT, 100, row -> setting(row, GpuSettings.POWER_LIMIT)),
                        persistence,
                        live(ColumnId.MPS, 110, row -> setting(row, GpuGoal.MPS))));
        Columns.manage(
                Columns.TableId.GPU_TABLE,
                this,
                ui,
                List.copyOf(
                        Stream.concat(whenWide.stream(), Stream.of(persistence)).toList()));
        setRowFactory(table -> {
            TableRow<Row> row = new TableRow<>();
            follow(
                    () -> row.pseudoClassStateChanged(
                            PseudoClass.getPseudoClass("waiting"),
                            row.getItem() != null && needsAttention(row.getItem())),
                    row.itemProperty(),
                    readings.revision);

            follow(
                    () -> row.pseudoClassStateChanged(
                            PseudoClass.getPseudoClass("unusual"), row.getItem() != null && hasOwnMode(row.getItem())),
                    row.itemProperty(),
                    readings.revision);
            row.itemProperty()
                    .subscribe(item -> row.pseudoClassStateChanged(
                            PseudoClass.getPseudoClass("first"),
                            item != null && item.gpu().index() == 0));
            return row;
        });
        getSelectionModel().getSelectedItems().addListener((InvalidationListener) changed -> share());
        state.selection.addListener((property, before, after) -> {
            if (!filling) {
                adopt();
            }
        });
    }

    /** Shows a percentage as a bar behind its text. */
    private static final class LoadCell extends TableCell<Row, String> {
        @Override
        protected void updateItem(@Nullable String text, boolean empty) {
            super.updateItem(text, empty);
            setText(text);
            String percent = text == null ? "" : text.replaceAll("\\D", "");
            setStyle(
                    percent.isEmpty()
                            ? ""
                            : "-fx-background-insets: 5 2; -fx-background-color: linear-gradient(to right,"
                                    + " -color-accent-muted " + percent + "%, transparent " + percent + "%)");
        }
    }

    private TableColumn<Row, String> column(ColumnId id, double width, Function<ResolvedGpu, String> text) {
        return live(
                id,
                width,
                row -> readings.of(row.node().name())
                        .map(scan -> text.apply(scan.gpu(row.gpu().index())))
                        .orElse(""));
    }

    /** Its cells follow the readings themselves, as refresh() would make all of them anew and leak the old ones. */
    private TableColumn<Row, String> live(ColumnId id, double width, Function<Row, String> text) {
        TableColumn<Row, String> column = Tables.text(id, width, text);
        column.setCellValueFactory(
                cell -> readings.revision.map(edition -> Words.printable(text.apply(cell.getValue()))));
        return column;
    }

    private String setting(Row row, String id) {
        // Why a card cannot be read is said only in the first of these columns.
        boolean explains = id.equals(GpuSettings.ALL.get(0).id());
        Optional<NodeScan> scan = readings.of(row.node().name());
        if (scan.isEmpty() || !row.node().isAwake()) {
            return !explains
                    ? ""
                    : row.node().isAwake() ? "reading…" : row.node().state().label() + ", not asked";
        }
        ResolvedGpu resolved = scan.get().gpu(row.gpu().index());
        if (!resolved.isNvidia()) {
            return resolved.card() != null ? "n/a (AMD)" : explains ? "cannot be read" : "";
        }
        return WantedSettings.actual(id, scan.get(), resolved)
                + drift(row).stream()
                        .filter(drift -> drift.setting().equals(id))
                        .findFirst()
                        .map(drift -> " ≠ " + drift.wanted())
                        .orElse("");
    }

    private List<WantedSettings.Drift> drift(Row row) {
        return readings.of(row.node().name())
                .map(scan -> WantedSettings.drift(
                        readings.wantedOn(scan.node()), scan, scan.gpu(row.gpu().index())))
                .orElse(List.of());
    }

    boolean differs(Row row) {
        return !drift(row).isEmpty();
    }

    private boolean hasOwnMode(Row row) {
        return readings.of(row.node().name())
                .flatMap(scan -> scan.gpu(row.gpu().index()).mode())
                .filter(mode -> mode != ComputeMode.DEFAULT)
                .isPresent();
    }

    private boolean needsAttention(Row row) {
        return differs(row)
                || readings.of(row.node().name())
                        .filter(scan -> scan.gpu(row.gpu().index()).card() == null)
                        .isPresent();
    }

    Collection<String> nodesInView() {
        return lookupAll(".table-row-cell").stream()
                .flatMap(cell ->
                        cell.isVisible() && cell instanceof TableRow<?> shown && shown.getItem() instanceof Row row
                                ? Stream.of(row.node().name())
                                : Stream.empty())
                .distinct()
                .toList();
    }

    /** Keeps the same GPUs selected across a refresh. */
    void fill() {
        Set<Row.Key> chosen =
                getSelectionModel().getSelectedItems().stream().map(Row::key).collect(toSet());
        filling = true;
        getItems()
                .setAll(state.filteredNodes().stream()
                        .flatMap(node -> node.gpus().stream()
                                .filter(state.filter.get()::highlights)
                                .map(gpu -> new Row(node, gpu)))
                        .toList());
        sort();
        int longestName = getItems().stream()
                .mapToInt(row -> row.node().name().length())
                .max()
                .orElse(0);
        // Two nodes whose names are cut may look alike, and here that would change the wrong card.
        nodeColumn.setMinWidth(Math.min(200, 16 + 8 * longestName));
        filling = false;
        select(row -> chosen.contains(row.key()));
    }

    void adopt() {
        Selection selection = state.selection.get();
        select(row -> selection.nodes().contains(row.node().name())
                && (selection.gpu() == null || selection.gpu() == row.gpu().index()));
    }

    private void select(Predicate<Row> wanted) {
        filling = true;
        getSelectionModel().clearSelection();
        int[] indices = IntStream.range(0, getItems().size())
                .filter(index -> wanted.test(getItems().get(index)))
                .toArray();
        if (indices.length > 0) {
            getSelectionModel().selectIndices(indices[0], indices);
        }
        filling = false;
    }

    private void share() {
        if (!filling) {
            List<Row> chosen = List.copyOf(getSelectionModel().getSelectedItems());
            filling = true;
            state.selection.set(
                    chosen.size() == 1
                            ? Selection.ofGpu(
                                    chosen.get(0).node().name(),
                                    chosen.get(0).gpu().index())
                            : Selection.of(chosen.stream()
                                    .map(row -> row.node().name())
                                    .toList()));
            filling = false;
        }
    }
}
