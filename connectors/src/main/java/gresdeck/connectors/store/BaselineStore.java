package gresdeck.connectors.store;

import gresdeck.model.health.Baseline;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** baselines.json: for each node, the most links and ports that it has been seen to have up. */
public final class BaselineStore {
    private static final int FORMAT = 1;

    private record Stored(int format, Map<String, Baseline> nodes) {
        Stored {
            nodes = new TreeMap<>(Map.copyOf(nodes));
        }
    }

    private final Path file;

    public BaselineStore(Path folder) {
        file = folder.resolve("baselines.json");
    }

    /** It changes whenever the file does. */
    public long version() {
        return file.toFile().lastModified() * 31 + file.toFile().length();
    }

    public Map<String, Baseline> read() {
        return StoredJson.load(file, FORMAT, Stored.class).map(Stored::nodes).orElse(Map.of());
    }

    /** The other nodes keep theirs. */
    public void put(Map<String, Baseline> changed) {
        StoredJson.locked(file, () -> {
            Map<String, Baseline> all = new HashMap<>(read());
            all.putAll(changed);
            StoredJson.save(file, new Stored(FORMAT, all));
        });
    }
}
