package gresdeck.connectors.store;

import static java.util.stream.Collectors.toSet;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A folder on the head node into which each admin copies their ended journal entries. Other admins' entries are kept in a local copy. */
public final class SharedJournal {
    private static final String NAME = "\\d{8}-\\d{6}-\\w{8}\\.jsonl";
    private static final int AT_ONCE = 200;
    private static final String LIST =
            "mkdir -p -m 2770 \"$1\" && cd \"$1\" && find . -maxdepth 1 -type f -name '*.jsonl' -size -16384k \\( -readable -print -o -printf 'unreadable %u\\n' \\)";

    /** Entries hold scripts and their output, so only the folder's group may read them. Earlier releases let everyone. */
    private static final String MAKE_PRIVATE =
            "cd \"$1\" && find . -maxdepth 1 -type f -name '*.jsonl' -user \"$(id -u)\" -perm /007 -exec chmod 640 {} + -exec chgrp --reference=. {} +";

    private static final String SEND =
            "cd \"$1\" && umask 027 && while read -r name text; do printf %s \"$text\" | base64 -d"
                    + " >\".$name.$$\" && { chgrp -f --reference=. \".$name.$$\" || :; } && mv \".$name.$$\" \"$name\" || exit; done";
    private static final String FETCH =
            "cd \"$1\" && shift && for name; do echo \"$name $(base64 <\"$name\" | tr -d '\\n')\"; done";

    private final Shell head;
    private final String remote;
    private final Journal own;
    private final Path local;
    private final Journal copies;
    private boolean hasMadePrivate;

    public SharedJournal(Shell head, String remote, Journal own, Path clusterFolder, Folders folders, Clock clock) {
        this.head = head;
        this.remote = remote;
        this.own = own;
        local = clusterFolder.resolve("shared-journal");
        copies = new Journal(local, folders, clock);
    }

    /** Needs no connection. */
    public JournalView others() {
        return copies.history();
    }

    /** Fetches the newest entries that are missing here, and with {@code sends} copies ours that are missing there. */
    public void exchange(List<JournalEntry> ours, boolean sends) {
        String listing = head.require(Command.script(LIST, remote)).text();
        if (sends && !hasMadePrivate) {
            head.run(Command.script(MAKE_PRIVATE, remote));
            hasMadePrivate = true;
        }
        Set<String> there = listing.lines()
                .map(line -> line.replaceFirst("^\\./", ""))
                .filter(name -> name.matches(NAME))
                .collect(toSet());
        Set<String> ownNames = ours.stream()
                .map(entry -> String.valueOf(own.file(entry).getFileName()))
                .collect(toSet());
        List<String> missing = there.stream()
                .filter(name -> !ownNames.contains(name) && !Files.exists(local.resolve(name)))
                .sorted(Comparator.reverseOrder())
                .limit(AT_ONCE)
                .toList();
        try {
            for (String line : missing.isEmpty()
                    ? List.<String>of()
                    : head.require(Command.script(
                                    FETCH,
                                    Stream.concat(Stream.of(remote), missing.stream())
                                            .toArray(String[]::new)))
                            .text()
                            .lines()
                            .toList()) {
                String[] parts = line.split(" ", 2);
                if (missing.contains(parts[0])) {
                    SafeFiles.replace(
                            local.resolve(parts[0]), Base64.getDecoder().decode(parts[1]));
                }
            }
            StringBuilder files = new StringBuilder();
            for (Path file : ours.stream()
                    .filter(entry -> sends && entry.status() != JournalEntry.Status.RUNNING)
                    .map(own::file)
                    .filter(path -> !there.contains(String.valueOf(path.getFileName())))
                    .limit(AT_ONCE)
                    .toList()) {
                files.append(file.getFileName())
                        .append(' ')
                        .append(Base64.getEncoder().encodeToString(Files.readAllBytes(file)))
                        .append('\n');
            }
            if (!files.isEmpty()) {
                Output sent = head.run(Command.script(SEND, remote).reading(files.toString()));
                if (!sent.ok()) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            "This login cannot write to " + remote + ". Give the admins' group write access to it. "
                                    + sent.errorSummary());
                }
            }
        } catch (IOException e) {
            throw new StoreException("Cannot copy the shared journal into " + local, e);
        }
        listing.lines()
                .filter(line -> line.startsWith("unreadable "))
                .findFirst()
                .ifPresent(line -> {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            "This login cannot read the entries of "
                                    + Words.printable(line.substring("unreadable ".length())) + " in " + remote
                                    + ". Give the folder and its files a group that all admins are in.");
                });
    }
}
