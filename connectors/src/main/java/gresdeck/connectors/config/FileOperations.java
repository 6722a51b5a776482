package gresdeck.connectors.config;

import gresdeck.connectors.concurrent.Threads;
import gresdeck.connectors.shell.Hosts;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.Operation;
import gresdeck.model.text.NaturalOrder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** Writes and reads a config file on many hosts. */
public record FileOperations(Hosts hosts) {
    /** NFS may show a file's old content for up to a minute. */
    private static final Duration LONGEST_CACHE = Duration.ofSeconds(75);

    /** STAGE in the commands is a private folder that holds the reviewed content. */
    public Operation write(FileEdit edit) {
        FileChange change = edit.change();
        boolean exists = !change.before().equals(ConfigFile.ABSENT);
        byte[] start = change.after().equals(ConfigFile.ABSENT)
                ? null
                : exists
                        ? new byte[0]
                        : change.applyExactly(Optional.empty()).orElseThrow().bytes();
        List<Command> commands = RemoteFiles.commands(
                edit.path(), edit.path() + ".new-RANDOM", "STAGE", exists, start, edit.backupTag());
        return Operation.of(hosts.display(commands.stream().map(Command::asRoot).toList()), () -> writeOnAll(edit));
    }

    private void writeOnAll(FileEdit edit) {
        AtomicBoolean wrote = new AtomicBoolean();
        try {
            hosts.onEach(edit.hosts(), (host, shell) -> {
                RemoteFiles files = new RemoteFiles(shell);
                Optional<ConfigFile> old =
                        files.readConfig(edit.path(), edit.change().name());
                Optional<ConfigFile> fresh = edit.applyTo(old);
                wrote.set(true);
                if (!fresh.equals(old)) {
                    files.replace(
                            edit.path(),
                            old.map(ConfigFile::bytes).orElse(null),
                            fresh.map(ConfigFile::bytes).orElse(null),
                            edit.backupTag(),
                            true);
                    files.pruneBackups(edit.path());
                }
            });
        } catch (ClusterException e) {
            throw wrote.get() ? e : new ClusterException(ClusterException.Kind.DECLINED, e.getMessage(), e);
        }
    }

    public Map<String, Optional<ConfigFile>> read(FileEdit edit) {
        Map<String, Optional<ConfigFile>> found = new ConcurrentSkipListMap<>(NaturalOrder.NAMES);
        hosts.onEach(
                edit.hosts(),
                (host, shell) -> found.put(
                        host,
                        new RemoteFiles(shell)
                                .readConfig(edit.path(), edit.change().name())));
        return found;
    }

    public Operation testWrite(List<String> names, String path) {
        return Operation.of(
                hosts.display(RemoteFiles.writeTest(path + ".new-RANDOM")),
                () -> hosts.onEach(names, (host, shell) -> new RemoteFiles(shell).requireWritable(path)));
    }

    public Operation compare(List<String> names, String folder, Map<String, String> fingerprints) {
        return Operation.of(
                List.of(),
                () -> hosts.onEach(names, (host, shell) -> FileStamps.requireUnchanged(shell, folder, fingerprints)));
    }

    public Operation await(List<String> names, String path, String oldHash, String newHash, boolean anyContent) {
        return Operation.of(List.of(), () -> {
            long deadline = System.nanoTime() + LONGEST_CACHE.toNanos();
            hosts.onEach(names, (host, shell) -> {
                String hash = awaitOtherThan(oldHash, shell, path, deadline);
                if (!anyContent && !hash.equals(newHash)) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            path + " was changed by someone else after this change wrote it.");
                }
            });
        });
    }

    private static String awaitOtherThan(String oldHash, Shell shell, String path, long deadline) {
        while (true) {
            String hash = FileChange.hash(new RemoteFiles(shell).readConfig(path, ""));
            if (!hash.equals(oldHash)) {
                return hash;
            }
            if (System.nanoTime() > deadline) {
                throw new ClusterException(
                        ClusterException.Kind.COMMAND,
                        path + " still has its old content. Either it is not shared after all, or someone"
                                + " has put that back.");
            }
            Threads.pause(Duration.ofSeconds(2));
        }
    }
}
