package gresdeck.model.config.edit;

import static java.util.stream.Collectors.joining;

import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.check.ConfigCheck;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Creates, changes or deletes a partition.
 *
 * @param values an empty one removes its setting
 */
public record EditPartition(Verb verb, String name, Map<String, String> values) implements LineEdit {
    /** The names are stored. */
    public enum Verb {
        CREATE,
        SET,
        DELETE
    }

    public EditPartition {
        if (verb == Verb.CREATE) {
            ConfigEdit.requireName("partition name", name);
        }
        Map<String, String> spelled = new LinkedHashMap<>();
        values.forEach((key, value) -> {
            if (!value.matches("[^\\s\"'#\\\\\\p{Cntrl}\\p{Z}]*")) {
                throw new BadInputException(Words.quoted(value) + " cannot be the value of " + Words.printable(key)
                        + ": Slurm would misread it. Use no spaces, quotes, # or \\.");
            }
            spelled.put(ConfigCheck.partitionKey(key), value);
        });
        Optional.ofNullable(spelled.get("PartitionName"))
                .ifPresent(renamed -> ConfigEdit.requireName("partition name", renamed));
        Hostlist.expand(spelled.getOrDefault("Nodes", ""));
        values = Collections.unmodifiableMap(spelled);
    }

    /** From words such as MaxTime=2-0. As in scontrol, Nodes+= and Nodes-= add and remove nodes. */
    public static List<ConfigEdit> of(Verb verb, String name, List<String> words) {
        if ((verb == Verb.DELETE && !words.isEmpty()) || (verb == Verb.SET && words.isEmpty())) {
            throw new BadInputException(
                    verb == Verb.SET ? "Give a setting, such as MaxTime=2-0." : "A delete takes no settings.");
        }
        Map<String, String> values = new LinkedHashMap<>();
        List<ConfigEdit> edits = new ArrayList<>();
        for (String word : words) {
            String[] pair = word.split("=", 2);
            if (pair.length < 2) {
                throw new BadInputException(Words.quoted(word) + " is not KEY=VALUE.");
            } else if (pair[0].matches("(?i)Nodes[+-]")) {
                edits.add(new MoveNodes(
                        Hostlist.expand(pair[1]),
                        name,
                        pair[0].endsWith("+") ? MoveNodes.Mode.ADD : MoveNodes.Mode.REMOVE));
            } else {
                values.put(pair[0], pair[1]);
            }
        }
        if (verb != Verb.SET || !values.isEmpty()) {
            edits.add(verb == Verb.SET ? edits.size() : 0, new EditPartition(verb, name, values));
        }
        return edits;
    }

    @Override
    public ConfigSet applyTo(ConfigSet files, ConfigSet main) {
        LineChanges lines = new LineChanges(files);
        if (values.getOrDefault("Default", "").matches("(?i)yes|true|1")) {
            files.slurmLines("PartitionName").stream()
                    .filter(line -> line.find("Default").isPresent()
                            && line.get("Default").matches("(?i)yes|true|1"))
                    .forEach(line -> lines.change(line, Map.of("Default", "")));
        }
        switch (verb) {
            case CREATE -> create(files, lines);
            case SET -> lines.setOnPartition(name, values);
            case DELETE -> lines.remove(Partitions.requireLine(files, name));
        }
        return lines.applied();
    }

    private void create(ConfigSet files, LineChanges lines) {
        if (Partitions.definitions(files).containsKey(name)) {
            throw new BadInputException("The partition " + name + " is defined already, at "
                    + Partitions.requireLine(files, name).place() + ".");
        }
        lines.add(
                files.slurmLines("PartitionName").stream().reduce((first, next) -> next),
                ConfigSet.SLURM,
                "PartitionName=" + name
                        + values.entrySet().stream()
                                .filter(setting -> !setting.getValue().isEmpty())
                                .map(setting -> " " + setting)
                                .collect(joining()));
    }

    @Override
    public String action() {
        return (verb == Verb.CREATE ? "Create" : verb == Verb.SET ? "Change" : "Delete") + " the partition "
                + Words.printable(name);
    }
}
