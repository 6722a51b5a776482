package gresdeck.app.ui.common;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.Property;

/** What the window remembers from one start to the next. Each part registers its own. */
public final class Choices {
    private final Map<String, String> stored;
    private final Map<String, Supplier<String>> current = new HashMap<>();

    Choices(Map<String, String> stored) {
        this.stored = stored;
    }

    /** Hands over the stored value, if there is one, and asks for the new one whenever choices are saved. */
    public void keep(String key, Consumer<String> restore, Supplier<String> value) {
        Optional.ofNullable(stored.get(key)).ifPresent(restore);
        current.put(key, value);
    }

    public <T extends Enum<T>> void keep(String key, Property<T> property) {
        keep(
                key,
                name -> Stream.of(property.getValue().getDeclaringClass().getEnumConstants())
                        .filter(value -> value.name().equals(name))
                        .forEach(property::setValue),
                () -> property.getValue().name());
    }

    public void keepSwitch(String key, BooleanProperty property) {
        keep(key, text -> property.set(text.equals("true")), () -> Boolean.toString(property.get()));
    }

    public Map<String, String> values() {
        return current.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, choice -> choice.getValue().get()));
    }
}
