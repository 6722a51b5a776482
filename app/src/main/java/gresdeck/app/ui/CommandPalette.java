package gresdeck.app.ui;

import static gresdeck.app.ui.state.Listeners.follow;

import atlantafx.base.theme.Styles;
import gresdeck.app.ui.screen.Actions;
import gresdeck.app.ui.screen.Actions.Action;
import gresdeck.app.ui.state.NodeTexts;
import gresdeck.app.ui.state.ViewState;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Sheet;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.Words;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Finds an action or a node by typing part of its name. */
final class CommandPalette {
    private static final int MAX_NODES = 8;

    private final ViewState state;
    private final Actions actions;
    private final Dialogs dialogs;
    private final List<Action> commands;
    private final TextField query = Widgets.field("palette-query", "Type a command or a node's name");
    private final ListView<Action> list = Widgets.styled(new ListView<>(), "palette-list", Styles.DENSE);
    private final Sheet sheet = new Sheet("Commands", 600, new VBox(query, list));

    CommandPalette(ViewState state, Actions actions, Dialogs dialogs, List<Action> extra) {
        this.state = state;
        this.actions = actions;
        this.dialogs = dialogs;
        commands = Stream.concat(actions.all().stream(), extra.stream())
                .filter(action -> !action.id().equals("palette"))
                .toList();
        list.setCellFactory(Widgets.cells(CommandPalette::row));
        list.setPlaceholder(Widgets.label("No command matches.", "muted"));
        list.setFocusTraversable(false);
        query.setAccessibleText("Command");
        list.setOnMouseClicked(event -> runSelected());
        query.addEventFilter(KeyEvent.KEY_PRESSED, this::key);
        follow(this::search, query.textProperty());
        sheet.focusFirst(query);
    }

    void show() {
        dialogs.show(sheet);
    }

    private static HBox row(Action action) {
        Label section = Widgets.label(action.section(), "muted", "fine");
        section.setMinWidth(88);
        Label keys = Widgets.fixed(action.shortcutText(), "muted", "fine");
        HBox row = Widgets.row(10, section, Widgets.label(action.title()), Widgets.spacer(), keys);
        row.setOpacity(action.isEnabled() ? 1 : 0.45);
        return row;
    }

    private void search() {
        String typed = Words.lower(query.getText().strip());
        List<String> words = List.of(typed.split("\\s+"));
        Stream<Action> matching = commands.stream()
                .filter(action ->
                        words.stream().allMatch(Words.lower(action.section() + " " + action.title())::contains))
                .sorted(Comparator.comparing((Action action) -> !action.isEnabled())
                        .thenComparing(action -> !Words.lower(action.title()).startsWith(typed)));
        Stream<Action> nodes = NodeTexts.names(state.nodes()).stream()
                .filter(name -> !typed.isEmpty() && Words.lower(name).contains(typed.replaceFirst("^go to ", "")))
                .limit(MAX_NODES)
                .map(this::goTo);
        list.getItems().setAll(Stream.concat(matching, nodes).toList());
        list.getSelectionModel().selectFirst();
        list.scrollTo(0);
    }

    private Action goTo(String node) {
        return new Action("node", "Node", "Go to " + Words.printable(node), null, () -> true, () -> {
            state.clearFilter();
            state.select(List.of(node));
            actions.run("show-on-map");
        });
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
        Action action = list.getSelectionModel().getSelectedItem();
        if (action != null && action.isEnabled()) {
            sheet.close();
            action.handler().run();
        }
    }
}
