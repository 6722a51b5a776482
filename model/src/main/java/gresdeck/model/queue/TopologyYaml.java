package gresdeck.model.queue;

import static java.util.stream.Collectors.joining;

import gresdeck.model.fact.Answer;
import gresdeck.model.fact.Query;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Reads topology.yaml, in which Slurm 25.05 and later can give each partition a topology of its own. */
public final class TopologyYaml {
    /** The topologies by name, or why the text could not be read. The cluster's default is also under the empty name. */
    public static final Query<Answer<Map<String, Topology>>> QUERY = new Query<>(
            "topology.yaml",
            config -> Query.commandIf(
                    config.versionOrNewest().atLeast(25, 5),
                    "This Slurm has no topology.yaml.",
                    "scontrol",
                    "show",
                    "topoconf"),
            List.of(),
            TopologyYaml::read,
            Duration.ofMinutes(5));

    private static final Pattern TOO_DEEP = Pattern.compile("(?m)^[ -]{100}|[\\[{](?:[^\\[\\]{}]*+[\\[{]){16}");

    private static final List<String> KINDS = List.of("block", "tree", "flat", "ring", "torus3d");

    /** By the path of a map, its keys. Those of rings and tori are not checked. */
    private static final Map<String, List<String>> KEYS = Map.of(
            "",
                    Stream.concat(Stream.of("topology", "cluster_default"), KINDS.stream())
                            .toList(),
            "/block", List.of("block_sizes", "blocks"),
            "/block/blocks", List.of("block", "nodes"),
            "/tree", List.of("switches"),
            "/tree/switches", List.of("switch", "children", "nodes"));

    private TopologyYaml() {}

    private static Answer<Map<String, Topology>> read(String text) {
        try {
            return Answer.of(parse(text));
        } catch (BadInputException e) {
            return Answer.unknown(e.getMessage());
        }
    }

    private static Map<String, Topology> parse(String text) {
        Map<String, Topology> byName = new LinkedHashMap<>();
        List<Map<?, ?>> entries = maps(load(text));
        if (entries.isEmpty()
                || entries.stream().anyMatch(entry -> text(entry, "topology").isEmpty())) {
            throw new BadInputException("topology.yaml is empty, or is no list of entries that each name a topology.");
        }
        // Without a topology.yaml, 26.05 prints one empty entry, and 'scontrol show topology' has the truth.
        if (entries.size() == 1 && text(entries.get(0), "topology").equals("default") && isBlank(entries.get(0))) {
            return byName;
        }
        for (Map<?, ?> entry : entries) {
            byName.put(text(entry, "topology"), topology(entry));
            if (text(entry, "cluster_default").equals("true")) {
                byName.putIfAbsent("", topology(entry));
            }
        }
        byName.values().stream().findFirst().ifPresent(first -> byName.putIfAbsent("", first));
        return byName;
    }

    /** The faults that a reading passes over, for a text that can be read. */
    public static List<String> faults(String text) {
        List<String> faults = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (Map<?, ?> entry : maps(load(text))) {
            String name = "The topology " + Words.quoted(text(entry, "topology"));
            if (!names.add(text(entry, "topology"))) {
                faults.add(name + " is defined twice.");
            }
            List<String> kinds = KINDS.stream()
                    .filter(kind -> entry.get(kind) != null
                            && !Map.of().equals(entry.get(kind))
                            && !text(entry, kind).equals("false"))
                    .toList();
            if (kinds.size() > 1) {
                faults.add(name + " has " + String.join(" and ", kinds) + ", but can be only one of them.");
            }
        }
        return faults;
    }

    /** Each as a sentence. */
    public static List<String> unknownKeys(String text) {
        return maps(load(text)).stream()
                .flatMap(entry -> unknownKeys(entry, "")
                        .map(key -> "The topology " + Words.quoted(text(entry, "topology")) + " has the unknown key "
                                + key))
                .distinct()
                .toList();
    }

    private static Stream<String> unknownKeys(Map<?, ?> map, String path) {
        List<String> known = KEYS.get(path);
        return known == null
                ? Stream.empty()
                : map.entrySet().stream().flatMap(field -> {
                    String key = String.valueOf(field.getKey());
                    List<Map<?, ?>> inner =
                            field.getValue() instanceof Map<?, ?> one ? List.of(one) : maps(field.getValue());
                    return known.contains(key)
                            ? inner.stream().flatMap(one -> unknownKeys(one, path + "/" + key))
                            : Stream.of(Words.quoted(key) + "." + Words.suggestion(key, known));
                });
    }

    private static boolean isBlank(Map<?, ?> entry) {
        return entry.entrySet().stream()
                .allMatch(field -> Set.of("topology", "cluster_default").contains(String.valueOf(field.getKey()))
                        || Map.of().equals(field.getValue()));
    }

    private static @Nullable Object load(String text) {
        if (TOO_DEEP.matcher(text).find()) {
            throw new BadInputException("topology.yaml is nested more than 16 levels deep.");
        }
        try {
            return new Load(LoadSettings.builder().build()).loadFromString(text);
        } catch (YamlEngineException e) {
            throw new BadInputException(
                    "topology.yaml is malformed: " + Words.quoted(String.valueOf(e.getMessage())), e);
        }
    }

    private static Topology topology(Map<?, ?> entry) {
        List<Map<?, ?>> switches = maps(entry.get("tree") instanceof Map<?, ?> tree ? tree.get("switches") : null);
        if (!switches.isEmpty()) {
            return Topology.parse(switches.stream()
                    .map(one -> "SwitchName=" + text(one, "switch") + " Switches=" + text(one, "children") + " Nodes="
                            + text(one, "nodes"))
                    .collect(joining("\n")));
        }
        List<Map<?, ?>> blocks = maps(entry.get("block") instanceof Map<?, ?> block ? block.get("blocks") : null);
        return text(entry, "flat").equals("true")
                ? Topology.FLAT
                : new Topology(
                        blocks.isEmpty() ? Topology.Kind.OTHER : Topology.Kind.BLOCK,
                        blocks.stream()
                                .map(one -> new Topology.Switch(
                                        text(one, "block"), List.of(), Hostlist.expand(text(one, "nodes"))))
                                .toList(),
                        Topology.sizes(
                                entry.get("block") instanceof Map<?, ?> block
                                                && block.get("block_sizes") instanceof List<?> sizes
                                        ? sizes.stream().map(String::valueOf)
                                        : Stream.empty()));
    }

    private static List<Map<?, ?>> maps(@Nullable Object list) {
        return list instanceof List<?> items
                ? items.stream()
                        .filter(Map.class::isInstance)
                        .<Map<?, ?>>map(item -> (Map<?, ?>) item)
                        .toList()
                : List.of();
    }

    private static String text(Map<?, ?> map, String key) {
        return map.get(key) instanceof Collection<?> || map.get(key) instanceof Map<?, ?>
                ? ""
                : Objects.toString(map.get(key), "");
    }
}
