package gresdeck.model.config;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The config files as one host has them: slurm.conf, gres.conf and what they include. */
public final class ConfigSet {
    public static final String SLURM = "slurm.conf";
    public static final String GRES = "gres.conf";
    public static final String CGROUP = "cgroup.conf";
    public static final String HELPERS = "helpers.conf";
    public static final String TOPOLOGY = "topology.conf";
    public static final String TOPOLOGY_YAML = "topology.yaml";
    public static final String ACCT_GATHER = "acct_gather.conf";

    /** The files that are always read, where they exist. */
    public static final List<String> USUAL = List.of(SLURM, GRES, CGROUP, HELPERS, TOPOLOGY, TOPOLOGY_YAML);

    /** Slurm's other files. Some are closed to all but root, so they are read only for a change that brings them. */
    public static final List<String> SIDE_FILES = List.of(
            ACCT_GATHER,
            "burst_buffer.conf",
            "cli_filter.lua",
            "job_container.conf",
            "job_submit.lua",
            "mpi.conf",
            "oci.conf",
            "plugstack.conf");
    /** The files of the generated job scripts, by the key that names each in slurm.conf. */
    public static final Map<String, String> SCRIPTS = Collections.unmodifiableSortedMap(new TreeMap<>(Map.of(
            "Prolog", "gresdeck-prolog.sh", "Epilog", "gresdeck-epilog.sh", "TaskProlog", "gresdeck-task-prolog.sh")));

    public static final int MAX_DEPTH = 32;
    private static final int MAX_FILES = 4096;
    private static final int MAX_LINES = 1_000_000;

    /** An Include that cannot be followed. */
    public record BrokenInclude(ConfigLine line, String cause) {}

    private final String folder;
    private final String programFolder;
    private final Map<String, ConfigFile> byRequestedName;
    private final Map<String, List<ConfigLine>> parsed = new HashMap<>();
    private final List<ConfigLine> slurmLines = new ArrayList<>();
    private final Map<String, List<ConfigLine>> linesByKey = new ConcurrentHashMap<>();
    private final List<ConfigLine> gresLines = new ArrayList<>();
    private final List<ConfigLine> includeLines = new ArrayList<>();
    private final List<BrokenInclude> brokenIncludes = new ArrayList<>();
    private final Set<String> includedNames = new LinkedHashSet<>();
    private @Nullable Map<String, NodeConfig> nodes;

    private ConfigSet(String folder, String programFolder, Map<String, ConfigFile> byRequestedName) {
        this.programFolder = programFolder;
        this.folder = folder;
        this.byRequestedName = byRequestedName;
        expandIncludes(SLURM, slurmLines, new ArrayDeque<>());
        expandIncludes(GRES, gresLines, new ArrayDeque<>());
    }

    /**
     * Reads the files and their includes.
     *
     * @param folder where slurm.conf lies on its host; empty for a copy that lies elsewhere
     * @param fetch given names, returns those that exist under the names asked for
     */
    public static ConfigSet load(String folder, Function<List<String>, Map<String, ConfigFile>> fetch) {
        return load(folder, List.of(), fetch);
    }

    /** Also reads these further files, where they exist. */
    public static ConfigSet load(
            String folder, List<String> further, Function<List<String>, Map<String, ConfigFile>> fetch) {
        Map<String, ConfigFile> files = new LinkedHashMap<>();
        Set<String> asked = new HashSet<>();
        List<String> next = Stream.of(USUAL, further, SCRIPTS.values())
                .flatMap(Collection::stream)
                .map(name -> normalize(folder, name))
                .distinct()
                .toList();
        while (true) {
            asked.addAll(next);
            if (asked.size() > MAX_FILES) {
                throw new BadInputException("The configuration includes more than " + MAX_FILES + " files.");
            }
            Map<String, ConfigFile> fetched = fetch.apply(next);
            next.stream()
                    .filter(fetched::containsKey)
                    .forEach(name -> files.put(name, requireNonNull(fetched.get(name))));
            ConfigSet set = new ConfigSet(folder, "", new LinkedHashMap<>(files));
            next = set.includedNames.stream()
                    .filter(name -> !asked.contains(name))
                    .toList();
            if (next.isEmpty()) {
                return set;
            }
        }
    }

    public static ConfigSet of(String folder, ConfigFile... files) {
        return load(folder, names -> Stream.of(files).collect(toMap(ConfigFile::name, file -> file)));
    }

    private void expandIncludes(String request, List<ConfigLine> into, Deque<String> open) {
        ConfigFile file = byRequestedName.get(request);
        if (file == null) {
            return;
        }
        open.push(file.name());
        for (ConfigLine line : parsed.computeIfAbsent(file.name(), name -> ConfigLine.parse(file))) {
            if (into.size() + includeLines.size() > MAX_LINES) {
                throw new BadInputException(
                        "With its includes, the configuration has more than " + MAX_LINES + " lines.");
            }
            if (line.included().isEmpty()) {
                into.add(line);
            } else {
                include(line, into, open);
            }
        }
        open.pop();
    }

    private void include(ConfigLine line, List<ConfigLine> into, Deque<String> open) {
        includeLines.add(line);
        String target = line.included().orElseThrow();
        if (target.contains("*")) {
            return;
        }
        if (target.contains("%c")) {
            target = target.replace("%c", Words.lower(setting("ClusterName")));
            // Later lines are still to be read.
            linesByKey.clear();
        }
        // Newer Slurm looks beside slurm.conf, and 22.05 beside the including file.
        String beside = line.file().name().substring(0, line.file().name().lastIndexOf('/') + 1);
        List<String> requests = Stream.of(target, target.startsWith("/") ? target : beside + target)
                .map(name -> normalize(folder, name))
                .toList();
        includedNames.addAll(requests);
        Optional<String> found =
                requests.stream().filter(byRequestedName::containsKey).findFirst();
        if (found.isEmpty()) {
            brokenIncludes.add(
                    new BrokenInclude(line, "The included file " + Words.quoted(target) + " does not exist."));
        } else if (open.contains(
                requireNonNull(byRequestedName.get(found.get())).name())) {
            brokenIncludes.add(new BrokenInclude(
                    line, "The Include of " + Words.quoted(target) + " is circular: that file is being read already."));
        } else if (open.size() >= MAX_DEPTH) {
            brokenIncludes.add(new BrokenInclude(line, "Includes are nested more than " + MAX_DEPTH + " deep."));
        } else {
            expandIncludes(found.get(), into, open);
        }
    }

    /** One name for each file: relative to the folder, if it lies there. */
    private static String normalize(String folder, String name) {
        Deque<String> parts = new ArrayDeque<>();
        String path = path(folder, name);
        for (String part : path.split("/")) {
            if (part.equals("..") && !parts.isEmpty() && !parts.getLast().equals("..")) {
                parts.removeLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.add(part);
            }
        }
        String clean = (path.startsWith("/") ? "/" : "") + String.join("/", parts);
        return !folder.isEmpty() && clean.startsWith(folder + "/") ? clean.substring(folder.length() + 1) : clean;
    }

    public String folder() {
        return folder;
    }

    /** Where the site keeps scontrol, with a slash at the end. Empty where that is not known. */
    public String programFolder() {
        return programFolder;
    }

    public ConfigSet withProgramsIn(String programs) {
        return new ConfigSet(folder, programs, byRequestedName);
    }

    public String path(String name) {
        return path(folder, name);
    }

    private static String path(String folder, String name) {
        return name.startsWith("/") || folder.isEmpty() ? name : folder + "/" + name;
    }

    /** Whether it has the file that plays this part, such as {@link #GRES}, whatever it is called. */
    public boolean has(String part) {
        return byRequestedName.containsKey(part);
    }

    public Optional<ConfigFile> part(String part) {
        return Optional.ofNullable(byRequestedName.get(part));
    }

    /** The lines of a file such as {@link #CGROUP}, whose includes are not followed. */
    public List<ConfigLine> linesOf(String part) {
        return part(part).map(ConfigLine::parse).orElse(List.of());
    }

    public List<ConfigFile> files() {
        return byRequestedName.values().stream().distinct().toList();
    }

    public Optional<ConfigFile> file(String name) {
        return byRequestedName.values().stream()
                .filter(file -> file.name().equals(name))
                .findFirst();
    }

    /** With these files in place of their namesakes, or added. */
    public ConfigSet with(Collection<ConfigFile> changed) {
        Map<String, ConfigFile> files = new LinkedHashMap<>(byRequestedName);
        for (ConfigFile file : changed) {
            files.replaceAll((request, old) -> old.name().equals(file.name()) ? file : old);
            if (!files.containsValue(file)) {
                files.put(file.name(), file);
            }
        }
        return changed.isEmpty() ? this : new ConfigSet(folder, programFolder, files);
    }

    /** With another folder's files in the place of those that play the same part. The files that it lacks stay. */
    public ConfigSet overlaidWith(ConfigSet other) {
        Map<String, ConfigFile> files = new LinkedHashMap<>(byRequestedName);
        other.byRequestedName.forEach((request, file) -> {
            String name = normalize(folder, request);
            files.put(name, ConfigFile.of(part(name).map(ConfigFile::name).orElse(name), file.text()));
        });
        return new ConfigSet(folder, programFolder, files);
    }

    /** The names that were asked for and found, and those that Include lines lead to. */
    public List<String> requestedNames() {
        return Stream.concat(byRequestedName.keySet().stream(), includedNames.stream())
                .distinct()
                .toList();
    }

    public ConfigSet without(String name) {
        Map<String, ConfigFile> files = new LinkedHashMap<>(byRequestedName);
        files.values().removeIf(file -> file.name().equals(name));
        return new ConfigSet(folder, programFolder, files);
    }

    /** With included files in place of the Include lines. */
    public List<ConfigLine> slurmLines() {
        return Collections.unmodifiableList(slurmLines);
    }

    /** The lines of slurm.conf that start with this key, such as PartitionName. */
    public List<ConfigLine> slurmLines(String firstKey) {
        return slurmLines.stream().filter(line -> line.opensWith(firstKey)).toList();
    }

    public List<ConfigLine> gresLines() {
        return Collections.unmodifiableList(gresLines);
    }

    public List<ConfigLine> includeLines() {
        return Collections.unmodifiableList(includeLines);
    }

    public List<BrokenInclude> brokenIncludes() {
        return Collections.unmodifiableList(brokenIncludes);
    }

    /** The last line of slurm.conf that sets a cluster-wide key. */
    public Optional<ConfigLine> lineSetting(String key) {
        return linesSetting(key).stream().reduce((first, second) -> second);
    }

    public List<ConfigLine> linesSetting(String key) {
        return linesByKey.computeIfAbsent(
                key,
                unused -> slurmLines.stream()
                        .filter(line -> line.isClusterWide() && line.find(key).isPresent())
                        .toList());
    }

    public String setting(String key) {
        return lineSetting(key).map(line -> line.get(key)).orElse("");
    }

    public List<String> gresTypes() {
        return Words.items(setting("GresTypes"));
    }

    public boolean constrainsDevices() {
        return setting("TaskPlugin").contains("cgroup") && asksToConstrainDevices();
    }

    /** What cgroup.conf says, which counts only with task/cgroup. */
    public boolean asksToConstrainDevices() {
        return linesOf(CGROUP).stream()
                .anyMatch(line -> line.get("ConstrainDevices").matches("(?i)yes|true|1"));
    }

    /** The nodes of slurm.conf in its order; without one, those that gres.conf names. */
    public synchronized Map<String, NodeConfig> nodes() {
        if (nodes == null) {
            nodes = Collections.unmodifiableMap(NodeConfig.resolve(this));
        }
        return nodes;
    }

    public boolean hasSameGres(ConfigSet other) {
        return this == other || gresFiles().equals(other.gresFiles());
    }

    private List<ConfigFile> gresFiles() {
        return Stream.concat(part(GRES).stream(), gresLines.stream().map(ConfigLine::file))
                .distinct()
                .toList();
    }

    /** The files without passwords, under names that are safe inside a snapshot's folder and that its reader finds again. */
    public Map<String, byte[]> forSnapshot() {
        Map<String, byte[]> saved = new TreeMap<>();
        for (ConfigFile file : files()) {
            String name = Stream.of(SLURM, GRES)
                    .filter(part -> part(part).equals(Optional.of(file)))
                    .findFirst()
                    .orElse(file.name().replaceFirst("^(\\.\\./|/)+", ""));
            saved.put(name, file.withoutPasswords().bytes());
        }
        return saved;
    }
}
