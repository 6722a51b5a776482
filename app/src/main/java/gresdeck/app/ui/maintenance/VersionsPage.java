package gresdeck.app.ui.maintenance;

import static gresdeck.app.ui.state.Listeners.follow;
import static gresdeck.app.ui.state.Listeners.onChange;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.app.ui.screen.Columns;
import gresdeck.app.ui.screen.Page;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.CardReadings;
import gresdeck.app.ui.state.Coloring;
import gresdeck.app.ui.state.PageId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.tasks.SerialTask;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.cluster.NodeLabel;
import gresdeck.model.cluster.TargetVersion;
import gresdeck.model.inventory.Inventory;
import gresdeck.model.query.Filter;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javafx.css.PseudoClass;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.layout.VBox;

/** The inventory as a table. The nodes of the selected rows can go straight into a campaign. */
public final class VersionsPage extends Page {
    private final TableView<Inventory.Row> table = Widgets.styled(new TableView<>(), Styles.DENSE, Tweaks.EDGE_TO_EDGE);
    private final Label summary = Widgets.label("", "muted");

    private final CardReadings readings;
    private final SerialTask task;

    public VersionsPage(ViewState state, UiServices ui, CardReadings readings) {
        super(PageId.VERSIONS, state, ui);
        this.readings = readings;
        task = new SerialTask(ui.connection().tasks(), this::fill);
        table.setId("inventory");
        table.setAccessibleText("Versions");
        table.setFixedCellSize(30);
        table.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        table.getColumns()
                .addAll(List.of(
                        Tables.text(ColumnId.ITEM, 90, row -> row.item().title),
                        Tables.text(ColumnId.VALUE, 150, row -> row.value().isEmpty() ? "not read" : row.value()),
                        Tables.text(ColumnId.USUAL, 150, row -> row.isOdd() ? row.usual() : ""),
                        Tables.text(
                                ColumnId.GPU_TYPES,
                                150,
                                row -> Words.some(List.of(row.types().split(", ")), 2)),
                        Tables.count(ColumnId.COUNT, 60, row -> row.nodes().size()),
                        Tables.text(ColumnId.NODES, 460, row -> Hostlist.fold(row.nodes()))));
        Columns.manage(Columns.TableId.INVENTORY, table, ui, List.of());
        table.setRowFactory(unused -> {
            TableRow<Inventory.Row> row = new TableRow<>();
            row.itemProperty()
                    .subscribe(item -> row.pseudoClassStateChanged(
                            PseudoClass.getPseudoClass("waiting"), item != null && item.isOdd()));
            return row;
        });

        Button onMap = Widgets.button("Show on map", () -> {
            state.select(chosen());
            state.coloring.set(Coloring.DRIFT);
            ui.actions().run(ActionId.SHOW_ON_MAP);
        });
        Button maintain = Widgets.button(
                "maintain-stragglers", "Maintain these nodes…", () -> MaintenanceActions.maintain(state, ui, chosen()));
        follow(
                () -> maintain.setDisable(chosen().isEmpty() || !ui.connection().canChange()),
                table.getSelectionModel().selectedItemProperty(),
                state.clusterProperty());
        setContent(
                table::requestFocus,
                new VBox(Widgets.tall(table), Widgets.paneFoot(summary, Widgets.spacer(), onMap, maintain)));
        onChange(
                this::fill,
                state.page,
                state.clusterProperty(),
                state.filter,
                readings.revision,
                ui.connection().historyProperty());
    }

    private List<String> chosen() {
        return table.getSelectionModel().getSelectedItems().stream()
                .filter(Objects::nonNull)
                .flatMap(row -> row.nodes().stream())
                .distinct()
                .toList();
    }

    private void fill() {
        if (task.deferIfBusy() || !isShowing()) {
            return;
        }
        Filter filter = state.filter.get();
        Map<String, TargetVersion> targets = Campaign.targets(ui.connection().history());
        ui.connection()
                .ifRead((session, cluster) -> task.run(
                        () -> Inventory.of(filter.nodesOf(cluster), session.gpus()::latest, targets)
                                .rows(),
                        rows -> show(rows, targets),
                        ui.notices()::warn));
    }

    private static String progress(List<Inventory.Row> rows, Map<String, TargetVersion> targets) {
        return targets.values().stream()
                .distinct()
                .map(target -> {
                    long reached = rows.stream()
                            .filter(row -> row.item() == target.item() && target.isMetBy(row.value()))
                            .flatMap(row -> row.nodes().stream())
                            .filter(node -> target.equals(targets.get(node)))
                            .count();
                    return " · " + reached + " of " + Collections.frequency(targets.values(), target)
                            + " at the target, " + target.describe();
                })
                .collect(joining());
    }

    private void show(List<Inventory.Row> rows, Map<String, TargetVersion> targets) {
        if (!Set.copyOf(rows).equals(Set.copyOf(table.getItems()))) {
            Set<Key> selected = table.getSelectionModel().getSelectedItems().stream()
                    .map(VersionsPage::key)
                    .collect(toSet());
            table.getItems().setAll(rows);
            table.sort();
            table.getItems().stream()
                    .filter(row -> selected.contains(key(row)))
                    .forEach(table.getSelectionModel()::select);
        }
        long odd = rows.stream()
                .filter(Inventory.Row::isOdd)
                .flatMap(row -> row.nodes().stream())
                .distinct()
                .count();
        long unread = state.filteredNodes().stream()
                .filter(node -> !node.gpus().isEmpty()
                        && readings.of(node.name())
                                .filter(scan -> !scan.cards().isEmpty())
                                .isEmpty())
                .count();
        summary.setText(Words.count(odd, "node") + " unlike the rest"
                + (unread == 0 ? "" : " · " + unread + " not read") + progress(rows, targets));
    }

    private record Key(NodeLabel item, String types, String value) {}

    private static Key key(Inventory.Row row) {
        return new Key(row.item(), row.types(), row.value());
    }
}
