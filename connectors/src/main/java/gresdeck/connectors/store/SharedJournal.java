package gresdeck.connectors.store;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Resources;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A folder on the head node into which each admin copies their journal entries. Other admins' entries are kept in a
 * local copy. The parts of a procedure are written there as they run, so that only one copy of Gresdeck runs each.
 */
public final class SharedJournal {
    /** A running part or a server that has been silent for this long, by the head node's clock, has gone. */
    private static final Duration SILENCE = Duration.ofSeconds(45);

    /** How often a running part or a server shows that it is still there. */
    public static final Duration HEARTBEAT = SILENCE.dividedBy(4);

    private static final String SCRIPT = Resources.text(SharedJournal.class, "shared-journal.sh");
    private static final Pattern ENTRY = Pattern.compile("entry (\\d{8}-\\d{6}-\\w{8}\\.jsonl) (\\d{1,9}) (\\d{1,12})");
    private static final Pattern DRIVER = Pattern.compile("driver (\\d{1,12}) (.+)");
    private static final Pattern NOW = Pattern.compile("now (\\d{1,12})");
    private static final int AT_ONCE = 200;
    private static final int TAKEN_OVER = 75;

    /**
     * What an exchange has found.
     *
     * @param server who runs 'watch --drive' on it
     * @param arrived the ids of the entries that are new here, or have grown
     * @param problem why some entries cannot be read
     */
    public record State(
            boolean isWritable,
            boolean isOpenToAll,
            Optional<String> server,
            Set<String> arrived,
            Optional<String> problem) {
        public static final State UNKNOWN = new State(false, false, Optional.empty(), Set.of(), Optional.empty());
    }

    private final Shell head;
    private final String remote;
    private final Journal own;
    private final Path local;
    private final Journal copies;
    private volatile Set<String> recentlyWritten = Set.of();
    private boolean hasMadePrivate;

    public SharedJournal(Shell head, String remote, Journal own, Path clusterFolder) {
        this.head = head;
        this.remote = remote;
        this.own = own;
        local = clusterFolder.resolve("shared-journal");
        copies = own.ofCopies(local, name -> recentlyWritten.contains(name));
    }

    /** Needs no connection. */
    public JournalView others() {
        return copies.history();
    }

    /** Fetches the entries that differ here, and with {@code sends} copies ours that differ there. */
    public State exchange(List<JournalEntry> ours, boolean sends) {
        List<String> listing = head.require(command("list")).text().lines().toList();
        if (sends && !hasMadePrivate) {
            head.run(command("make-private"));
            hasMadePrivate = true;
        }
        long oldest = matches(listing, NOW)
                        .mapToLong(now -> Long.parseLong(now.group(1)))
                        .findFirst()
                        .orElse(0)
                - SILENCE.toSeconds();
        Map<String, Long> sizes = matches(listing, ENTRY)
                .collect(toMap(entry -> entry.group(1), entry -> Long.parseLong(entry.group(2))));
        Set<String> ownNames = ours.stream().map(this::nameOf).collect(toSet());
        List<String> missing = sizes.keySet().stream()
                .filter(name -> !ownNames.contains(name) && !own.has(name) && differs(local.resolve(name), sizes))
                .toList();
        try {
            for (int from = 0; from < missing.size(); from += AT_ONCE) {
                fetch(missing.subList(from, Math.min(missing.size(), from + AT_ONCE)));
            }
            recentlyWritten = matches(listing, ENTRY)
                    .filter(entry -> Long.parseLong(entry.group(3)) > oldest)
                    .map(entry -> entry.group(1))
                    .collect(toSet());
            send(ours.stream()
                    .filter(entry -> sends && entry.status() != JournalEntry.Status.RUNNING)
                    .map(own::file)
                    .filter(file -> differs(file, sizes))
                    .limit(AT_ONCE)
                    .toList());
        } catch (IOException e) {
            throw new StoreException("Cannot copy the shared journal into " + local, e);
        }
        return new State(
                listing.contains("writable"),
                listing.contains("open-to-all"),
                matches(listing, DRIVER)
                        .filter(driver -> Long.parseLong(driver.group(1)) > oldest)
                        .map(driver -> Words.printable(driver.group(2)))
                        .findFirst(),
                missing.stream()
                        .map(name -> name.replaceAll(".*-|\\.jsonl", ""))
                        .collect(toSet()),
                listing.stream()
                        .filter(line -> line.startsWith("unreadable "))
                        .findFirst()
                        .map(line -> "This login cannot read the entries of "
                                + Words.printable(line.substring("unreadable ".length())) + " in " + remote
                                + ". Give the folder and its files a group that all admins are in."));
    }

    private static Stream<Matcher> matches(List<String> lines, Pattern pattern) {
        return lines.stream().map(pattern::matcher).filter(Matcher::matches);
    }

    /** An entry is only ever appended to. */
    private static boolean differs(Path file, Map<String, Long> sizes) {
        return file.toFile().length() != sizes.getOrDefault(String.valueOf(file.getFileName()), -1L);
    }

    private void fetch(List<String> names) throws IOException {
        for (String line : head.require(command("fetch", names.toArray(String[]::new)))
                .text()
                .lines()
                .toList()) {
            String[] parts = line.split(" ", 2);
            if (names.contains(parts[0])) {
                SafeFiles.replace(local.resolve(parts[0]), Base64.getDecoder().decode(parts[1]));
            }
        }
    }

    private void send(List<Path> files) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (Path file : files) {
            lines.append(file.getFileName())
                    .append(' ')
                    .append(encoded(Files.readAllBytes(file)))
                    .append('\n');
        }
        if (!files.isEmpty()) {
            write(command("send").reading(lines.toString()));
        }
    }

    /** Makes the entry the only one that follows its predecessor. Throws {@link TakenOverException} if there is another. */
    public void claim(JournalEntry entry, byte[] firstLine) {
        write(command("claim", nameOf(entry), entry.follows().orElse("")).reading(encoded(firstLine)));
    }

    /** Sends what the entry's file has after that many bytes, and returns its size. It also shows that the part still runs. */
    public int append(JournalEntry entry, int sent) {
        byte[] bytes = own.bytesOf(entry);
        write(command("append", nameOf(entry), entry.id())
                .reading(encoded(Arrays.copyOfRange(bytes, sent, bytes.length))));
        return bytes.length;
    }

    public void announce(String server) {
        write(command("announce", server));
    }

    public void withdraw(String server) {
        write(command("withdraw", server));
    }

    private void write(Command command) {
        Output output = head.run(command);
        if (output.status() == TAKEN_OVER) {
            throw new TakenOverException();
        }
        if (!output.ok()) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "This login cannot write to " + remote + ". Give the admins' group write access to it. "
                            + output.errorSummary());
        }
    }

    private Command command(String action, String... arguments) {
        return Command.script(
                SCRIPT,
                Stream.concat(Stream.of(remote, action), Stream.of(arguments)).toArray(String[]::new));
    }

    private String nameOf(JournalEntry entry) {
        return String.valueOf(own.file(entry).getFileName());
    }

    private static String encoded(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
