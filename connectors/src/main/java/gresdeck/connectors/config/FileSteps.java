package gresdeck.connectors.config;

import gresdeck.connectors.Threads;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.access.ClusterException;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.NaturalOrder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/** Writes a change to the config files of many hosts, and sees whether it is there. */
public final class FileSteps {
    /** NFS may show a file's old content for up to a minute. */
    private static final Duration LONGEST_CACHE = Duration.ofSeconds(75);

    private final Hosts hosts;

    public FileSteps(Hosts hosts) {
        this.hosts = hosts;
    }

    /** STAGE is a private folder that holds the reviewed content. */
    public static List<Command> commands(Step.WriteFile step) {
        FileChange change = step.change();
        boolean exists = !change.before().equals(ConfigFile.ABSENT);
        byte[] start = change.after().equals(ConfigFile.ABSENT)
                ? null
                : exists
                        ? new byte[0]
                        : change.applyExactly(Optional.empty()).orElseThrow().bytes();
        return RemoteFiles.commands(step.path(), step.path() + ".new-RANDOM", "STAGE", exists, start, step.backupTag())
                .stream()
                .map(Command::asRoot)
                .toList();
    }

    public void write(Step.WriteFile step) {
        FileChange change = step.change();
        hosts.onEach(step.hosts(), (host, shell) -> {
            RemoteFiles files = new RemoteFiles(shell);
            Optional<ConfigFile> old = files.readConfig(step.path(), change.name());
            if (needsWriting(step, old)) {
                files.replace(
                        step.path(),
                        old.map(ConfigFile::bytes).orElse(null),
                        change.applyExactly(old).map(ConfigFile::bytes).orElse(null),
                        step.backupTag(),
                        true);
            }
        });
    }

    /** Throws if someone else has changed the file. */
    static boolean needsWriting(Step.WriteFile step, Optional<ConfigFile> found) {
        String hash = FileChange.hash(found);
        if (!hash.equals(step.change().before()) && !hash.equals(step.change().after()) && !step.lenient()) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND, step.path() + " was changed by someone else, and is left alone.");
        }
        return hash.equals(step.change().before());
    }

    public ReadBack.Verdict readBack(Step.WriteFile step) {
        Map<String, String> hashes = new ConcurrentSkipListMap<>(NaturalOrder.NAMES);
        hosts.onEach(
                step.hosts(),
                (host, shell) -> hashes.put(
                        host,
                        FileChange.hash(new RemoteFiles(shell)
                                .readConfig(step.path(), step.change().name()))));
        return verdict(step, hashes);
    }

    static ReadBack.Verdict verdict(Step.WriteFile step, Map<String, String> hashes) {
        List<String> lacking = hashes.entrySet().stream()
                .filter(host -> step.lenient()
                        ? host.getValue().equals(step.change().before())
                        : !host.getValue().equals(step.change().after()))
                .map(Map.Entry::getKey)
                .toList();
        return ReadBack.Verdict.of(
                lacking.isEmpty() ? "" : Hostlist.fold(lacking) + ": the file does not have the new content.",
                !hashes.containsValue(step.change().after()));
    }

    public void confirm(Step.ConfirmFile step) {
        long deadline = System.nanoTime() + LONGEST_CACHE.toNanos();
        hosts.onEach(step.hosts(), (host, shell) -> {
            while (!FileChange.hash(new RemoteFiles(shell).readConfig(step.path(), ""))
                    .equals(step.after())) {
                if (System.nanoTime() > deadline) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            step.path() + " still has other content, so it is not shared after all.");
                }
                Threads.pause(Duration.ofSeconds(2));
            }
        });
    }
}
