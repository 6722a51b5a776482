package gresdeck.app.ui.screen;

import static gresdeck.app.ui.state.Listeners.follow;

import gresdeck.app.ui.widgets.ColumnId;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javafx.geometry.Side;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;

/** Lets the admin hide, move, size and sort a table's columns, and remembers the result. */
public final class Columns<T> {
    private static final Pattern STORED =
            Pattern.compile("(.+):(\\d{1,4}):(shown|hidden|auto):(|ASCENDING|DESCENDING)");
    /** The tables whose columns are remembered. */
    public enum TableId {
        QUEUE,
        JOBS,
        GPU_TABLE,
        INVENTORY
    }

    private static final int WIDE_TABLE = 1050;
    /** Narrower than this, columns cut their numbers short. */
    private static final double LEAST_SCALE = 0.96;

    private final TableView<T> table;
    /** The columns that are shown only in a wide table, until the admin shows or hides them. */
    private final Set<TableColumn<T, ?>> automatic;

    private boolean fitting;

    private Columns(TableView<T> table, List<TableColumn<T, ?>> onlyWhenWide) {
        this.table = table;
        automatic = new HashSet<>(onlyWhenWide);
    }

    public static <T> void manage(TableId id, TableView<T> table, UiServices ui, List<TableColumn<T, ?>> onlyWhenWide) {
        Columns<T> columns = new Columns<>(table, onlyWhenWide);
        table.setTableMenuButtonVisible(true);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        columns.offerMenu(id, ui.actions());
        ui.preferences()
                .keep("columns-" + Words.lower(id.name()).replace('_', '-'), columns::restore, columns::describe);
        follow(columns::fit, table.widthProperty());
        onlyWhenWide.forEach(column -> column.visibleProperty().addListener((property, before, after) -> {
            if (!columns.fitting) {
                columns.automatic.remove(column);
            }
        }));
    }

    /** Adds a column menu, because the table's own menu button is tiny and cannot be reached by keyboard. */
    private void offerMenu(TableId id, Actions actions) {
        ContextMenu menu = new ContextMenu();
        for (TableColumn<T, ?> column : table.getColumns()) {
            CheckMenuItem item = new CheckMenuItem(column.getText());
            item.selectedProperty().bindBidirectional(column.visibleProperty());
            menu.getItems().add(item);
            column.setContextMenu(menu);
        }
        actions.define(id, "View", "Choose the columns of the " + table.getAccessibleText() + " table…")
                .when(() -> table.getScene() != null)
                .does(() ->
                        menu.show(table, Side.TOP, 16, 40 + 30 * menu.getItems().size()));
    }

    private void fit() {
        fitting = true;
        double wanted = table.getColumns().stream()
                .filter(column -> column.isVisible() || automatic.contains(column))
                .mapToDouble(TableColumn::getPrefWidth)
                .sum();
        automatic.forEach(column -> column.setVisible(table.getWidth() > Math.max(WIDE_TABLE, wanted * LEAST_SCALE)));
        fitting = false;
    }

    /** Widths are scaled to the sum of the preferred widths, so that they suit a window of any size. */
    private String describe() {
        List<TableColumn<T, ?>> shown = table.getVisibleLeafColumns();
        double scale = shown.stream().mapToDouble(TableColumn::getPrefWidth).sum()
                / Math.max(1, shown.stream().mapToDouble(TableColumn::getWidth).sum());
        return table.getColumns().stream()
                .map(column -> describe(column, scale))
                .collect(Collectors.joining("|"));
    }

    private String describe(TableColumn<T, ?> column, double scale) {
        long width = Math.round(column.isVisible() ? column.getWidth() * scale : column.getPrefWidth());
        String visibility = automatic.contains(column) ? "auto" : column.isVisible() ? "shown" : "hidden";
        String sort =
                table.getSortOrder().contains(column) ? column.getSortType().name() : "";
        return column.getUserData() + ":" + width + ":" + visibility + ":" + sort;
    }

    private void restore(String text) {
        List<TableColumn<T, ?>> rest = new ArrayList<>(table.getColumns());
        List<TableColumn<T, ?>> order = new ArrayList<>();
        List<TableColumn<T, ?>> sorted = new ArrayList<>();
        for (String entry : text.split("\\|", -1)) {
            Matcher stored = STORED.matcher(entry);
            TableColumn<T, ?> column = stored.matches()
                    ? rest.stream()
                            .filter(one -> ((ColumnId) one.getUserData()).isStoredAs(stored.group(1)))
                            .findFirst()
                            .orElse(null)
                    : null;
            if (column == null) {
                continue;
            }
            rest.remove(column);
            order.add(column);
            column.setPrefWidth(Integer.parseInt(stored.group(2)));
            if (!stored.group(3).equals("auto")) {
                automatic.remove(column);
                column.setVisible(stored.group(3).equals("shown"));
            }
            if (!stored.group(4).isEmpty()) {
                column.setSortType(TableColumn.SortType.valueOf(stored.group(4)));
                sorted.add(column);
            }
        }
        order.addAll(rest);
        table.getColumns().setAll(order);
        table.getSortOrder().setAll(sorted);
    }
}
