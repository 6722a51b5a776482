package gresdeck.app.ui.state;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.Property;

/** The settings that the window keeps from one start to the next. Each part of the window registers its own. */
public final class Preferences {
    private final Map<String, String> stored;
    private final Map<String, Supplier<String>> current = new HashMap<>();

    public Preferences(Map<String, String> stored) {
        this.stored = stored;
    }

    /** Restores the stored value now, if there is one, and asks for the current value at each save. */
    public void keep(String key, Consumer<String> restore, Supplier<String> value) {
        Optional.ofNullable(stored.get(key)).ifPresent(restore);
        current.put(key, value);
    }

    public <T extends Enum<T>> void keep(String key, Property<T> property) {
        List<T> all = List.of(property.getValue().getDeclaringClass().getEnumConstants());
        Consumer<String> restore =
                name -> all.stream().filter(value -> value.name().equals(name)).forEach(property::setValue);
        keep(key, restore, () -> property.getValue().name());
    }

    public void keepSwitch(String key, BooleanProperty property) {
        keep(key, text -> property.set(text.equals("true")), () -> Boolean.toString(property.get()));
    }

    /** The values of pages that have not been built stay as they were stored. */
    public Map<String, String> values() {
        Map<String, String> values = new HashMap<>(stored);
        current.forEach((key, value) -> values.put(key, value.get()));
        return values;
    }
}
