package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.check.Difference.Subject;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What config files say, whatever their comments, spacing, order of lines, DEFAULT lines and includes. It holds no password. */
public final class ConfigMeaning {
    /** Every line with one of these keys counts. Of any other key, the last one does. */
    private static final Pattern REPEATABLE = Pattern.compile("(?i)(Prolog|Epilog)(Slurmctld)?|SlurmctldHost");

    private static final List<String> BY_POSITION = List.of("NodeAddr", "NodeHostname", "BcastAddr", "Port");

    /** For each kind of thing, by its name, its settings. */
    private final Map<Subject, Map<String, Map<String, String>>> things = new EnumMap<>(Subject.class);

    private ConfigMeaning(ConfigSet files, Map<String, NodeConfig> nodes) {
        Stream.of(Subject.values()).forEach(subject -> things.put(subject, new LinkedHashMap<>()));
        readNodes(files, nodes);
        Partitions.definitions(files).forEach((name, lines) -> {
            Map<String, String> settings = PartitionSettings.written(lines, Map.of());
            settings.remove("PartitionName");
            settings.put("Nodes", Hostlist.fold(Partitions.expand(files, settings.getOrDefault("Nodes", ""))));
            of(Subject.PARTITION).put(name, settings);
        });
        readTopology(files);
        of(Subject.SETTING).put(ConfigSet.SLURM, clusterWide(files.slurmLines()));
        of(Subject.SETTING).put(ConfigSet.CGROUP, clusterWide(files.linesOf(ConfigSet.CGROUP)));
        Stream.of(List.of(ConfigSet.HELPERS, ConfigSet.TOPOLOGY_YAML), ConfigSet.SIDE_FILES)
                .flatMap(List::stream)
                .forEach(name -> files.part(name)
                        .ifPresent(file -> of(Subject.FILE).put(name, Map.of("content", hashOfCode(file)))));
    }

    /** With the gres.conf that each node reads. */
    public static ConfigMeaning of(Deployment files) {
        return new ConfigMeaning(files.main(), files.nodes());
    }

    public static ConfigMeaning of(ConfigSet files) {
        return new ConfigMeaning(files, files.nodes());
    }

    Map<String, Map<String, String>> of(Subject subject) {
        return requireNonNull(things.get(subject));
    }

    private static Map<String, String> noSettings() {
        return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    }

    private void readNodes(ConfigSet files, Map<String, NodeConfig> nodes) {
        Map<NodeConfig, Map<String, String>> shared = new HashMap<>();
        nodes.forEach((name, config) ->
                of(Subject.NODE).put(name, shared.computeIfAbsent(config, ConfigMeaning::settingsOf)));
        for (ConfigLine line : files.slurmLines("NodeName")) {
            for (String key : BY_POSITION) {
                List<String> values = line.listByPosition(key);
                List<String> names = values.size() > 1 ? line.nodes() : List.of();
                for (int i = 0; i < Math.min(names.size(), values.size()); i++) {
                    setOnNode(names.get(i), key, values.get(i));
                }
            }
        }
        for (ConfigLine line : files.slurmLines("DownNodes")) {
            Partitions.expand(files, line.get("DownNodes"))
                    .forEach(name -> setOnNode(
                            name,
                            "State",
                            Partitions.written(List.of(line), "State", "DOWN").toUpperCase(Locale.ROOT)));
        }
    }

    private void setOnNode(String name, String key, String value) {
        of(Subject.NODE).computeIfPresent(name, (unused, shared) -> {
            Map<String, String> own = noSettings();
            own.putAll(shared);
            own.put(key, value);
            return own;
        });
    }

    private static Map<String, String> settingsOf(NodeConfig config) {
        Map<String, String> settings = noSettings();
        config.slurmLines()
                .forEach(line -> line.settings().stream()
                        .filter(setting -> !setting.is("NodeName", "Feature", "Procs", "SocketsPerBoard", "Reason"))
                        .forEach(setting -> settings.putIfAbsent(setting.key(), setting.value())));
        Capacity size = config.capacity();
        Map.of(
                        "CPUs",
                        size.cpus(),
                        "Sockets",
                        size.sockets(),
                        "CoresPerSocket",
                        size.coresPerSocket(),
                        "ThreadsPerCore",
                        size.threadsPerCore(),
                        "RealMemory",
                        size.memoryMiB(),
                        "Weight",
                        config.weight(),
                        "Boards",
                        Math.max(1, config.number("Boards")))
                .forEach((key, value) -> settings.put(key, value.toString()));
        settings.put("Features", features(config.features()));
        settings.put("Gres", gres(config.gres()));
        settings.put("State", config.get("State").toUpperCase(Locale.ROOT).replaceFirst("^(UNKNOWN|IDLE)$", ""));
        if (!config.gres().isEmpty()) {
            settings.put(Difference.GRES_LINES, hash(config.gresMeaning().toString()));
        }
        settings.values().removeIf(String::isEmpty);
        return settings;
    }

    static String features(List<String> features) {
        return features.stream().distinct().sorted().collect(joining(","));
    }

    static String gres(List<GresItem> items) {
        return items.stream().map(GresItem::toString).collect(joining(","));
    }

    private void readTopology(ConfigSet files) {
        for (ConfigLine line : files.linesOf(ConfigSet.TOPOLOGY)) {
            boolean isNamed = line.opensWith("SwitchName", "BlockName");
            String name = !isNamed
                    ? ConfigSet.TOPOLOGY
                    : (line.opensWith("BlockName") ? "Block " : "Switch ")
                            + line.settings().get(0).value();
            Map<String, String> settings = of(Subject.TOPOLOGY).computeIfAbsent(name, key -> noSettings());
            line.included().ifPresent(file -> settings.merge("Include", file, (first, next) -> first + "," + next));
            line.settings().stream()
                    .skip(isNamed ? 1 : 0)
                    .forEach(setting -> settings.put(
                            setting.key(),
                            setting.is("Nodes", "Switches")
                                    ? Hostlist.fold(Hostlist.expandOrEmpty(setting.value()))
                                    : setting.value()));
        }
    }

    private static Map<String, String> clusterWide(List<ConfigLine> lines) {
        Map<String, String> settings = noSettings();
        lines.stream()
                .filter(ConfigLine::isClusterWide)
                .flatMap(line -> line.settings().stream())
                .filter(setting -> !Words.lower(setting.key()).endsWith("pass"))
                .forEach(setting -> settings.merge(
                        setting.key(),
                        setting.value(),
                        (first, next) -> REPEATABLE.matcher(setting.key()).matches() ? first + " " + next : next));
        return settings;
    }

    private static String hashOfCode(ConfigFile file) {
        return hash(file.withoutPasswords()
                .text()
                .lines()
                .map(String::stripTrailing)
                .filter(line -> !line.isEmpty() && !line.strip().startsWith("#"))
                .collect(joining("\n")));
    }

    private static String hash(String text) {
        return ConfigFile.of("", text).hash().substring(0, 32);
    }

    /** Equal for two configurations with the same settings. */
    public String digest() {
        StringBuilder text = new StringBuilder();
        things.forEach((subject, named) -> new TreeMap<>(named)
                .forEach((name, settings) -> settings.forEach((key, value) -> text.append(subject)
                        .append(' ')
                        .append(name)
                        .append(' ')
                        .append(Words.lower(key))
                        .append('=')
                        .append(value)
                        .append('\n'))));
        return hash(text.toString());
    }

    public List<Difference> differencesTo(ConfigMeaning wanted) {
        List<Difference> found = new ArrayList<>();
        things.forEach((subject, named) -> {
            named.forEach((name, settings) -> {
                if (!wanted.of(subject).containsKey(name)) {
                    found.add(new Difference(subject, List.of(name), "", describe(subject, settings), ""));
                }
            });
            wanted.of(subject).forEach((name, settings) -> {
                Map<String, String> old = named.get(name);
                if (old == null) {
                    found.add(new Difference(subject, List.of(name), "", "", describe(subject, settings)));
                } else if (!old.equals(settings)) {
                    found.addAll(changes(subject, name, old, settings));
                }
            });
        });
        return Difference.merged(found);
    }

    static String describe(Subject subject, Map<String, String> settings) {
        String text = settings.entrySet().stream()
                .filter(setting -> !setting.getValue().isEmpty()
                        && (subject != Subject.NODE || setting.getKey().matches("CPUs|RealMemory|Gres|Features|State")))
                .map(Object::toString)
                .collect(joining(" "));
        return text.isEmpty() ? "no settings" : text;
    }

    private static List<Difference> changes(
            Subject subject, String name, Map<String, String> old, Map<String, String> fresh) {
        Map<String, String> keys = noSettings();
        keys.putAll(fresh);
        keys.putAll(old);
        if (!Objects.equals(old.get("Gres"), fresh.get("Gres"))) {
            keys.remove(Difference.GRES_LINES);
        }
        List<Difference> changes = new ArrayList<>();
        for (String key : keys.keySet()) {
            Difference one =
                    new Difference(subject, List.of(name), key, old.getOrDefault(key, ""), fresh.getOrDefault(key, ""));
            if (one.isOfMembers()) {
                members(one, Hostlist.expandOrEmpty(one.before()), Hostlist.expandOrEmpty(one.after()))
                        .ifPresent(changes::add);
            } else if (subject == Subject.PARTITION
                    ? !PartitionSettings.isSame(key, one.before(), one.after())
                    : !one.before().equals(one.after())) {
                changes.add(one);
            }
        }
        return changes;
    }

    /** The difference with those that leave and those that join. Empty if there are none. */
    static Optional<Difference> members(Difference place, List<String> before, List<String> after) {
        Set<String> leaving = new HashSet<>(before);
        Set<String> joining = new HashSet<>(after);
        after.forEach(leaving::remove);
        before.forEach(joining::remove);
        return leaving.isEmpty() && joining.isEmpty()
                ? Optional.empty()
                : Optional.of(new Difference(
                        place.subject(), place.names(), place.key(), Hostlist.fold(leaving), Hostlist.fold(joining)));
    }
}
