package gresdeck.app.ui;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.common.Actions;
import gresdeck.app.ui.common.Selection;
import gresdeck.app.ui.common.Sheet;
import gresdeck.app.ui.common.Widgets;
import gresdeck.app.ui.common.Workspace;
import gresdeck.model.cluster.Node;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The command palette: every action, found by typing. It also goes to a node by name. */
final class Palette {
    private static final int MOST_NODES = 8;

    private final Workspace workspace;
    private final List<Actions.Action> actions;
    private final TextField query = Widgets.field("palette-query", "Type a command or a node's name");
    private final ListView<Actions.Action> list = Widgets.styled(new ListView<>(), "palette-list", Styles.DENSE);
    private final Sheet sheet = new Sheet("Commands", 600, new VBox(query, list));

    Palette(Workspace workspace, List<Actions.Action> extra) {
        this.workspace = workspace;
        actions = Stream.concat(workspace.actions.all().stream(), extra.stream())
                .filter(action -> !action.id().equals("palette"))
                .toList();
        list.setCellFactory(Widgets.cells(Palette::row));
        list.setPlaceholder(Widgets.label("No command matches.", "muted"));
        list.setFocusTraversable(false);
        query.setAccessibleText("Command");
        list.setOnMouseClicked(event -> runSelected());
        query.addEventFilter(KeyEvent.KEY_PRESSED, this::key);
        Workspace.follow(this::search, query.textProperty());
        sheet.focusFirst(query);
    }

    void show() {
        workspace.dialogs.show(sheet);
    }

    private static HBox row(Actions.Action action) {
        KeyCombination shortcut = action.shortcut();
        Label section = Widgets.label(action.section(), "muted", "fine");
        section.setMinWidth(88);
        HBox row = Widgets.row(
                10,
                section,
                Widgets.label(action.title()),
                Widgets.spacer(),
                Widgets.fixed(shortcut == null ? "" : shortcut.getDisplayText(), "muted", "fine"));
        row.setOpacity(action.enabled().getAsBoolean() ? 1 : 0.45);
        return row;
    }

    private void search() {
        String typed = Words.lower(query.getText().strip());
        List<String> words = List.of(typed.split("\\s+"));
        Stream<Actions.Action> matching = actions.stream()
                .filter(action ->
                        words.stream().allMatch(Words.lower(action.section() + " " + action.title())::contains))
                .sorted(Comparator.comparing(
                                (Actions.Action action) -> !action.enabled().getAsBoolean())
                        .thenComparing(action -> !Words.lower(action.title()).startsWith(typed)));
        Stream<Actions.Action> nodes = workspace.cluster().stream()
                .flatMap(cluster -> cluster.nodes().stream())
                .map(Node::name)
                .filter(name -> !typed.isEmpty() && Words.lower(name).contains(typed.replaceFirst("^go to ", "")))
                .limit(MOST_NODES)
                .map(name ->
                        new Actions.Action("node", "Node", "Go to " + Words.printable(name), null, () -> true, () -> {
                            workspace.filterText.set("");
                            workspace.selection.set(Selection.of(List.of(name)));
                            workspace.actions.run("show-on-map");
                        }));
        list.getItems().setAll(Stream.concat(matching, nodes).toList());
        list.getSelectionModel().selectFirst();
        list.scrollTo(0);
    }

    private void key(KeyEvent event) {
        switch (event.getCode()) {
            case DOWN -> list.getSelectionModel().selectNext();
            case UP -> list.getSelectionModel().selectPrevious();
            case ENTER -> runSelected();
            default -> {
                return;
            }
        }
        list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - 5));
        event.consume();
    }

    private void runSelected() {
        Actions.Action action = list.getSelectionModel().getSelectedItem();
        if (action != null && action.enabled().getAsBoolean()) {
            sheet.close();
            action.handler().run();
        }
    }
}
