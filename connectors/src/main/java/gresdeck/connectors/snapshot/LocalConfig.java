package gresdeck.connectors.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.slurm.SavedOutput;
import gresdeck.model.access.Command;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.FileEdit;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.PastedText;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Local config files: a checkout, a snapshot, or single files identified by content. */
public final class LocalConfig implements CommandRunner, ReadBack.Hosts {
    private static final long MAX_BYTES = 32 << 20;
    private static final Pattern ONLY_IN_SLURM_CONF = Pattern.compile(
            "(?im)^[^#\\n]*\\b(ClusterName|SlurmctldHost|ControlMachine|GresTypes|PartitionName|Gres|RealMemory|Sockets|Features?)\\s*=");
    private static final Pattern ONLY_IN_GRES_CONF = Pattern.compile("(?im)^[^#\\n]*\\b(Name|AutoDetect)\\s*=");

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{|\\{%|<%");
    private static final String NO_TEMPLATES =
            " Gresdeck does not render templates. Give a folder with the rendered files, such as the output of your tool for the controller, or a copy of its /etc/slurm.";

    private final Map<String, Path> parts = new HashMap<>();
    private final List<Path> templates = new ArrayList<>();
    private final Path folder;

    public LocalConfig(List<Path> paths) {
        for (Path path : paths) {
            if (Files.isDirectory(path)) {
                addPartsIn(path);
            } else if (Files.isRegularFile(path)) {
                partOf(path).ifPresent(part -> parts.put(part, path));
            }
        }
        folder = Stream.of(ConfigSet.SLURM, ConfigSet.GRES)
                .map(parts::get)
                .filter(Objects::nonNull)
                .map(path -> requireNonNull(path.toAbsolutePath().normalize().getParent()))
                .findFirst()
                .orElse(Path.of(""));
        // Slurm reads these from slurm.conf's folder, so they must be edited together with it.
        Optional.ofNullable(parts.get(ConfigSet.SLURM))
                .filter(file -> file.endsWith(ConfigSet.SLURM))
                .ifPresent(file -> addPartsIn(folder));
    }

    private void addPartsIn(Path directory) {
        Stream.of("", "templates/")
                .flatMap(below -> Stream.of("j2", "jinja", "jinja2", "erb", "epp", "tmpl", "tpl", "in", "template")
                        .map(end -> directory.resolve(below + ConfigSet.SLURM + "." + end)))
                .filter(Files::isRegularFile)
                .forEach(templates::add);
        Stream.of(ConfigSet.SLURM, ConfigSet.GRES, ConfigSet.CGROUP)
                .filter(name -> Files.isRegularFile(directory.resolve(name)))
                .forEach(name -> parts.putIfAbsent(name, directory.resolve(name)));
    }

    private static Optional<String> partOf(Path file) {
        String name = String.valueOf(file.getFileName());
        if (Set.of(ConfigSet.SLURM, ConfigSet.GRES, ConfigSet.CGROUP).contains(name)) {
            return Optional.of(name);
        }
        String text = file.toFile().length() > MAX_BYTES ? "" : PastedText.decode(bytes(file));
        if (!SavedOutput.isConfigFile(name, text)) {
            return Optional.empty();
        }
        return ONLY_IN_SLURM_CONF.matcher(text).find()
                ? Optional.of(ConfigSet.SLURM)
                : ONLY_IN_GRES_CONF.matcher(text).find() || name.contains("gres")
                        ? Optional.of(ConfigSet.GRES)
                        : Optional.empty();
    }

    public boolean exists() {
        return parts.containsKey(ConfigSet.SLURM) || parts.containsKey(ConfigSet.GRES);
    }

    public Path folder() {
        return folder;
    }

    public ConfigSet read() {
        if (!exists()) {
            throw new BadInputException(
                    templates.isEmpty()
                            ? "There is no slurm.conf or gres.conf here. Give the folder that holds them, or the files themselves."
                            : templates.get(0) + " is a template." + NO_TEMPLATES);
        }
        return read(name -> locate(name).map(this::file));
    }

    private static ConfigSet read(Function<String, Optional<ConfigFile>> fetch) {
        return ConfigSet.load("", ConfigSet.SIDE_FILES, names -> {
            Map<String, ConfigFile> files = new HashMap<>();
            names.forEach(name -> fetch.apply(name).ifPresent(file -> files.put(name, file)));
            return files;
        });
    }

    /** The folder's programs that its slurm.conf names in the controller's config folder, apart from Gresdeck's own. */
    public static Map<String, ConfigFile> ownScripts(Path folder, ConfigSet files, String deployedFolder) {
        return files.slurmLines().stream()
                .flatMap(line -> line.settings().stream())
                .filter(setting -> setting.key().matches("(?i).*(Prolog|Epilog|Program).*")
                        && setting.value().matches(Pattern.quote(deployedFolder) + "(/\\w[\\w.-]*)+"))
                .map(setting -> setting.value().substring(deployedFolder.length() + 1))
                .filter(name -> !ConfigSet.SCRIPTS.containsValue(name) && Files.isRegularFile(folder.resolve(name)))
                .collect(toMap(
                        name -> name,
                        name -> new LocalConfig(List.of(folder)).file(folder.resolve(name)),
                        (first, again) -> first,
                        TreeMap::new));
    }

    /** The files of a folder that is to be deployed. Nothing outside it is read, and templates are refused. */
    public static ConfigSet toDeploy(Path folder) {
        if (!Files.exists(folder)) {
            throw new BadInputException("There is no folder " + folder + ".");
        }
        LocalConfig local = new LocalConfig(List.of(folder));
        if (!local.parts.containsKey(ConfigSet.SLURM) && !local.templates.isEmpty()) {
            throw new BadInputException(local.templates.get(0) + " is a template." + NO_TEMPLATES);
        }
        if (!local.exists()) {
            throw new BadInputException(
                    folder
                            + " holds no slurm.conf or gres.conf. Give the folder with the files as they should be on the controller.");
        }
        ConfigSet files = read(name -> local.locate(name)
                .filter(path -> path.toAbsolutePath().normalize().startsWith(local.folder))
                .map(local::file));
        files.files().stream()
                .filter(file -> !file.isScript() && !file.name().endsWith(".lua"))
                .flatMap(file -> ConfigLine.parse(file).stream())
                .filter(line -> PLACEHOLDER.matcher(line.plain()).find())
                .findFirst()
                .ifPresent(line -> {
                    throw new BadInputException(line.place() + " has a placeholder of a template." + NO_TEMPLATES);
                });
        return files;
    }

    /** An absolute Include names a path on the cluster, so it is looked for in the folder first. */
    private Optional<Path> locate(String name) {
        if (parts.containsKey(name)
                || name.equals(ConfigSet.SLURM)
                || name.equals(ConfigSet.GRES)
                || name.indexOf('\0') >= 0) {
            return Optional.ofNullable(parts.get(name));
        }
        List<String> steps = List.of(name.split("/"));
        Stream<String> tails = name.startsWith("/")
                ? IntStream.range(1, steps.size()).mapToObj(i -> String.join("/", steps.subList(i, steps.size())))
                : Stream.empty();
        return Stream.concat(tails, Stream.of(name))
                .map(folder::resolve)
                .filter(Files::isRegularFile)
                .findFirst();
    }

    private ConfigFile file(Path path) {
        Path full = target(path.toAbsolutePath().normalize());
        byte[] bytes = bytes(full);
        return ConfigFile.of(
                (full.startsWith(folder) ? folder.relativize(full) : full)
                        .toString()
                        .replace(File.separatorChar, '/'),
                bytes);
    }

    /** Resolves a symlink inside the folder, because git does not patch through links. */
    private Path target(Path path) {
        try {
            Path real = path.toRealPath();
            Path realFolder = folder.toRealPath();
            return real.startsWith(realFolder) ? folder.resolve(realFolder.relativize(real)) : path;
        } catch (IOException unreadable) {
            return path;
        }
    }

    private static byte[] bytes(Path file) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw new BadInputException(
                        file + " is larger than " + (MAX_BYTES >> 20) + " MiB, the most that a config file may be.");
            }
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new BadInputException("Cannot read " + file + ": " + SafeFiles.cause(e) + ".", e);
        }
    }

    private Optional<ConfigFile> current(FileEdit write) {
        return Optional.of(folder.resolve(write.path())).filter(Files::exists).map(this::file);
    }

    @Override
    public Optional<List<Operation>> operationsOf(Step step) {
        return step.fileEdit().map(edit -> List.of(Operation.of(List.of(), () -> write(edit))));
    }

    private void write(FileEdit write) {
        Path path = folder.resolve(write.path());
        Optional<ConfigFile> old = current(write);
        try {
            Optional<ConfigFile> fresh = write.applyTo(old);
            if (!fresh.equals(old)) {
                if (fresh.isPresent()) {
                    SafeFiles.replace(path, fresh.get().bytes());
                    if (old.isEmpty() && fresh.get().isScript()) {
                        path.toFile().setExecutable(true, false);
                    }
                } else {
                    Files.delete(path);
                }
            }
        } catch (IOException e) {
            throw new StoreException("Cannot write " + path, e);
        }
    }

    @Override
    public Optional<ReadBack.Hosts> hosts() {
        return Optional.of(this);
    }

    @Override
    public Map<String, Optional<ConfigFile>> files(FileEdit edit) {
        return Map.of(edit.path(), current(edit));
    }

    @Override
    public String output(String node, Function<GpuTools, Command> command) {
        throw new UnsupportedOperationException("a folder has no nodes");
    }

    @Override
    public List<MpsSettings> mpsDaemons(String node) {
        throw new UnsupportedOperationException("a folder has no nodes");
    }

    @Override
    public String checkRights() {
        return "Only the files in " + folder + " may be changed";
    }
}
