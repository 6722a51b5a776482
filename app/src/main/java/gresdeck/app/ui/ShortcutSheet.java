package gresdeck.app.ui;

import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Lists every key: those of the actions, and those that the map and dialogs handle themselves. */
final class ShortcutSheet {
    private static final int COLUMNS = 3;

    private ShortcutSheet() {}

    static void show(Actions actions, Dialogs dialogs) {
        Map<String, VBox> sections = new LinkedHashMap<>();
        for (Actions.Action action : actions.all()) {
            if (action.shortcut() != null) {
                String keys = action.shortcutText().replace("↵", "Enter").replace("Escape", "Esc");
                add(sections, action.section(), action.title().replace("…", ""), keys);
            }
        }
        add(sections, "On the map", "Select a neighbour", "Arrows");
        add(sections, "On the map", "Extend the selection", "Shift+Arrows");
        add(sections, "On the map", "Move without selecting", Actions.CONTROL + "+Arrows");
        add(sections, "On the map", "Add or remove a node", "Space");
        add(sections, "On the map", "Previous GPU", "Comma");
        add(sections, "On the map", "Next GPU", "Full stop");
        add(sections, "On the map", "Fold the group, or unfold all", "G");
        add(sections, "Anywhere", "Next control", "Tab");
        add(sections, "Anywhere", "Filter, or this sheet", "/  ?");
        add(sections, "Anywhere", "Scroll a dialog", "Page Down");
        add(sections, "Anywhere", "Confirm or close a dialog", "Enter, Esc");
        List<VBox> columns = Stream.generate(() -> Widgets.growing(new VBox(16)))
                .limit(COLUMNS)
                .toList();
        columns.forEach(column -> column.setPrefWidth(0));
        for (VBox section : sections.values()) {
            VBox shortest = Collections.min(columns, Comparator.comparingInt(ShortcutSheet::rows));
            shortest.getChildren().add(section);
        }
        Sheet sheet = new Sheet("Keyboard shortcuts", 1080, new HBox(28, columns.toArray(VBox[]::new)));
        sheet.setButtons("Close");
        sheet.addLeft(Widgets.label("Every other command is in the palette.", "muted"));
        dialogs.show(sheet);
    }

    private static int rows(VBox column) {
        return column.getChildren().stream()
                .mapToInt(section -> ((VBox) section).getChildren().size())
                .sum();
    }

    private static void add(Map<String, VBox> sections, String section, String title, String keys) {
        sections.computeIfAbsent(section, name -> new VBox(4, Widgets.label(name, "caption")))
                .getChildren()
                .add(Widgets.row(10, Widgets.growing(Widgets.paragraph(title)), Widgets.fixed(keys, "key")));
    }
}
