package gresdeck.connectors.store;

import gresdeck.model.access.Profile;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

public final class ProfileStore {
    private static final int FORMAT = 1;

    private record Stored(int format, List<Profile> profiles) {
        Stored {
            profiles = List.copyOf(profiles);
        }
    }

    private final Path file;

    public ProfileStore(Folders folders) {
        file = folders.config().resolve("profiles.json");
    }

    public List<Profile> all() {
        return StoredJson.load(file, FORMAT, Stored.class).map(Stored::profiles).orElse(List.of());
    }

    public Profile require(String name) {
        List<String> names = all().stream().map(Profile::name).toList();
        return all().stream()
                .filter(profile -> profile.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("There is no profile " + Words.quoted(name) + ". "
                        + (names.isEmpty()
                                ? "None has been saved yet."
                                : "There are: " + Words.some(names, 20) + ".")));
    }

    /** Saves a profile, replacing only {@code editedFrom}, if given. */
    public void save(Profile profile, @Nullable Profile editedFrom) {
        change(profiles -> {
            profiles.remove(editedFrom);
            if (profiles.stream().anyMatch(other -> other.name().equals(profile.name()) && !other.equals(profile))) {
                throw new BadInputException("Another profile is saved under the name " + Words.quoted(profile.name())
                        + ", or it was changed elsewhere meanwhile. Choose another name.");
            }
            profiles.remove(profile);
            profiles.add(profile);
        });
    }

    public void remove(String name) {
        change(profiles -> profiles.removeIf(profile -> profile.name().equals(name)));
    }

    private void change(Consumer<List<Profile>> edit) {
        StoredJson.locked(file, () -> {
            List<Profile> profiles = new ArrayList<>(all());
            edit.accept(profiles);
            profiles.sort(Comparator.comparing(Profile::name, NaturalOrder.NAMES));
            StoredJson.save(file, new Stored(FORMAT, profiles));
        });
    }
}
