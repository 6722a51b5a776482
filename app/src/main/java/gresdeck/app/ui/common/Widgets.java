package gresdeck.app.ui.common;

import atlantafx.base.theme.Styles;
import gresdeck.model.config.check.Finding;
import gresdeck.model.query.Outage;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.beans.property.Property;
import javafx.beans.property.ReadOnlyStringWrapper;
import javafx.collections.FXCollections;
import javafx.geometry.Orientation;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.util.Callback;
import javafx.util.StringConverter;
import org.controlsfx.control.SegmentedButton;
import org.controlsfx.control.textfield.AutoCompletionBinding;
import org.controlsfx.control.textfield.TextFields;
import org.jspecify.annotations.Nullable;

/** Small controls in the house style. None treats an underscore as a mnemonic, since names are full of them. */
public final class Widgets {
    private Widgets() {}

    public static <T extends Node> T styled(T node, String... styleClasses) {
        node.getStyleClass().addAll(styleClasses);
        return node;
    }

    public static Label label(String text, String... styleClasses) {
        return styled(new Label(text), styleClasses);
    }

    /** A label that keeps its whole width. */
    public static Label fixed(String text, String... styleClasses) {
        Label label = label(text, styleClasses);
        label.setMinWidth(Region.USE_PREF_SIZE);
        return label;
    }

    public static Label paragraph(String text, String... styleClasses) {
        Label label = label(text, styleClasses);
        label.setWrapText(true);
        label.setMinHeight(Region.USE_PREF_SIZE);
        label.setMaxWidth(Double.MAX_VALUE);
        return label;
    }

    public static String tone(Finding finding) {
        return finding.isError() ? "bad" : finding.severity() == Finding.Severity.WARNING ? "warning" : "note";
    }

    public static String tone(Outage outage) {
        return switch (outage.kind()) {
            case NEEDS_REPAIR -> "bad";
            case REBOOT, OCCUPIED -> "warning";
            case SAFE_TO_WORK_ON -> "good";
        };
    }

    public static Label severity(Finding finding) {
        return fixed(Words.lower(finding.severity().name()), "badge", tone(finding));
    }

    /** A boxed message. The tone is "note", "warning", "bad" or "good". */
    public static Label callout(String text, String tone) {
        return paragraph(text, "callout", tone);
    }

    public static Button button(String text, Runnable action) {
        Button button = new Button(text);
        button.setMnemonicParsing(false);
        button.setMinWidth(Region.USE_PREF_SIZE);
        button.setOnAction(event -> action.run());
        return button;
    }

    public static Hyperlink link(String text, Runnable action) {
        Hyperlink link = new Hyperlink(text);
        link.setMnemonicParsing(false);
        link.setOnAction(event -> action.run());
        return link;
    }

    public static CheckBox checkBox(String text, boolean selected) {
        CheckBox box = new CheckBox(text);
        box.setMnemonicParsing(false);
        box.setWrapText(true);
        box.setMinHeight(Region.USE_PREF_SIZE);
        box.setSelected(selected);
        return box;
    }

    public static TextField field(String id, String prompt) {
        TextField field = new TextField();
        field.setId(id);
        field.setPromptText(prompt);
        field.setAccessibleHelp(prompt);
        return field;
    }

    /** Offers the words that contain what has been typed. */
    public static void complete(TextField field, Supplier<Collection<String>> words) {
        AutoCompletionBinding<String> binding = TextFields.bindAutoCompletion(
                field,
                request -> request.getUserText().isEmpty()
                        ? List.of()
                        : words.get().stream()
                                .filter(word -> Words.lower(word).contains(Words.lower(request.getUserText()))
                                        && !word.equals(request.getUserText()))
                                .limit(8)
                                .toList());
        binding.setDelay(60);
    }

    public static Button small(String text, Runnable action) {
        return styled(button(text, action), Styles.SMALL);
    }

    /** A button with an id, by which tests and scripts find it. */
    public static Button button(String id, String text, Runnable action) {
        Button button = button(text, action);
        button.setId(id);
        return button;
    }

    /** One of a few choices, all in view. */
    public static <T> SegmentedButton segments(List<T> values, Function<T, String> name, Property<T> property) {
        SegmentedButton bar = new SegmentedButton();
        for (T value : values) {
            ToggleButton button = styled(new ToggleButton(name.apply(value)), Styles.SMALL);
            button.setMinWidth(Region.USE_PREF_SIZE);
            button.setOnAction(event -> button.setSelected(true));
            // The arrow keys select a button without firing it.
            button.selectedProperty().addListener((selected, before, after) -> {
                if (after) {
                    property.setValue(value);
                }
            });
            Workspace.follow(() -> button.setSelected(value.equals(property.getValue())), property);
            bar.getButtons().add(button);
        }
        return bar;
    }

    /** A control under its caption. */
    public static VBox captioned(String caption, Node control) {
        Label label = label(caption, "caption");
        label.setLabelFor(control);
        return growing(new VBox(4, label, control));
    }

    public static <T extends Enum<T>> ComboBox<T> choice(String name, T[] values, Property<T> property) {
        ComboBox<T> box = new ComboBox<>(FXCollections.observableArrayList(values));
        box.setConverter(new StringConverter<>() {
            @Override
            public String toString(@Nullable T value) {
                return value == null ? "" : title(value);
            }

            @Override
            public T fromString(String text) {
                return property.getValue();
            }
        });
        box.valueProperty().bindBidirectional(property);
        box.setAccessibleText(name);
        box.setVisibleRowCount(values.length);
        box.setMinWidth(Region.USE_PREF_SIZE);
        return box;
    }

    public static String title(Enum<?> value) {
        if (value.name().matches("MPS|ECC")) {
            return value.name();
        }
        return value.name().charAt(0) + Words.lower(value.name().substring(1)).replace('_', ' ');
    }

    public static HBox row(double spacing, Node... children) {
        HBox row = new HBox(spacing, children);
        row.setAlignment(Pos.CENTER_LEFT);
        return row;
    }

    /** A name on the left and its value on the right. */
    public static HBox fact(String name, String value) {
        Label text = growing(paragraph(Words.shortened(Words.printable(value), 300), "fact-value"));
        return new HBox(12, fixed(name, "muted"), text);
    }

    public static Region spacer() {
        return growing(new Region());
    }

    public static <T extends Node> T growing(T node) {
        HBox.setHgrow(node, Priority.ALWAYS);
        return node;
    }

    public static <T extends Node> T tall(T node) {
        VBox.setVgrow(node, Priority.ALWAYS);
        return node;
    }

    public static ScrollPane scrolling(Node content) {
        ScrollPane scroll = new ScrollPane(content);
        scroll.setFitToWidth(true);
        scroll.setHbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        return scroll;
    }

    public static void show(Node node, boolean shown) {
        node.setVisible(shown);
        node.setManaged(shown);
    }

    /** What a screen shows in place of its content: while loading, when empty, or after a failure. */
    public static VBox placeholder(String heading, String text, Node... extras) {
        Label explanation = paragraph(text, "muted", "centered");
        explanation.setMaxWidth(560);
        VBox box = styled(new VBox(label(heading, "heading"), explanation), "empty-state");
        if (extras.length > 0) {
            HBox row = new HBox(8, extras);
            row.setAlignment(Pos.CENTER);
            box.getChildren().add(row);
        }
        return box;
    }

    public static <T> TableColumn<T, String> column(String title, double width, Function<T, String> text) {
        TableColumn<T, String> column = new TableColumn<>(title);
        column.setCellValueFactory(cell -> new ReadOnlyStringWrapper(Words.printable(text.apply(cell.getValue()))));
        column.setComparator(NaturalOrder.NAMES);
        column.setPrefWidth(width);
        return column;
    }

    /** A list cell factory that builds a node for each item. */
    public static <T> Callback<ListView<T>, ListCell<T>> cells(Function<T, Node> builder) {
        return list -> new ListCell<>() {
            @Override
            protected void updateItem(@Nullable T item, boolean empty) {
                super.updateItem(item, empty);
                setGraphic(empty || item == null ? null : builder.apply(item));
                if (list.getOrientation() == Orientation.VERTICAL) {
                    // Lets the cell take the list's width, so that long text is cut and not scrolled.
                    setPrefWidth(0);
                }
            }
        };
    }
}
