package gresdeck.app.ui.config;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.app.ui.widgets.Tables;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.EditPartition;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.query.PartitionRow;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableView;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The running partitions, and all settings of the chosen one. */
final class PartitionsPane extends VBox {
    private final ViewState state;
    private final TableView<PartitionRow> table = Widgets.styled(new TableView<>(), Styles.DENSE);
    private final FlowPane settings = Widgets.styled(new FlowPane(18, 4), "pane-body");
    private final Button create;
    private final Button change;
    private final Button delete;
    private final UiServices ui;

    PartitionsPane(ViewState state, UiServices ui) {
        this.state = state;
        this.ui = ui;
        table.setId("partitions");
        table.setAccessibleText("Partitions");
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        table.setPlaceholder(Widgets.label("No partition was read.", "muted"));
        table.getColumns()
                .addAll(List.of(
                        Tables.text(ColumnId.PARTITION, 120, PartitionRow::title),
                        Tables.text(
                                ColumnId.STATE,
                                80,
                                row -> Words.lower(row.partition().setting("State"))),
                        Tables.text(ColumnId.NODES, 220, row -> Hostlist.fold(row.nodes())),
                        Tables.count(ColumnId.GPUS, 80, PartitionRow::gpus),
                        Tables.count(ColumnId.RUNNING, 80, PartitionRow::running),
                        Tables.count(ColumnId.WAITING, 80, PartitionRow::waiting),
                        Tables.text(
                                ColumnId.TIME_LIMIT, 110, row -> row.partition().setting("MaxTime"))));
        create = Widgets.button("partition-create", "New…", () -> ui.actions().run(ActionId.PARTITION_CREATE));
        change = Widgets.button(
                "partition-change",
                "Change…",
                () -> chosen().ifPresent(
                                row -> PartitionForm.change(ui, row.partition().name())));
        delete = Widgets.button(
                "partition-delete",
                "Delete…",
                () -> chosen().ifPresent(row -> ConfigActions.review(
                        ui,
                        "Delete",
                        EditPartition.of(
                                EditPartition.Verb.DELETE, row.partition().name(), List.of()))));
        table.setOnMouseClicked(event -> {
            if (event.getClickCount() == 2) {
                change.fire();
            }
        });
        ScrollPane details = Widgets.scrolling(settings);
        details.setPrefHeight(190);
        details.setMinHeight(USE_PREF_SIZE);
        getChildren()
                .addAll(
                        Widgets.tall(table),
                        details,
                        Widgets.paneFoot(
                                create,
                                change,
                                delete,
                                Widgets.spacer(),
                                Widgets.label(
                                        "Or drag nodes onto a partition's heading on the map.", "muted", "fine")));
        follow(this::showChosen, table.getSelectionModel().selectedItemProperty());
    }

    private Optional<PartitionRow> chosen() {
        return Optional.ofNullable(table.getSelectionModel().getSelectedItem());
    }

    void focus() {
        table.requestFocus();
    }

    /** A reading without partitions gets them from the files. */
    void fill(ConfigSet files) {
        List<PartitionRow> rows = state.cluster()
                .map(cluster -> PartitionRow.of(ConfiguredCluster.completed(cluster, files)))
                .orElse(List.of());
        if (!Set.copyOf(rows).equals(Set.copyOf(table.getItems()))) {
            Optional<String> kept = chosen().map(row -> row.partition().name());
            table.getItems().setAll(rows);
            table.sort();
            rows.stream()
                    .filter(row -> kept.equals(Optional.of(row.partition().name())))
                    .findFirst()
                    .or(() -> rows.stream().findFirst())
                    .ifPresent(table.getSelectionModel()::select);
        }
        showChosen();
    }

    private void showChosen() {
        boolean canEdit = ConfigActions.canEdit(ui);
        create.setDisable(!canEdit);
        Stream.of(change, delete).forEach(button -> button.setDisable(!canEdit || chosen().isEmpty()));
        settings.getChildren()
                .setAll(chosen().stream()
                        .flatMap(row -> new TreeMap<>(row.partition().settings()).entrySet().stream())
                        .filter(setting -> !setting.getKey().matches("PartitionName|Nodes|NodeIndices")
                                && !setting.getValue().isEmpty())
                        .map(setting -> {
                            HBox cell = Widgets.row(
                                    6,
                                    Widgets.fixed(Words.printable(setting.getKey()), "muted", "fine"),
                                    Widgets.label(Widgets.clip(setting.getValue(), 90), "fine"));
                            cell.setMinWidth(190);
                            return cell;
                        })
                        .toList());
    }
}
