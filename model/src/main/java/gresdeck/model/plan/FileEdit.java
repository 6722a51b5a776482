package gresdeck.model.plan;

import gresdeck.model.access.ClusterException;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.FileChange;
import java.util.List;
import java.util.Optional;

/**
 * A change to one config file on some hosts.
 *
 * @param merges whether it also goes into a file whose other lines someone else has edited
 */
public record FileEdit(List<String> hosts, String path, FileChange change, boolean merges) {
    /** Goes between the file's name and ".bak". */
    public String backupTag() {
        return "gresdeck-" + change.before().substring(0, 6);
    }

    /** The file as the edit leaves it; empty for no file. Throws if someone else's edit is in the way. */
    public Optional<ConfigFile> applyTo(Optional<ConfigFile> found) {
        String hash = FileChange.hash(found);
        if (!merges && !hash.equals(change.before()) && !hash.equals(change.after())) {
            throw new ClusterException(
                    ClusterException.Kind.DECLINED, path + " was changed by someone else, and is left alone.");
        }
        return merged(found)
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.DECLINED,
                        "Someone else has edited the same lines of " + path
                                + ", so it is left alone. Edit those lines anew."))
                .file(change.name());
    }

    public boolean isIn(Optional<ConfigFile> found) {
        return FileChange.hash(found).equals(change.after())
                || (merges
                        && merged(found)
                                .filter(files -> files.file(change.name()).equals(found))
                                .isPresent());
    }

    private Optional<ConfigSet> merged(Optional<ConfigFile> found) {
        return change.applyTo(ConfigSet.of("").with(found.stream().toList()));
    }
}
