package gresdeck.model.config.edit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Puts new nodes into slurm.conf, partitions and the topology.
 *
 * @param like a node whose lines, partitions and NodeSets they share; empty for none
 * @param settings of their NodeName line, where there is no like node
 * @param partitions beside those of the like node
 * @param leaf their switch or block; empty for that of the like node
 */
public record AddNodes(
        List<String> names, String like, Map<String, String> settings, List<String> partitions, String leaf)
        implements LineEdit {
    /** These belong to one node, and are not copied. */
    private static final List<String> OWN_KEYS = List.of("NodeAddr", "NodeHostname", "BcastAddr", "Reason");

    public AddNodes {
        if (names.isEmpty()) {
            throw new BadInputException("Name the new nodes.");
        }
        names.forEach(name -> ConfigEdit.requireName("node name", name));
        Words.nonEmpty(leaf).forEach(name -> ConfigEdit.requireName("switch or block", name));
    }

    @Override
    public ConfigSet applyTo(ConfigSet files, ConfigSet main) {
        names.stream().filter(main.nodes()::containsKey).findFirst().ifPresent(name -> {
            throw new BadInputException(name + " is defined already, at "
                    + requireNonNull(main.nodes().get(name)).slurmLines().get(0).place() + ".");
        });
        ConfigEditor.requireNodes(files, Words.nonEmpty(like));
        LineChanges lines = new LineChanges(files);
        if (like.isEmpty()) {
            addOwnLine(files, lines);
        } else {
            copyLike(files, lines);
        }
        ConfigSet edited = TopologyEdits.add(lines.applied(), names, leaf, like);
        for (String partition : partitions) {
            edited = new MoveNodes(names, partition, MoveNodes.Mode.ADD).applyTo(edited, edited);
        }
        return edited;
    }

    private void addOwnLine(ConfigSet files, LineChanges lines) {
        Map<String, String> own = new LinkedHashMap<>(settings);
        // What NodeName=DEFAULT says of other hardware must not apply.
        files.slurmLines("NodeName").stream()
                .filter(line -> line.get("NodeName").equalsIgnoreCase("DEFAULT"))
                .flatMap(line -> line.settings().stream())
                .filter(setting -> setting.is("Gres", "Feature", "Features"))
                .forEach(setting -> own.putIfAbsent(setting.key(), "\"\""));
        lines.add(
                files.slurmLines("NodeName").stream().reduce((first, next) -> next),
                ConfigSet.SLURM,
                "NodeName=" + Hostlist.fold(names)
                        + own.entrySet().stream().map(setting -> " " + setting).collect(joining()));
    }

    private void copyLike(ConfigSet files, LineChanges lines) {
        NodeConfig model = requireNonNull(files.nodes().get(like));
        ConfigLine own = model.slurmLines().get(0);
        Map<String, String> changes = new LinkedHashMap<>();
        Stream.concat(
                        OWN_KEYS.stream(),
                        Stream.of("State").filter(key -> !own.get(key).equalsIgnoreCase("UNKNOWN")))
                .filter(key -> own.find(key).isPresent())
                .forEach(key -> changes.put(key, ""));
        if (own.listByPosition("Port").size() > 1) {
            changes.put("Port", "");
        }
        if (changes.isEmpty()) {
            lines.change(own, Map.of("NodeName", MemberLists.with(own.get("NodeName"), names)));
        } else {
            changes.put("NodeName", Hostlist.fold(names));
            lines.add(Optional.of(own), ConfigSet.SLURM, own.rewritten(changes, false));
        }
        model.gresLines().stream()
                .filter(line -> line.opensWith("NodeName"))
                .forEach(line -> lines.change(line, Map.of("NodeName", MemberLists.with(line.get("NodeName"), names))));
        Stream.of("PartitionName", "NodeSet")
                .flatMap(key -> files.slurmLines(key).stream())
                .filter(line -> Hostlist.expandOrEmpty(line.get("Nodes")).contains(like))
                .forEach(line -> lines.change(line, Map.of("Nodes", MemberLists.with(line.get("Nodes"), names))));
    }

    @Override
    public String action() {
        return "Add " + Hostlist.fold(names) + (like.isEmpty() ? "" : ", like " + Words.printable(like));
    }
}
