package gresdeck.connectors.config;

import static java.util.Objects.requireNonNullElse;

import gresdeck.connectors.Threads;
import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Hosts;
import gresdeck.model.access.ClusterException;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.edit.FileChange;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.text.NaturalOrder;
import gresdeck.model.text.NodesByText;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** Writes a change to the config files of many hosts, and sees whether it is there. */
public final class FileSteps {
    /** NFS may show a file's old content for up to a minute. */
    private static final Duration LONGEST_CACHE = Duration.ofSeconds(75);

    private final Hosts hosts;
    /** Where a step found someone else's edit and wrote nothing. */
    private final Map<Step.WriteFile, Set<String>> leftAlone = new ConcurrentHashMap<>();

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

    public static List<Command> commands(Step.RequireWritable step) {
        return RemoteFiles.writeTest(step.path() + ".new-RANDOM");
    }

    public void requireWritable(Step.RequireWritable step) {
        hosts.onEach(step.hosts(), (host, shell) -> new RemoteFiles(shell).requireWritable(step.path()));
    }

    public void requireUnchanged(Step.RequireUnchanged step) {
        hosts.onEach(step.hosts(), (host, shell) -> FileStamps.requireUnchanged(shell, step));
    }

    public void write(Step.WriteFile step) {
        Set<String> unwritten = ConcurrentHashMap.newKeySet();
        unwritten.addAll(step.hosts());
        leftAlone.put(step, unwritten);
        hosts.onEach(step.hosts(), (host, shell) -> {
            RemoteFiles files = new RemoteFiles(shell);
            Optional<ConfigFile> old =
                    files.readConfig(step.path(), step.change().name());
            Optional<ConfigFile> fresh = edited(step, old);
            unwritten.remove(host);
            if (!fresh.equals(old)) {
                files.replace(
                        step.path(),
                        old.map(ConfigFile::bytes).orElse(null),
                        fresh.map(ConfigFile::bytes).orElse(null),
                        step.backupTag(),
                        true);
            }
        });
    }

    /** The file as the step leaves it. Throws if someone else's edit is in the way. */
    static Optional<ConfigFile> edited(Step.WriteFile step, Optional<ConfigFile> found) {
        String hash = FileChange.hash(found);
        if (!step.lenient()
                && !hash.equals(step.change().before())
                && !hash.equals(step.change().after())) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND, step.path() + " was changed by someone else, and is left alone.");
        }
        return merged(step, found)
                .orElseThrow(() -> new ClusterException(
                        ClusterException.Kind.COMMAND,
                        "Someone else has edited the same lines of " + step.path()
                                + ", so it is left alone. Edit those lines anew."))
                .file(step.change().name());
    }

    private static Optional<ConfigSet> merged(Step.WriteFile step, Optional<ConfigFile> found) {
        return step.change().applyTo(ConfigSet.of("").with(found.stream().toList()));
    }

    public ReadBack.Verdict readBack(Step.WriteFile step) {
        Map<String, Optional<ConfigFile>> found = new ConcurrentSkipListMap<>(NaturalOrder.NAMES);
        hosts.onEach(
                step.hosts(),
                (host, shell) -> found.put(
                        host,
                        new RemoteFiles(shell)
                                .readConfig(step.path(), step.change().name())));
        return verdict(step, found, requireNonNullElse(leftAlone.remove(step), Set.of()));
    }

    /** A file that was written and then edited by someone else may still hold the change, so it does not count as untouched. */
    static ReadBack.Verdict verdict(
            Step.WriteFile step, Map<String, Optional<ConfigFile>> found, Set<String> unwritten) {
        NodesByText lacking = new NodesByText();
        boolean untouched = true;
        for (Map.Entry<String, Optional<ConfigFile>> host : found.entrySet()) {
            String hash = FileChange.hash(host.getValue());
            boolean isOld = hash.equals(step.change().before());
            boolean holds = hash.equals(step.change().after())
                    || (step.lenient()
                            && merged(step, host.getValue())
                                    .filter(files ->
                                            files.file(step.change().name()).equals(host.getValue()))
                                    .isPresent());
            if (!holds) {
                lacking.add(
                        host.getKey(),
                        isOld ? "the file does not have the new content." : "the file was changed by someone else.");
            }
            untouched &= isOld || (!holds && unwritten.contains(host.getKey()));
        }
        return ReadBack.Verdict.of(String.join(" ", lacking.sentences()), untouched);
    }

    public void confirm(Step.ConfirmFile step) {
        long deadline = System.nanoTime() + LONGEST_CACHE.toNanos();
        hosts.onEach(step.hosts(), (host, shell) -> {
            while (true) {
                String hash = FileChange.hash(new RemoteFiles(shell).readConfig(step.path(), ""));
                if (hash.equals(step.after()) || (step.lenient() && !hash.equals(step.before()))) {
                    return;
                }
                if (!hash.equals(step.before())) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            step.path() + " was changed by someone else after this change wrote it.");
                }
                if (System.nanoTime() > deadline) {
                    throw new ClusterException(
                            ClusterException.Kind.COMMAND,
                            step.path()
                                    + " still has its old content. Either it is not shared after all, or someone has put that back.");
                }
                Threads.pause(Duration.ofSeconds(2));
            }
        });
    }
}
