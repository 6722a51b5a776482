package gresdeck.app.ui.screen;

import static java.util.Objects.requireNonNull;

import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Widgets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.css.Styleable;
import javafx.scene.control.Button;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import org.jspecify.annotations.Nullable;

/** The registry of the window's commands. Menus, buttons, shortcuts and the command palette all use it. */
public final class Actions {
    public record Action(
            String id,
            String section,
            String title,
            @Nullable KeyCombination shortcut,
            BooleanSupplier enabled,
            Runnable handler) {
        public boolean isEnabled() {
            return enabled.getAsBoolean();
        }

        /** Empty without a shortcut. */
        public String shortcutText() {
            return shortcut == null ? "" : shortcut.getDisplayText();
        }

        void runIfEnabled() {
            if (isEnabled()) {
                handler.run();
            }
        }
    }

    /** The name of the key that shortcuts use on this platform. */
    public static final String CONTROL = System.getProperty("os.name").startsWith("Mac") ? "⌘" : "Ctrl";

    public static final List<String> FOR_NODES = List.of(
            "drain",
            "undrain",
            "resume",
            "",
            "verify",
            "repair",
            "reboot",
            "maintain",
            "reserve",
            "",
            "features",
            "move-to-partition",
            "compute-mode",
            "power-limit",
            "share",
            "retire",
            "",
            "job-time-limit",
            "job-requeue",
            "job-cancel",
            "",
            "timeline",
            "card-record",
            "note",
            "show-jobs",
            "copy-hostlist",
            "copy-gpu-lines");
    public static final List<String> FOR_JOBS = List.of(
            "job-hold",
            "job-release",
            "job-time-limit",
            "job-requeue",
            "job-cancel",
            "",
            "why",
            "timeline",
            "show-on-map",
            "drain",
            "copy-hostlist",
            "copy-gpu-lines");

    private static final Set<KeyCode> EDITING = Set.of(KeyCode.A, KeyCode.C, KeyCode.V, KeyCode.X, KeyCode.Z);

    private final Map<String, Action> actions = new LinkedHashMap<>();

    /** An action that is being defined. {@link #does} registers it. */
    public final class Definition {
        private final String id;
        private final String section;
        private final String title;
        private @Nullable KeyCombination shortcut;
        private BooleanSupplier enabled = () -> true;

        private Definition(String id, String section, String title) {
            this.id = id;
            this.section = section;
            this.title = title;
        }

        /** Written as for {@link KeyCombination#valueOf}. Empty for none. */
        public Definition key(String keys) {
            shortcut = keys.isEmpty() ? null : KeyCombination.valueOf(keys);
            return this;
        }

        public Definition when(BooleanSupplier condition) {
            enabled = condition;
            return this;
        }

        public void does(Runnable handler) {
            actions.put(id, new Action(id, section, title, shortcut, enabled, handler));
        }
    }

    public Definition define(String id, String section, String title) {
        return new Definition(id, section, title);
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
        Button button = Widgets.button("action-" + id, text, () -> run(id));
        button.setDisable(!get(id).isEnabled());
        Icons.ofAction(id).ifPresent(button::setGraphic);
        return button;
    }

    /** Items for a menu that is about to open. An empty id makes a separator. */
    public List<MenuItem> menuItems(String... ids) {
        return Stream.of(ids)
                .map(id -> id.isEmpty() ? new SeparatorMenuItem() : menuItem(get(id)))
                .toList();
    }

    /** Leaves out what cannot be done now. */
    public List<MenuItem> enabledItems(List<String> ids) {
        List<String> enabled =
                ids.stream().filter(id -> id.isEmpty() || get(id).isEnabled()).toList();
        return menuItems(IntStream.range(0, enabled.size())
                .filter(i -> !enabled.get(i).isEmpty()
                        || (i > 0 && !enabled.get(i - 1).isEmpty()))
                .mapToObj(enabled::get)
                .toArray(String[]::new));
    }

    /** The shortcut is shown as text: a menu's own accelerator would fire behind dialogs too. */
    public static MenuItem menuItem(Action action) {
        MenuItem item =
                new MenuItem(action.title() + (action.shortcut() == null ? "" : "    " + action.shortcutText()));
        item.setMnemonicParsing(false);
        Icons.ofAction(action.id()).ifPresent(item::setGraphic);
        item.setDisable(!action.isEnabled());
        item.setOnAction(event -> action.runIfEnabled());
        return item;
    }

    /** Runs the action that has this shortcut, unless a text field has the focus and needs the key. */
    public void handle(KeyEvent key) {
        boolean editingKey =
                !key.getCode().isFunctionKey() && (!key.isShortcutDown() || EDITING.contains(key.getCode()));
        // An empty field has nothing to undo, so there the key undoes the last change to the cluster.
        if (key.getTarget() instanceof TextInputControl field
                && editingKey
                && !(key.getCode() == KeyCode.Z && key.isShortcutDown() && field.getLength() == 0)) {
            return;
        }
        if (editingKey
                && key.getTarget() instanceof Styleable target
                && target.getStyleClass().contains("code-area")) {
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
