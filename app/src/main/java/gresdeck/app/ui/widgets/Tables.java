package gresdeck.app.ui.widgets;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.collections.ObservableList;
import javafx.collections.transformation.SortedList;
import javafx.scene.Node;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import org.jspecify.annotations.Nullable;

/** Creates tables and their columns. */
public final class Tables {
    /** A cell shows the text, and sorts by the value. */
    public record Figure(double value, String text) {
        @Override
        public String toString() {
            return text;
        }
    }

    private Tables() {}

    /** The rows are sorted as the admin has chosen, and keep their own order otherwise. */
    public static <T> TableView<T> of(String id, String name, ObservableList<T> rows) {
        return setUp(new TableView<>(), id, name, rows);
    }

    public static <T> TableView<T> setUp(TableView<T> table, String id, String name, ObservableList<T> rows) {
        Widgets.styled(table, Styles.DENSE, Tweaks.EDGE_TO_EDGE).setId(id);
        table.setAccessibleText(name);
        table.setFixedCellSize(30);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        SortedList<T> sorted = new SortedList<>(rows);
        sorted.comparatorProperty().bind(table.comparatorProperty());
        table.setItems(sorted);
        return table;
    }

    private static <T, V> TableColumn<T, V> column(ColumnId id, double width, Function<T, V> value) {
        TableColumn<T, V> column = new TableColumn<>(id.title);
        column.setUserData(id);
        column.setPrefWidth(width);
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(value.apply(cell.getValue())));
        return column;
    }

    public static <T> TableColumn<T, String> text(ColumnId id, double width, Function<T, String> text) {
        TableColumn<T, String> column = column(id, width, row -> Words.printable(text.apply(row)));
        column.setComparator(NaturalOrder.NAMES);
        return column;
    }

    /** Right-aligned. */
    public static <T> TableColumn<T, Figure> figure(
            ColumnId id, double width, ToDoubleFunction<T> value, Function<T, String> text) {
        TableColumn<T, Figure> column =
                column(id, width, row -> new Figure(value.applyAsDouble(row), Words.printable(text.apply(row))));
        column.setComparator(Comparator.comparingDouble(Figure::value));
        column.getStyleClass().add("number");
        return column;
    }

    public static <T> TableColumn<T, Figure> count(ColumnId id, double width, ToLongFunction<T> value) {
        return figure(
                id,
                width,
                row -> (double) value.applyAsLong(row),
                row -> String.format(Locale.ROOT, "%,d", value.applyAsLong(row)));
    }

    /** Each cell holds a node that is built for its row. */
    public static <T> TableColumn<T, T> drawn(
            ColumnId id, double width, Comparator<T> order, Function<T, Node> builder) {
        TableColumn<T, T> column = column(id, width, row -> row);
        column.setComparator(order);
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(@Nullable T row, boolean empty) {
                super.updateItem(row, empty);
                setGraphic(empty || row == null ? null : builder.apply(row));
            }
        });
        return column;
    }

    /** Runs the action on a double click and on Enter. */
    public static <T> void onOpen(TableView<T> table, Consumer<T> action) {
        Runnable open = () ->
                Optional.ofNullable(table.getSelectionModel().getSelectedItem()).ifPresent(action);
        table.setOnMouseClicked(event -> {
            if (event.getClickCount() == 2 && event.getY() > table.getFixedCellSize()) {
                open.run();
            }
        });
        table.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.ENTER) {
                open.run();
            }
        });
    }

    /** Replaces the rows, and selects the one with the same key again. */
    public static <T> void refill(TableView<T> table, ObservableList<T> rows, List<T> fresh, Function<T, Object> key) {
        Optional<Object> selected =
                Optional.ofNullable(table.getSelectionModel().getSelectedItem()).map(key);
        // A cell whose row is equal would keep what it has drawn.
        rows.clear();
        rows.setAll(fresh);
        selected.flatMap(old -> table.getItems().stream()
                        .filter(row -> key.apply(row).equals(old))
                        .findFirst())
                .ifPresent(table.getSelectionModel()::select);
    }
}
