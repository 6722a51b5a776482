package gresdeck.connectors.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.shell.Output;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Command;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Reads and replaces files on one host. */
public final class RemoteFiles {
    private static final int BACKUPS_KEPT = 10;

    private static final int MAX_BYTES = 32 << 20;
    private static final String READ = """
    limit=$1; shift
    for file; do
      if [ ! -e "$file" ] && { [ -x "${file%/*}" ] || [ ! -e "${file%/*}" ]; }; then echo absent
      elif [ ! -r "$file" ]; then echo denied
      elif [ ! -f "$file" ] || [ "$(stat -L -c %s "$file")" -gt "$limit" ]; then echo unfit
      else printf 'file %s %s\\n' "$(stat -L -c %a "$file")" "$(base64 <"$file" | tr -d '\\n')"; fi
    done
    """;
    private static final String STAGE = """
    folder=$(mktemp -d) || exit
    while read -r name content; do
      printf %s "$content" | base64 -d >"$folder/$name" || { rm -rf "$folder"; exit 1; }
    done
    echo "$folder"
    """;

    private final Shell shell;

    public RemoteFiles(Shell shell) {
        this.shell = shell;
    }

    /** The contents of the files that exist, by path. Uses sudo only if needed. */
    public Map<String, byte[]> read(List<String> paths) {
        Command command = Command.script(
                READ,
                Stream.concat(Stream.of(Integer.toString(MAX_BYTES)), paths.stream())
                        .toArray(String[]::new));
        List<String> replies = shell.require(command).text().lines().toList();
        if (replies.contains("denied") && shell.usesSudo()) {
            replies = shell.require(command.asRoot()).text().lines().toList();
        }
        Map<String, byte[]> files = new HashMap<>();
        for (int i = 0; i < paths.size(); i++) {
            String[] reply = replies.get(i).split(" ", -1);
            if (reply[0].equals("file")) {
                files.put(paths.get(i), Base64.getDecoder().decode(reply[2]));
            } else if (!reply[0].equals("absent")) {
                throw new ClusterException(
                        ClusterException.Kind.PERMISSION,
                        "Cannot read " + paths.get(i) + " on " + shell.host() + ": "
                                + (reply[0].equals("denied")
                                        ? "permission denied. Turn on sudo (--sudo)."
                                        : "it is not a plain file of at most " + (MAX_BYTES >> 20) + " MiB."));
            }
        }
        return files;
    }

    /** The slurm.conf at that path, with the usual and the further files beside it, and their includes. */
    public ConfigSet readSet(String conf, List<String> further) {
        String folder = conf.substring(0, Math.max(0, conf.lastIndexOf('/')));
        UnaryOperator<String> real =
                name -> name.equals(ConfigSet.SLURM) ? conf.substring(conf.lastIndexOf('/') + 1) : name;
        UnaryOperator<String> path = name -> name.startsWith("/") ? name : folder + "/" + real.apply(name);
        ConfigSet files = ConfigSet.load(folder, further, names -> {
            Map<String, byte[]> read = read(names.stream().map(path).toList());
            return names.stream()
                    .filter(name -> read.containsKey(path.apply(name)))
                    .collect(toMap(name -> name, name -> {
                        byte[] bytes = requireNonNull(read.get(path.apply(name)));
                        return ConfigFile.of(real.apply(name), bytes);
                    }));
        });
        if (!files.has(ConfigSet.SLURM)) {
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    "There is no " + (conf.isEmpty() ? ConfigSet.SLURM : conf) + " on " + shell.host() + ".");
        }
        return files;
    }

    public Optional<ConfigFile> readConfig(String path, String name) {
        return Optional.ofNullable(read(List.of(path)).get(path)).map(bytes -> ConfigFile.of(name, bytes));
    }

    /** Stages slurm.conf and gres.conf with includes inlined, so that the copy reads no live file. */
    <T> T staged(ConfigSet files, Function<String, T> action) {
        Map<String, byte[]> copies = new HashMap<>(
                Map.of(ConfigSet.SLURM, flat(files.slurmLines()), ConfigSet.GRES, flat(files.gresLines())));
        Stream.of(ConfigSet.CGROUP, ConfigSet.TOPOLOGY, ConfigSet.TOPOLOGY_YAML)
                .forEach(part -> files.part(part).ifPresent(file -> copies.put(part, file.bytes())));
        return staged(copies, action);
    }

    private static byte[] flat(List<ConfigLine> lines) {
        return ConfigFile.of("", lines.stream().map(line -> line.plain() + "\n").collect(joining()))
                .withoutPasswords()
                .bytes();
    }

    /** Puts files into a new private folder, runs the action on its path, and removes it. */
    private <T> T staged(Map<String, byte[]> files, Function<String, T> action) {
        String input = files.entrySet().stream()
                .map(file -> file.getKey() + " " + Base64.getEncoder().encodeToString(file.getValue()) + "\n")
                .collect(joining());
        String folder =
                shell.require(Command.script(STAGE).reading(input)).text().strip();
        try {
            return action.apply(folder);
        } finally {
            tidy(Command.of("rm", "-rf", "--", folder));
        }
    }

    /**
     * Backs up the file and replaces it atomically, keeping owner and mode, unless its content is no longer {@code
     * old}. Null means that the file does not exist.
     */
    public void replace(String path, byte @Nullable [] old, byte @Nullable [] fresh, String backupTag, boolean asRoot) {
        String real = old == null ? path : target(path);
        String draft = draftOf(real);
        Output output = staged(
                Map.of("old", requireNonNullElse(old, new byte[0]), "new", requireNonNullElse(fresh, new byte[0])),
                stage -> shell.run(commands(real, draft, stage, old != null, fresh, backupTag).stream()
                        .map(command -> asRoot ? command.asRoot() : command)
                        .toList()));
        if (!output.ok()) {
            Command remove = Command.of("rm", "-f", "--", draft);
            tidy(asRoot ? remove.asRoot() : remove);
            boolean moved = output.err().isBlank() && output.status() == 1;
            throw new ClusterException(
                    ClusterException.Kind.COMMAND,
                    moved
                            ? path + " was changed by someone else, and is left alone."
                            : path + " is left as it was: " + output.errorSummary()
                                    + (output.err().contains("Permission denied") && !shell.usesSudo()
                                            ? ". Turn on sudo (--sudo)."
                                            : "."));
        }
    }

    /** Keeps the newest backups of a file. A failure leaves some more, which does no harm. */
    void pruneBackups(String path) {
        try {
            // A backup keeps the time of its content, so its change time says when it was made.
            List<String> old = shell.run(
                            Command.script("ls -tcd -- \"$(readlink -m -- \"$1\")\".gresdeck-??????.bak", path))
                    .text()
                    .lines()
                    .filter(name -> name.matches("/.*\\.gresdeck-\\p{XDigit}{6}\\.bak"))
                    .skip(BACKUPS_KEPT)
                    .toList();
            if (!old.isEmpty()) {
                tidy(Command.of(Stream.concat(Stream.of("rm", "-f", "--"), old.stream())
                                .toList())
                        .asRoot());
            }
        } catch (ClusterException e) {
            LoggerFactory.getLogger(RemoteFiles.class).info("Backups of {} were not pruned: {}", path, e.getMessage());
        }
    }

    private String target(String path) {
        return shell.require(Command.of("readlink", "-m", "--", path)).text().strip();
    }

    private static String draftOf(String path) {
        return path + ".new-" + UUID.randomUUID().toString().substring(0, 8);
    }

    /** Tests write access with a temporary empty file. */
    void requireWritable(String path) {
        Output output = shell.run(writeTest(draftOf(target(path))));
        if (!output.ok()) {
            throw new ClusterException(
                    ClusterException.Kind.PERMISSION,
                    path + " cannot be replaced: " + output.errorSummary() + ". "
                            + (shell.usesSudo() ? "" : "Turn on sudo (--sudo). ")
                            + "If root may not write there either, as on NFS with root_squash, export a patch"
                            + " (--patch) and apply it where the files are kept.");
        }
    }

    static List<Command> writeTest(String draft) {
        return List.of(
                Command.of("install", "-D", "-m", "644", "/dev/null", draft).asRoot(),
                Command.of("rm", "-f", draft).asRoot());
    }

    /** Each command runs only if the previous one succeeded. An empty tag makes no backup. */
    static List<Command> commands(
            String path, String draft, String stage, boolean exists, byte @Nullable [] fresh, String backupTag) {
        Command unchanged =
                exists ? Command.of("cmp", "-s", stage + "/old", path) : Command.of("test", "!", "-e", path);
        List<Command> commands = new ArrayList<>(List.of(unchanged));
        if (exists && !backupTag.isEmpty()) {
            commands.add(Command.of("cp", "-p", path, draft));
            commands.add(Command.of("mv", "-f", draft, path + "." + backupTag + ".bak"));
        }
        if (fresh == null) {
            commands.add(Command.of("rm", "-f", path));
            return commands;
        }
        boolean isScript = fresh.length > 1 && fresh[0] == '#' && fresh[1] == '!';
        commands.add(
                exists
                        ? Command.of("cp", "-a", "--attributes-only", path, draft)
                        : Command.of("install", "-D", "-m", isScript ? "755" : "644", "/dev/null", draft));
        commands.addAll(List.of(
                Command.of("dd", "if=" + stage + "/new", "of=" + draft, "conv=fsync", "status=none"),
                unchanged,
                Command.of("mv", "-f", draft, path)));
        return commands;
    }

    private void tidy(Command command) {
        try {
            shell.run(command);
        } catch (ClusterException e) {
            LoggerFactory.getLogger(RemoteFiles.class)
                    .info("Could not tidy up with {}: {}", command.line(), e.getMessage());
        }
    }
}
