package gresdeck.connectors.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import gresdeck.connectors.ClusterSource;
import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.slurm.SavedOutput;
import gresdeck.model.catalog.Catalog;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.join.ConfiguredCluster;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.CutOffException;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster read from snapshot folders, single files or pasted text. */
public final class SavedCluster implements ClusterSource {
    private static final long MAX_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);
    private static final Pattern SNAPSHOT_NAME =
            Pattern.compile("(nodes|jobs)(-\\d+)?\\.(txt|json)|(partitions|reservations|config)\\.txt");

    private record Loaded(SavedOutput output, Instant takenAt, ZoneId zone) {}

    private final List<Path> paths;
    private final Clock clock;
    private final @Nullable String pasted;
    private final Instant openedAt;
    /** A pipe can be read only once. */
    private final Map<Path, byte[]> piped = new ConcurrentHashMap<>();

    private volatile @Nullable Boolean onlyConfig;

    private SavedCluster(List<Path> paths, @Nullable String pasted, Clock clock) {
        openedAt = clock.instant();
        this.paths = paths;
        this.clock = clock;
        this.pasted = pasted;
    }

    public static SavedCluster of(List<Path> paths, Clock clock) {
        return new SavedCluster(List.copyOf(paths), null, clock);
    }

    public static SavedCluster pasted(String text, Clock clock) {
        return new SavedCluster(List.of(), text, clock);
    }

    @Override
    public String address() {
        return commandRunner().isPresent() ? "folder:" + new LocalConfig(paths).folder() : "files";
    }

    @Override
    public String admin() {
        return System.getProperty("user.name");
    }

    @Override
    public Cluster read() {
        Loaded loaded = load();
        LocalConfig config = new LocalConfig(paths);
        onlyConfig = !loaded.output().hasNodesOrJobs() && config.exists();
        if (!loaded.output().hasNodesOrJobs() && config.exists()) {
            return ConfiguredCluster.of(config.read(), clock.instant());
        }
        if (!loaded.output().hasNodesOrJobs()) {
            throw new BadInputException(
                    (pasted == null ? paths.stream().map(Path::toString).collect(joining(", ")) : "The pasted text")
                            + " holds no node or job records. Give the output of 'scontrol -d show node' and"
                            + " 'scontrol -d show job', or slurm.conf and gres.conf.");
        }
        return loaded.output().assemble(loaded.takenAt());
    }

    @Override
    public Deployment config(Cluster cluster, boolean onNodes) {
        return Deployment.local(new LocalConfig(paths).read());
    }

    @Override
    public Answer<String> ask(Query<?> query) {
        // topology.conf has the keys of scontrol's output, so it serves where that was not saved.
        Optional<Path> file = Stream.of(query.file(), query.file().replace("topology.txt", "topology.conf"))
                .flatMap(name -> paths.stream().map(path -> path.endsWith(name) ? path : path.resolve(name)))
                .filter(Files::isRegularFile)
                .findFirst();
        try {
            return file.isPresent()
                    ? Answer.of(PastedText.decode(bytes(file.get())))
                    : Answer.unknown("The saved output has no " + query.file() + ".");
        } catch (IOException e) {
            return Answer.unknown("Cannot read " + file.get() + ": " + SafeFiles.cause(e) + ".");
        }
    }

    private Loaded load() {
        Optional<SnapshotFolder.Manifest> manifest = paths.stream()
                .flatMap(path -> SnapshotFolder.manifestNear(path).stream())
                .findFirst();
        ZoneId zone = manifest.map(SnapshotFolder.Manifest::zone).orElse(ZoneId.systemDefault());
        SavedOutput output = new SavedOutput(zone);
        Instant oldest = openedAt;
        if (pasted != null) {
            add(output, "The pasted text", "", PastedText.clean(pasted), true);
        }
        for (Path path : paths) {
            try {
                for (Path file : files(path)) {
                    String name = String.valueOf(file.getFileName());
                    boolean wanted =
                            file.equals(path) || SNAPSHOT_NAME.matcher(name).matches();
                    if (wanted || Files.size(file) <= MAX_BYTES) {
                        boolean used = add(output, file.toString(), name, PastedText.decode(bytes(file)), wanted);
                        Instant modified = used && Files.isRegularFile(file)
                                ? Files.getLastModifiedTime(file).toInstant()
                                : oldest;
                        oldest = modified.isBefore(oldest) ? modified : oldest;
                    }
                }
            } catch (IOException e) {
                throw new BadInputException("Cannot read " + path + ": " + SafeFiles.cause(e) + ".", e);
            }
        }
        return new Loaded(
                output,
                manifest.map(SnapshotFolder.Manifest::takenAt)
                        .or(output::takenAt)
                        .orElse(oldest),
                zone);
    }

    private byte[] bytes(Path file) throws IOException {
        byte[] bytes = piped.get(file);
        if (bytes == null) {
            try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
                bytes = in.readNBytes((int) MAX_BYTES + 1);
            }
        }
        if (bytes.length > MAX_BYTES) {
            throw new BadInputException(
                    file + " is larger than " + (MAX_BYTES >> 20) + " MiB, the most that Gresdeck reads.");
        }
        if (!Files.isRegularFile(file)) {
            piped.put(file, bytes);
        }
        return bytes;
    }

    private static List<Path> files(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.filter(Files::isRegularFile)
                    .filter(file -> !String.valueOf(file.getFileName()).startsWith("."))
                    .filter(file -> Catalog.QUERIES.stream().noneMatch(query -> file.endsWith(query.file())))
                    .sorted()
                    .toList();
        }
    }

    /** Unrecognised files in a folder are skipped; a file named explicitly must be usable. */
    private static boolean add(SavedOutput output, String label, String fileName, String text, boolean wanted) {
        try {
            if ((SavedOutput.isConfigFile(fileName, text) || fileName.matches("(slurm|gres)\\.conf"))
                    && !SNAPSHOT_NAME.matcher(fileName).matches()) {
                return false;
            }
            boolean used = output.add(text);
            if (!used && wanted) {
                throw new BadInputException(SavedOutput.whyUnusable(text));
            }
            return used;
        } catch (BadInputException e) {
            if (!wanted && !(e instanceof CutOffException)) {
                return false;
            }
            throw new BadInputException(label + ": " + e.getMessage(), e);
        }
    }

    @Override
    public Map<String, byte[]> capture() {
        read();
        Loaded loaded = load();
        Map<String, byte[]> files = new TreeMap<>(
                Map.of(SnapshotFolder.MANIFEST, SnapshotFolder.manifest(loaded.takenAt(), loaded.zone())));
        loaded.output().texts().forEach((name, text) -> files.put(name, text.getBytes(UTF_8)));
        LocalConfig config = new LocalConfig(paths);
        if (config.exists()) {
            config.read().forSnapshot().forEach(files::putIfAbsent);
        }
        return files;
    }

    /** A config checkout can be edited; a snapshot is read-only. */
    @Override
    public Optional<CommandRunner> commandRunner() {
        if (onlyConfig == null) {
            read();
        }
        return Boolean.TRUE.equals(onlyConfig) ? Optional.of(new LocalConfig(paths)) : Optional.empty();
    }

    @Override
    public void close() {}
}
