package gresdeck.connectors.snapshot;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.store.StoredJson;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Writes snapshots, and reads their manifest, which has the capture time and time zone. */
public final class SnapshotFolder {
    static final String MANIFEST = "snapshot.json";
    private static final int FORMAT = 1;

    record Manifest(int format, Instant takenAt, ZoneId zone) {}

    private SnapshotFolder() {}

    /** The folder must be new or empty, so that two readings never mix. */
    public static void write(Path folder, ClusterSource source, List<Query<?>> queries, Instant now) {
        try {
            if (Files.exists(folder) && !isEmptyFolder(folder)) {
                throw new BadInputException(
                        folder + " exists and is not an empty folder. Name a new one for the snapshot.");
            }
            Map<String, byte[]> files = new TreeMap<>(Map.of(MANIFEST, manifest(now, ZoneOffset.UTC)));
            files.putAll(source.capture());
            queries.forEach(query -> source.ask(query)
                    .value()
                    .ifPresent(text -> files.put(query.file(), text.getBytes(StandardCharsets.UTF_8))));
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                SafeFiles.replace(folder.resolve(file.getKey()), file.getValue());
            }
        } catch (IOException e) {
            throw new StoreException("Cannot write the snapshot to " + folder, e);
        }
    }

    static byte[] manifest(Instant takenAt, ZoneId zone) {
        return StoredJson.MAPPER
                .writerWithDefaultPrettyPrinter()
                .writeValueAsBytes(new Manifest(FORMAT, takenAt.truncatedTo(ChronoUnit.SECONDS), zone));
    }

    private static boolean isEmptyFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return false;
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.findAny().isEmpty();
        }
    }

    /** The manifest of a folder, or of the folder that holds a file. */
    static Optional<Manifest> manifestNear(Path path) {
        Path file = Files.isDirectory(path) ? path.resolve(MANIFEST) : path.resolveSibling(MANIFEST);
        try {
            String text = Files.isRegularFile(file) ? PastedText.decode(Files.readAllBytes(file)) : "";
            return text.contains("\"takenAt\"")
                    ? Optional.of(StoredJson.read(file, text, FORMAT, Manifest.class))
                    : Optional.empty();
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + file + ": " + SafeFiles.cause(e) + ".", e);
        } catch (StoreException e) {
            throw new BadInputException(String.valueOf(e.getMessage()), e);
        }
    }
}
