package gresdeck.model.config.edit;

import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Changes which partitions some nodes are in. */
public record MoveNodes(List<String> names, String partition, Mode mode) implements LineEdit {
    /** The names are stored. MOVE also takes the nodes out of every other partition. */
    public enum Mode {
        ADD,
        MOVE,
        REMOVE
    }

    @Override
    public ConfigSet applyTo(ConfigSet files, ConfigSet main) {
        ConfigEditor.requireNodes(files, names);
        Partitions.requireLine(files, partition);
        LineChanges lines = new LineChanges(files);
        Partitions.definitions(files).forEach((name, definition) -> {
            String written = Partitions.written(definition, "Nodes", "");
            Set<String> members = Set.copyOf(Partitions.expand(files, written));
            ConfigLine line = definition.get(definition.size() - 1);
            if (name.equals(partition) && mode != Mode.REMOVE) {
                List<String> missing =
                        names.stream().filter(node -> !members.contains(node)).toList();
                if (!missing.isEmpty()) {
                    lines.change(line, Map.of("Nodes", MemberLists.with(written, missing)));
                }
            } else if ((name.equals(partition) || mode == Mode.MOVE)
                    && names.stream().anyMatch(members::contains)) {
                lines.change(line, Map.of("Nodes", without(files, line, written)));
            }
        });
        return lines.applied();
    }

    private String without(ConfigSet files, ConfigLine line, String written) {
        String rest = MemberLists.without(written, Set.copyOf(names));
        List<String> staying = Partitions.expand(files, rest).stream()
                .filter(Set.copyOf(names)::contains)
                .toList();
        if (!staying.isEmpty()) {
            throw new BadInputException(line.place() + ": the partition " + Words.printable(line.get("PartitionName"))
                    + " has " + Hostlist.fold(staying) + " through "
                    + (rest.equalsIgnoreCase("ALL") ? "Nodes=ALL" : "a NodeSet") + ". Give it a list of nodes first.");
        }
        return rest.isEmpty() ? MemberLists.EMPTY : rest;
    }

    @Override
    public String action() {
        return (mode == Mode.ADD ? "Add " : mode == Mode.MOVE ? "Move " : "Take ") + Hostlist.fold(names)
                + (mode == Mode.REMOVE ? " out of" : " to") + " the partition " + Words.printable(partition);
    }
}
