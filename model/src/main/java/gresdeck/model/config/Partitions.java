package gresdeck.model.config;

import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Which partitions slurm.conf puts each node in. */
public final class Partitions {
    private Partitions() {}

    public static Map<String, List<String>> byNode(ConfigSet files) {
        Map<String, List<String>> partitions = new LinkedHashMap<>();
        String byDefault = "";
        for (ConfigLine line : files.slurmLines().stream()
                .filter(one -> one.opensWith("PartitionName"))
                .toList()) {
            String nodes = line.find("Nodes").isPresent() ? line.get("Nodes") : byDefault;
            if (line.get("PartitionName").equalsIgnoreCase("DEFAULT")) {
                byDefault = nodes;
            } else {
                expand(files, nodes)
                        .forEach(node -> partitions
                                .computeIfAbsent(node, key -> new ArrayList<>())
                                .add(line.get("PartitionName")));
            }
        }
        return partitions;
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
