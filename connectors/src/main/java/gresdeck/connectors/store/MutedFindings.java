package gresdeck.connectors.store;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The doctor's findings that the admin does not want to see on one cluster. */
public final class MutedFindings {
    private static final int FORMAT = 1;

    private record Stored(int format, List<String> muted) {
        Stored {
            muted = List.copyOf(muted);
        }
    }

    private final Path file;

    public MutedFindings(Path folder) {
        file = folder.resolve("muted.json");
    }

    public Set<String> keys() {
        return new TreeSet<>(
                StoredJson.load(file, FORMAT, Stored.class).map(Stored::muted).orElse(List.of()));
    }

    public void set(Collection<String> changed, boolean muted) {
        StoredJson.locked(file, () -> {
            Set<String> keys = keys();
            changed.forEach(muted ? keys::add : keys::remove);
            StoredJson.save(file, new Stored(FORMAT, List.copyOf(keys)));
        });
    }
}
