package gresdeck.app.ui.screen;

import static java.util.Objects.requireNonNull;

import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.widgets.Icons;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.text.Words;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.css.Styleable;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import org.jspecify.annotations.Nullable;

/** The registry of the window's commands. Menus, buttons, shortcuts and the command palette all use it. */
public final class Actions {
    public record Action(
            Enum<?> id,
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

    public static final List<ActionId> FOR_NODES = List.of(
            ActionId.DRAIN,
            ActionId.UNDRAIN,
            ActionId.RESUME,
            ActionId.DOWN,
            ActionId.SEPARATOR,
            ActionId.VERIFY,
            ActionId.REPAIR,
            ActionId.REBOOT,
            ActionId.CANCEL_REBOOT,
            ActionId.MAINTAIN,
            ActionId.RESERVE,
            ActionId.SEPARATOR,
            ActionId.FEATURES,
            ActionId.MOVE_TO_PARTITION,
            ActionId.COMPUTE_MODE,
            ActionId.POWER_LIMIT,
            ActionId.SHARE,
            ActionId.RETIRE,
            ActionId.SEPARATOR,
            ActionId.JOB_TIME_LIMIT,
            ActionId.JOB_REQUEUE,
            ActionId.JOB_CANCEL,
            ActionId.SEPARATOR,
            ActionId.TIMELINE,
            ActionId.CARD_RECORD,
            ActionId.NOTE,
            ActionId.SHOW_JOBS,
            ActionId.COPY_HOSTLIST);

    public static final List<ActionId> FOR_JOBS = List.of(
            ActionId.JOB_SET,
            ActionId.JOB_HOLD,
            ActionId.JOB_RELEASE,
            ActionId.JOB_TIME_LIMIT,
            ActionId.JOB_REQUEUE,
            ActionId.JOB_CANCEL,
            ActionId.SEPARATOR,
            ActionId.WHY,
            ActionId.TIMELINE,
            ActionId.SHOW_ON_MAP,
            ActionId.DRAIN,
            ActionId.COPY_HOSTLIST,
            ActionId.COPY_GPU_LINES);

    private static final double ITEM_WIDTH = 250;
    private static final Set<KeyCode> EDITING = Set.of(KeyCode.A, KeyCode.C, KeyCode.V, KeyCode.X, KeyCode.Z);

    private final Map<Enum<?>, Action> actions = new LinkedHashMap<>();
    private @Nullable Runnable completion;

    /** An action that is being defined. {@link #does} registers it. */
    public final class Definition {
        private final Enum<?> id;
        private final String section;
        private final String title;
        private @Nullable KeyCombination shortcut;
        private BooleanSupplier enabled = () -> true;

        private Definition(Enum<?> id, String section, String title) {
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

    public Definition define(Enum<?> id, String section, String title) {
        return new Definition(id, section, title);
    }

    /** Takes what registers the remaining actions. It runs once, when one of them may be needed. */
    public void completeWith(Runnable registerTheRest) {
        completion = registerTheRest;
    }

    private void complete() {
        Runnable rest = completion;
        completion = null;
        if (rest != null) {
            rest.run();
        }
    }

    public List<Action> all() {
        complete();
        return List.copyOf(actions.values());
    }

    public Action get(Enum<?> id) {
        if (!actions.containsKey(id)) {
            complete();
        }
        return requireNonNull(actions.get(id), id.name());
    }

    public void run(Enum<?> id) {
        get(id).runIfEnabled();
    }

    public static String buttonId(ActionId id) {
        return "action-" + Words.lower(id.name()).replace('_', '-');
    }

    public Button button(ActionId id, String text) {
        Button button = Widgets.button(buttonId(id), text, () -> run(id));
        button.setDisable(!get(id).isEnabled());
        Icons.ofAction(id).ifPresent(button::setGraphic);
        return button;
    }

    /** Items for a menu that is about to open. */
    public List<MenuItem> menuItems(ActionId... ids) {
        return Stream.of(ids)
                .map(id -> id == ActionId.SEPARATOR ? new SeparatorMenuItem() : menuItem(get(id)))
                .toList();
    }

    /** Leaves out what cannot be done now. */
    public List<MenuItem> enabledItems(List<ActionId> ids) {
        List<ActionId> enabled = ids.stream()
                .filter(id -> id == ActionId.SEPARATOR || get(id).isEnabled())
                .toList();
        return menuItems(IntStream.range(0, enabled.size())
                .filter(i ->
                        enabled.get(i) != ActionId.SEPARATOR || (i > 0 && enabled.get(i - 1) != ActionId.SEPARATOR))
                .mapToObj(enabled::get)
                .toArray(ActionId[]::new));
    }

    /** The shortcut is shown as text: a menu's own accelerator would fire behind dialogs too. */
    public static MenuItem menuItem(Action action) {
        StackPane icon = new StackPane(Icons.ofAction(action.id()).stream().toArray(Node[]::new));
        icon.setMinWidth(18);
        HBox row = Widgets.styled(
                Widgets.row(
                        8,
                        icon,
                        Widgets.fixed(action.title()),
                        Widgets.spacer(),
                        Widgets.fixed(action.shortcutText(), "muted", "fine")),
                "menu-row");
        row.setMinWidth(ITEM_WIDTH);
        row.setAccessibleText(action.title());
        MenuItem item = new MenuItem("", row);
        item.setUserData(action.id());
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
        if (key.getCode().isModifierKey()
                || key.getCode().isArrowKey()
                || key.getCode().isNavigationKey()) {
            return;
        }
        withShortcut(key, actions.values()).or(() -> withShortcut(key, all())).ifPresent(action -> {
            key.consume();
            action.runIfEnabled();
        });
    }

    private static Optional<Action> withShortcut(KeyEvent key, Collection<Action> among) {
        return among.stream()
                .filter(action -> action.shortcut() != null && action.shortcut().match(key))
                .findFirst();
    }
}
