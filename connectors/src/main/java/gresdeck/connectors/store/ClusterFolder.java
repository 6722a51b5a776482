package gresdeck.connectors.store;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The folder for one cluster's settings and readings. The first cluster opened at an address uses that address's
 * folder; others get a subfolder.
 */
public final class ClusterFolder {
    private static final int FORMAT = 1;
    private static final List<String> FILES = List.of("wanted.json", "readings.json", "muted.json");

    private record Owner(int format, String name) {}

    private ClusterFolder() {}

    /** The name is empty where there is no live Slurm. */
    public static Path of(Folders folders, String address, String name) {
        Path shared = folders.state().resolve("clusters").resolve(plain(address));
        if (name.isEmpty()) {
            return shared;
        }
        Path marker = shared.resolve("cluster.json");
        // Older files with no cluster name may belong to any cluster here, so each gets a copy.
        Path unnamed = shared.resolve("unnamed");
        if (!Files.exists(marker)) {
            try {
                StoredJson.locked(marker, () -> {
                    if (!Files.exists(marker)) {
                        copy(shared, unnamed);
                        StoredJson.save(marker, new Owner(FORMAT, name));
                    }
                });
            } catch (StoreException unwritable) {
                // Existing files can still be read, and a later write reports the error.
                return shared;
            }
        }
        if (StoredJson.load(marker, FORMAT, Owner.class)
                .filter(owner -> name.equals(owner.name()))
                .isPresent()) {
            return shared;
        }
        Path own = shared.resolve("cluster-" + plain(name));
        if (!Files.exists(own)) {
            copy(unnamed, own);
        }
        return own;
    }

    private static String plain(String text) {
        return text.replaceAll("[^\\w.-]+", "_");
    }

    private static void copy(Path from, Path to) {
        for (String name :
                FILES.stream().filter(one -> Files.exists(from.resolve(one))).toList()) {
            try {
                SafeFiles.replace(to.resolve(name), Files.readAllBytes(from.resolve(name)));
            } catch (IOException e) {
                throw new StoreException("Cannot write " + to.resolve(name), e);
            }
        }
    }
}
