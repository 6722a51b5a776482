package gresdeck.app.ui.common;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;

/** Lets the admin hide, move, size and sort a table's columns, and remembers the result. */
public final class Columns<T> {
    private static final Pattern STORED =
            Pattern.compile("(.+):(\\d{1,4}):(shown|hidden|auto):(|ASCENDING|DESCENDING)");
    private static final int ROOM_FOR_ALL = 1050;

    private final TableView<T> table;
    /** Those that follow the table's width, until the admin decides on them. */
    private final Set<TableColumn<T, ?>> automatic;

    private boolean fitting;

    private Columns(TableView<T> table, List<TableColumn<T, ?>> onlyWhenWide) {
        this.table = table;
        automatic = new HashSet<>(onlyWhenWide);
    }

    public static <T> void manage(TableView<T> table, Workspace workspace, List<TableColumn<T, ?>> onlyWhenWide) {
        Columns<T> columns = new Columns<>(table, onlyWhenWide);
        table.setTableMenuButtonVisible(true);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        columns.offerMenu(workspace.actions);
        workspace.choices.keep("columns-" + table.getId(), columns::restore, columns::describe);
        Workspace.follow(columns::fit, table.widthProperty());
        onlyWhenWide.forEach(column -> column.visibleProperty().addListener((property, before, after) -> {
            if (!columns.fitting) {
                columns.automatic.remove(column);
            }
        }));
    }

    /** The table's own button is as narrow as its scroll bar, and no key reaches it. */
    private void offerMenu(Actions actions) {
        ContextMenu menu = new ContextMenu();
        for (TableColumn<T, ?> column : table.getColumns()) {
            CheckMenuItem item = new CheckMenuItem(column.getText());
            item.selectedProperty().bindBidirectional(column.visibleProperty());
            menu.getItems().add(item);
            column.setContextMenu(menu);
        }
        actions.add(
                "columns-" + table.getId(),
                "View",
                "Choose the columns of the " + table.getAccessibleText() + " table…",
                "",
                () -> table.getScene() != null,
                () -> menu.show(
                        table,
                        javafx.geometry.Side.TOP,
                        16,
                        40 + 30 * menu.getItems().size()));
    }

    private void fit() {
        fitting = true;
        automatic.forEach(column -> column.setVisible(table.getWidth() > ROOM_FOR_ALL));
        fitting = false;
    }

    /** Widths are in proportion to those first given, so that they suit a window of any size. */
    private String describe() {
        List<TableColumn<T, ?>> shown = table.getVisibleLeafColumns();
        double scale = shown.stream().mapToDouble(TableColumn::getPrefWidth).sum()
                / Math.max(1, shown.stream().mapToDouble(TableColumn::getWidth).sum());
        return table.getColumns().stream()
                .map(column -> String.join(
                        ":",
                        column.getText(),
                        Long.toString(
                                Math.round(column.isVisible() ? column.getWidth() * scale : column.getPrefWidth())),
                        automatic.contains(column) ? "auto" : column.isVisible() ? "shown" : "hidden",
                        table.getSortOrder().contains(column)
                                ? column.getSortType().name()
                                : ""))
                .collect(Collectors.joining("|"));
    }

    private void restore(String text) {
        List<TableColumn<T, ?>> order = new ArrayList<>();
        List<TableColumn<T, ?>> rest = new ArrayList<>(table.getColumns());
        List<TableColumn<T, ?>> sorted = new ArrayList<>();
        Stream.of(text.split("\\|"))
                .map(STORED::matcher)
                .filter(Matcher::matches)
                .forEach(stored -> rest.stream()
                        .filter(column -> column.getText().equals(stored.group(1)))
                        .findFirst()
                        .ifPresent(column -> {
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
                        }));
        order.addAll(rest);
        table.getColumns().setAll(order);
        table.getSortOrder().setAll(sorted);
    }
}
