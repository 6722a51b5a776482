package gresdeck.app.ui.widgets;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import gresdeck.model.config.check.Finding;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.beans.property.Property;
import javafx.beans.value.ObservableValue;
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
import javafx.scene.control.MenuItem;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.util.Callback;
import javafx.util.StringConverter;
import org.controlsfx.control.SegmentedButton;
import org.controlsfx.control.textfield.TextFields;
import org.jspecify.annotations.Nullable;

/** Creates small styled controls. None treats an underscore as a mnemonic, since many Slurm names contain one. */
public final class Widgets {
    private Widgets() {}

    public static <T extends Node> T styled(T node, String... styleClasses) {
        node.getStyleClass().addAll(styleClasses);
        return node;
    }

    public static Label label(String text, String... styleClasses) {
        return styled(new Label(text), styleClasses);
    }

    /** A label that is never truncated. */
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

    /** A paragraph that takes no space while its text is empty. */
    public static Label message(String... styleClasses) {
        Label label = paragraph("", styleClasses);
        label.textProperty().subscribe(text -> show(label, !text.isEmpty()));
        return label;
    }

    /** Makes untrusted text printable, and cuts it to a length. */
    public static String clip(String text, int length) {
        return Words.shortened(Words.printable(text), length);
    }

    public static String tone(Finding finding) {
        return finding.isError() ? "bad" : finding.severity() == Finding.Severity.WARNING ? "warning" : "note";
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

    public static TextArea textArea(String id, String accessibleName, int rows) {
        TextArea area = styled(new TextArea(), "mono");
        area.setId(id);
        area.setAccessibleText(accessibleName);
        area.setPrefRowCount(rows);
        return area;
    }

    /** Suggests the words that contain what has been typed. */
    public static void complete(TextField field, Supplier<Collection<String>> words) {
        Function<String, List<String>> matches = typed -> words.get().stream()
                .filter(word -> !typed.isEmpty() && !word.equals(typed))
                .filter(word -> Words.lower(word).contains(Words.lower(typed)))
                .limit(8)
                .toList();
        TextFields.bindAutoCompletion(field, request -> matches.apply(request.getUserText()))
                .setDelay(60);
    }

    public static Button small(String text, Runnable action) {
        return styled(button(text, action), Styles.SMALL);
    }

    public static Button small(String id, String text, Runnable action) {
        return styled(button(id, text, action), Styles.SMALL);
    }

    /** Tests and scripts find a button by its id. */
    public static Button button(String id, String text, Runnable action) {
        Button button = button(text, action);
        button.setId(id);
        return button;
    }

    /** A row of toggle buttons, of which exactly one is selected. */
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
            follow(() -> button.setSelected(value.equals(property.getValue())), property);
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
        return choice(name, values, Widgets::title, property);
    }

    public static <T> ComboBox<T> choice(String name, T[] values, Function<T, String> label, Property<T> property) {
        ComboBox<T> box = new ComboBox<>(FXCollections.observableArrayList(values));
        box.setConverter(new StringConverter<>() {
            @Override
            public String toString(@Nullable T value) {
                return value == null ? "" : label.apply(value);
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
        return capitalized(Words.lower(value.name()).replace('_', ' '));
    }

    public static String capitalized(String text) {
        return Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }

    public static HBox row(double spacing, Node... children) {
        HBox row = new HBox(spacing, children);
        row.setAlignment(Pos.CENTER_LEFT);
        return row;
    }

    /** The toolbar at the top of a screen. */
    public static HBox screenHead(Node... children) {
        return styled(row(8, children), "screen-head");
    }

    /** The toolbar at the bottom of a pane. */
    public static HBox paneFoot(Node... children) {
        return styled(row(8, children), "pane-foot");
    }

    /** A section's heading, with a control at its right end. */
    public static HBox sectionHead(String title, Node control) {
        return styled(row(8, label(title, "strong"), spacer(), control), "section");
    }

    /** An item of a list: a title, and below it a note and a badge. */
    public static VBox listItem(String title, String note, Label badge) {
        return styled(
                new VBox(3, label(title, "strong"), row(8, label(note, "muted", "fine"), spacer(), badge)), "middle");
    }

    /** Hidden while the progress is negative. */
    public static ProgressBar progressBar(ObservableValue<Number> progress) {
        ProgressBar bar = new ProgressBar();
        bar.progressProperty().bind(progress);
        progress.subscribe(share -> show(bar, share.doubleValue() >= 0));
        return bar;
    }

    /** Space and Enter run the action, for a node that is not a button. */
    public static void onActivateKey(Node node, Runnable action) {
        node.setFocusTraversable(true);
        node.setOnKeyPressed(key -> {
            if (key.getCode() == KeyCode.SPACE || key.getCode() == KeyCode.ENTER) {
                action.run();
            }
        });
    }

    public static Region spacer() {
        return growing(new Region());
    }

    /** Takes the spare width of its row. */
    public static <T extends Node> T growing(T node) {
        HBox.setHgrow(node, Priority.ALWAYS);
        return node;
    }

    /** Takes the spare height of its column. */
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

    public static MenuItem styledItem(String text, String styleClass, Runnable action) {
        MenuItem item = new MenuItem(text);
        item.setMnemonicParsing(false);
        item.getStyleClass().add(styleClass);
        item.setOnAction(event -> action.run());
        return item;
    }

    /** A figure under its name, and a remark under it. */
    public static VBox figure(String name, String value, String remark, String... styleClasses) {
        VBox box = growing(styled(
                new VBox(label(name, "muted", "fine"), styled(label(value, "figure-value"), styleClasses)), "figure"));
        if (!remark.isEmpty()) {
            box.getChildren().add(label(remark, "muted", "fine"));
        }
        box.setPrefWidth(0);
        return box;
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
