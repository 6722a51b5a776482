package gresdeck.connectors.store;

import gresdeck.model.access.Profile;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the window remembers from one start to the next: the last cluster, and choices such as the theme. */
public final class WindowStateStore {
    private static final int FORMAT = 1;

    private record Stored(int format, @Nullable Profile lastCluster, Map<String, String> choices) {
        Stored {
            choices = new TreeMap<>(choices);
        }
    }

    private final Path file;

    public WindowStateStore(Folders folders) {
        file = folders.state().resolve("window.json");
    }

    private Stored load() {
        return StoredJson.load(file, FORMAT, Stored.class).orElse(new Stored(FORMAT, null, Map.of()));
    }

    public Optional<Profile> lastCluster() {
        return Optional.ofNullable(load().lastCluster());
    }

    public Map<String, String> choices() {
        return load().choices();
    }

    public void rememberCluster(Profile profile) {
        StoredJson.locked(file, () -> StoredJson.save(file, new Stored(FORMAT, profile, choices())));
    }

    public void remember(Map<String, String> choices) {
        StoredJson.locked(file, () -> {
            Stored stored = load();
            stored.choices().putAll(choices);
            StoredJson.save(file, stored);
        });
    }
}
