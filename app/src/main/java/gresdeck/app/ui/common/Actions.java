package gresdeck.app.ui.common;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import org.jspecify.annotations.Nullable;

/** The one registry of what can be done. Menus, buttons, shortcuts and the palette all draw on it. */
public final class Actions {
    public record Action(
            String id,
            String section,
            String title,
            @Nullable KeyCombination shortcut,
            BooleanSupplier enabled,
            Runnable handler) {
        void runIfEnabled() {
            if (enabled.getAsBoolean()) {
                handler.run();
            }
        }
    }

    /** The name of the key that shortcuts use on this platform. */
    public static final String CONTROL = System.getProperty("os.name").startsWith("Mac") ? "⌘" : "Ctrl";

    private final Map<String, Action> actions = new LinkedHashMap<>();

    /** The shortcut is written as for {@link KeyCombination#valueOf}, and may be empty. */
    public void add(
            String id, String section, String title, String shortcut, BooleanSupplier enabled, Runnable handler) {
        actions.put(
                id,
                new Action(
                        id,
                        section,
                        title,
                        shortcut.isEmpty() ? null : KeyCombination.valueOf(shortcut),
                        enabled,
                        handler));
    }

    public void add(String id, String section, String title, String shortcut, Runnable handler) {
        add(id, section, title, shortcut, () -> true, handler);
    }

    public List<Action> all() {
        return List.copyOf(actions.values());
    }

    public Action get(String id) {
        return requireNonNull(actions.get(id), id);
    }

    public void run(String id) {
        get(id).runIfEnabled();
    }

    public Button button(String id, String text) {
        Button button = Widgets.button(text, () -> run(id));
        button.setId("action-" + id);
        button.setDisable(!get(id).enabled().getAsBoolean());
        return button;
    }

    /** Items for a menu that is about to open. An empty id makes a separator. */
    public List<MenuItem> menuItems(String... ids) {
        return Stream.of(ids)
                .map(id -> id.isEmpty() ? new SeparatorMenuItem() : menuItem(get(id)))
                .toList();
    }

    /** The shortcut is shown as text: a menu's own accelerator would fire behind dialogs too. */
    public static MenuItem menuItem(Action action) {
        KeyCombination shortcut = action.shortcut();
        MenuItem item = new MenuItem(action.title() + (shortcut == null ? "" : "    " + shortcut.getDisplayText()));
        item.setMnemonicParsing(false);
        item.setDisable(!action.enabled().getAsBoolean());
        item.setOnAction(event -> action.runIfEnabled());
        return item;
    }

    /** Runs the action that has this key. While typing, keys that a text field needs are left to it. */
    public void handle(KeyEvent key) {
        boolean editingKey = !key.getCode().isFunctionKey()
                && (!key.isShortcutDown()
                        || Set.of(KeyCode.A, KeyCode.C, KeyCode.V, KeyCode.X, KeyCode.Z)
                                .contains(key.getCode()));
        // An empty field has no typing to take back.
        if (key.getTarget() instanceof TextInputControl field
                && editingKey
                && !(key.getCode() == KeyCode.Z && key.isShortcutDown() && field.getLength() == 0)) {
            return;
        }
        actions.values().stream()
                .filter(action -> action.shortcut() != null && action.shortcut().match(key))
                .findFirst()
                .ifPresent(action -> {
                    key.consume();
                    action.runIfEnabled();
                });
    }
}
