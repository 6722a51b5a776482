package gresdeck.connectors.config;

import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes the config files of a host without fetching them. */
final class FileStamps {
    static final String FUNCTIONS = Resources.text(FileStamps.class, "stamps.sh");
    private static final String CLOSED = "closed ";
    private static final Set<String> LOCAL_FILE_SYSTEMS =
            Set.of("ext2/ext3", "xfs", "btrfs", "tmpfs", "overlayfs", "zfs", "ramfs", "squashfs", "f2fs");

    /** The hash is empty where the login may not read the file. */
    record Stamp(String hash, boolean onLocalDisk, Instant modified, String inode, Instant changed) {
        String identity() {
            return inode + " " + changed;
        }

        String fingerprint() {
            return hash.isEmpty() ? CLOSED + modified : hash;
        }
    }

    private FileStamps() {}

    static Map<String, Stamp> parse(List<String> lines) {
        return lines.stream()
                .map(line -> line.split("\\|", 6))
                .filter(cells -> cells.length == 6)
                .collect(toMap(
                        cells -> cells[5],
                        cells -> new Stamp(
                                cells[0],
                                LOCAL_FILE_SYSTEMS.contains(cells[1]),
                                time(cells[2]),
                                cells[3],
                                time(cells[4])),
                        (first, again) -> first));
    }

    /** Parses fractional epoch seconds. */
    static Instant time(String seconds) {
        return Instant.EPOCH.plusNanos(
                new BigDecimal(seconds.strip()).movePointRight(9).longValue());
    }

    /** Throws if a file was edited, added or removed. */
    static void requireUnchanged(Shell shell, String folder, Map<String, String> fingerprints) {
        UnaryOperator<String> path = name -> name.startsWith("/") ? name : folder + "/" + name;
        Stream<String> names = Stream.concat(ConfigSet.USUAL.stream().skip(1), fingerprints.keySet().stream());
        Map<String, Stamp> found = parse(shell.require(Command.script(
                        FUNCTIONS + "stamps \"$@\"",
                        Stream.concat(Stream.of(folder), names.distinct()).toArray(String[]::new)))
                .text()
                .lines()
                .toList());
        List<String> edited = Stream.concat(found.keySet().stream(), fingerprints.keySet().stream())
                .distinct()
                .filter(name -> !matches(shell, path.apply(name), fingerprints.get(name), found.get(name)))
                .map(path)
                .sorted()
                .toList();
        if (!edited.isEmpty()) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    Words.some(edited, 6)
                            + " was changed by someone else after the review, and a reconfigure would apply"
                            + " that edit too.");
        }
    }

    private static boolean matches(Shell shell, String path, @Nullable String expected, @Nullable Stamp found) {
        if (expected == null
                || expected.startsWith(CLOSED)
                || (found != null && !found.hash().isEmpty())) {
            return found != null && found.fingerprint().equals(expected);
        }
        return FileChange.hash(new RemoteFiles(shell).readConfig(path, "")).equals(expected);
    }
}
