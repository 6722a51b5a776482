package gresdeck.model.config;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which partitions slurm.conf puts each node in. */
public final class Partitions {
    private Partitions() {}

    /** For each partition, the DEFAULT lines before it and then its own. */
    public static Map<String, List<ConfigLine>> definitions(ConfigSet files) {
        Map<String, List<ConfigLine>> definitions = new LinkedHashMap<>();
        List<ConfigLine> defaults = new ArrayList<>();
        for (ConfigLine line : files.slurmLines("PartitionName")) {
            if (line.get("PartitionName").equalsIgnoreCase("DEFAULT")) {
                defaults.add(line);
            } else {
                definitions.put(
                        line.get("PartitionName"),
                        Stream.concat(defaults.stream(), Stream.of(line)).toList());
            }
        }
        return definitions;
    }

    public static ConfigLine requireLine(ConfigSet files, String name) {
        return files.slurmLines("PartitionName").stream()
                .filter(line -> line.get("PartitionName").equals(name))
                .findFirst()
                .orElseThrow(() -> new BadInputException("slurm.conf has no partition " + Words.quoted(name) + "."
                        + Words.suggestion(name, definitions(files).keySet())));
    }

    public static Map<String, List<String>> byNode(ConfigSet files) {
        Map<String, List<String>> partitions = new LinkedHashMap<>();
        definitions(files).forEach((name, lines) -> {
            for (String node : expand(files, written(lines, "Nodes", ""))) {
                partitions.computeIfAbsent(node, key -> new ArrayList<>()).add(name);
            }
        });
        return partitions;
    }

    /** The value in the last of the lines that has the key. */
    public static String written(List<ConfigLine> lines, String key, String unset) {
        return lines.stream()
                .flatMap(line -> line.find(key).stream())
                .map(ConfigLine.Setting::value)
                .reduce(unset, (earlier, later) -> later);
    }

    /** Also takes ALL and NodeSets. A malformed list names nothing. */
    public static List<String> expand(ConfigSet files, String hostlist) {
        try {
            return hostlist.equalsIgnoreCase("ALL")
                    ? List.copyOf(files.nodes().keySet())
                    : Hostlist.expand(hostlist).stream()
                            .flatMap(name -> files.nodes().containsKey(name) ? Stream.of(name) : nodeSet(files, name))
                            .distinct()
                            .toList();
        } catch (BadInputException malformed) {
            return List.of();
        }
    }

    private static Stream<String> nodeSet(ConfigSet files, String name) {
        return files.slurmLines().stream()
                .filter(line -> line.get("NodeSet").equals(name))
                .flatMap(line -> Stream.concat(
                        line.get("Nodes").equalsIgnoreCase("ALL")
                                ? files.nodes().keySet().stream()
                                : Hostlist.expand(line.get("Nodes")).stream(),
                        files.nodes().entrySet().stream()
                                .filter(node -> node.getValue().features().contains(line.get("Feature")))
                                .map(Map.Entry::getKey)));
    }
}
