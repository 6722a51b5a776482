package gresdeck.model.config.edit;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts nodes into topology.conf or topology.yaml, and takes them out. */
final class TopologyEdits {
    /** A switch or block of topology.yaml in its usual form, with the name and the nodes on lines of their own. */
    private static final Pattern YAML_LEAF = Pattern.compile(
            "(?m)^([ \\t]*- +(?:switch|block): *[\"']?([\\w.-]+)[\"']?[ \\t]*(?:#.*)?\\R[ \\t]+nodes: *[\"']?)([^\\s\"'#]+)(.*\\R?)");

    private TopologyEdits() {}

    static ConfigSet add(ConfigSet files, List<String> nodes, String leaf, String like) {
        if (files.has(ConfigSet.TOPOLOGY_YAML)) {
            return addToYaml(files, nodes, leaf, like);
        }
        List<ConfigLine> leaves = files.linesOf(ConfigSet.TOPOLOGY).stream()
                .filter(line -> line.find("Nodes").isPresent())
                .toList();
        if (!files.setting("TopologyPlugin").matches("(topology/)?(tree|block)") || leaves.isEmpty()) {
            if (!leaf.isEmpty()) {
                throw new BadInputException(
                        "This cluster has no topology.conf in use, so there is no switch or block to name.");
            }
            return files;
        }
        LineChanges lines = new LineChanges(files);
        List<ConfigLine> chosen = leaves.stream()
                .filter(line -> leaf.isEmpty()
                        ? Hostlist.expandOrEmpty(line.get("Nodes")).contains(like)
                        : nameOf(line).equals(leaf))
                .toList();
        chosen.forEach(line -> lines.change(line, Map.of("Nodes", MemberLists.with(line.get("Nodes"), nodes))));
        if (chosen.isEmpty() && leaf.isEmpty()) {
            throw noLeaf(leaves.stream().map(TopologyEdits::nameOf).toList());
        } else if (chosen.isEmpty()) {
            addLeaf(files, lines, leaves, leaf, nodes);
        }
        return lines.applied();
    }

    private static BadInputException noLeaf(List<String> leaves) {
        return new BadInputException("Name the switch or block of the new nodes (--switch). The topology has "
                + Words.printable(Words.some(leaves, 8)) + ".");
    }

    private static String nameOf(ConfigLine line) {
        return line.settings().get(0).value();
    }

    /** A new switch goes below the one that has all other leaves, if there is such a one. */
    private static void addLeaf(
            ConfigSet files, LineChanges lines, List<ConfigLine> leaves, String leaf, List<String> nodes) {
        ConfigLine last = leaves.get(leaves.size() - 1);
        Set<String> names = leaves.stream().map(TopologyEdits::nameOf).collect(toSet());
        files.linesOf(ConfigSet.TOPOLOGY).stream()
                .filter(line -> line.opensWith("SwitchName", "BlockName")
                        && nameOf(line).equalsIgnoreCase(leaf))
                .findFirst()
                .ifPresent(line -> {
                    throw new BadInputException(
                            leaves.contains(line)
                                    ? "There is no switch or block " + Words.quoted(leaf) + ". Did you mean "
                                            + nameOf(line) + "?"
                                    : Words.quoted(leaf) + " is no leaf switch. The leaves are "
                                            + Words.printable(Words.some(List.copyOf(new TreeSet<>(names)), 8)) + ".");
                });
        List<ConfigLine> parents = files.linesOf(ConfigSet.TOPOLOGY).stream()
                .filter(line -> MemberLists.namesAny(line.get("Switches"), names))
                .toList();
        if (parents.stream()
                .anyMatch(parent -> !Hostlist.expand(parent.get("Switches")).containsAll(names))) {
            throw new BadInputException("topology.conf has no leaf switch " + Words.quoted(leaf)
                    + ", and does not tell which switch is above it. Add it to the file first."
                    + Words.suggestion(leaf, names));
        }
        lines.add(
                Optional.of(last),
                ConfigSet.TOPOLOGY,
                last.settings().get(0).key() + "=" + leaf + " Nodes=" + Hostlist.fold(nodes));
        parents.forEach(parent ->
                lines.change(parent, Map.of("Switches", MemberLists.with(parent.get("Switches"), List.of(leaf)))));
    }

    private static ConfigSet addToYaml(ConfigSet files, List<String> nodes, String leaf, String like) {
        ConfigFile file = files.part(ConfigSet.TOPOLOGY_YAML).orElseThrow();
        List<String> leaves = YAML_LEAF
                .matcher(file.text())
                .results()
                .map(match -> match.group(2))
                .toList();
        String text = YAML_LEAF
                .matcher(file.text())
                .replaceAll(match -> Matcher.quoteReplacement(
                        (leaf.isEmpty()
                                        ? Hostlist.expandOrEmpty(match.group(3)).contains(like)
                                        : match.group(2).equals(leaf))
                                ? match.group(1) + MemberLists.with(match.group(3), nodes) + match.group(4)
                                : match.group()));
        if (text.equals(file.text()) && file.text().contains("nodes:")) {
            throw leaf.isEmpty() && !leaves.isEmpty() ? noLeaf(leaves) : editByHand();
        }
        return files.with(List.of(file.with(text)));
    }

    private static BadInputException editByHand() {
        return new BadInputException(
                "Gresdeck edits topology.yaml only where a switch or block has its name and its nodes on two lines, and stays. Edit the files, and apply them.");
    }

    static ConfigSet remove(ConfigSet files, Set<String> nodes) {
        ConfigSet edited = without(files, "Nodes", nodes);
        return edited.with(edited.part(ConfigSet.TOPOLOGY_YAML).map(file -> withoutInYaml(file, nodes)).stream()
                .toList());
    }

    /** Slurm takes no switch without children, so one that loses them all goes too. */
    private static ConfigSet without(ConfigSet files, String key, Set<String> gone) {
        LineChanges lines = new LineChanges(files);
        Set<String> emptied = new HashSet<>();
        for (ConfigLine line : files.linesOf(ConfigSet.TOPOLOGY).stream()
                .filter(one -> MemberLists.namesAny(one.get(key), gone))
                .toList()) {
            String rest = MemberLists.without(line.get(key), gone);
            if (rest.isEmpty()) {
                lines.remove(line);
                emptied.add(nameOf(line));
            } else {
                lines.change(line, Map.of(key, rest));
            }
        }
        return emptied.isEmpty() ? lines.applied() : without(lines.applied(), "Switches", emptied);
    }

    private static ConfigFile withoutInYaml(ConfigFile file, Set<String> nodes) {
        String text = YAML_LEAF.matcher(file.text()).replaceAll(match -> {
            String rest = MemberLists.without(match.group(3), nodes);
            return Matcher.quoteReplacement(rest.isEmpty() ? match.group() : match.group(1) + rest + match.group(4));
        });
        if (Pattern.compile("nodes: *[\"']?([^\\s\"'#}]+)")
                .matcher(text)
                .results()
                .anyMatch(match -> MemberLists.namesAny(match.group(1), nodes))) {
            throw editByHand();
        }
        return file.with(text);
    }
}
