package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Nodes, NodeSets and partitions that are defined twice, or named without being defined. */
record MembershipCheck(ConfigSet files, SlurmVersion version, Findings found) {

    void run() {
        nodes();
        partitions();
        // Dynamic nodes, and those of a missing file, are defined elsewhere.
        if (files.setting("MaxNodeCount").isEmpty() && files.brokenIncludes().isEmpty()) {
            references();
        }
    }

    private List<ConfigLine> definitions(String key) {
        return files.slurmLines().stream()
                .filter(line -> line.opensWith(key) && !line.get(key).equalsIgnoreCase("DEFAULT"))
                .toList();
    }

    private void nodes() {
        Map<String, ConfigLine> first = new HashMap<>();
        for (ConfigLine line : definitions("NodeName")) {
            List<String> names = line.nodes();
            List<String> again = names.stream()
                    .filter(name -> first.putIfAbsent(name, line) != null)
                    .toList();
            if (!again.isEmpty()) {
                found.error(
                        line,
                        "node-twice",
                        Hostlist.fold(again) + " is defined already, at "
                                + requireNonNull(first.get(again.get(0))).place() + ". slurmctld exits.",
                        "Define each node once.");
            }
            if (names.equals(List.of("ALL"))) {
                found.error(line, "bad-value", "No node may be called ALL." + Findings.EXITS, "Rename it.");
            }
            for (String key : List.of("NodeAddr", "NodeHostname", "Port")) {
                String list = key.equals("Port") ? line.get(key).replaceFirst("^\\[?(.+?)]?$", "p[$1]") : line.get(key);
                int given = Hostlist.expandOrEmpty(list).size();
                if (given > 1 && (given < names.size() || (given > names.size() && version.atLeast(22, 5)))) {
                    found.error(
                            line,
                            "address-count",
                            key + " has " + given + " entries for " + Words.count(names.size(), "node") + "."
                                    + Findings.EXITS,
                            "List one for each node.");
                }
            }
        }
        for (ConfigLine line : definitions("NodeSet")) {
            if (first.containsKey(line.get("NodeSet"))) {
                found.add(
                        line,
                        version.atLeast(24, 11),
                        "nodeset-is-node",
                        "The NodeSet has the name of a node. From Slurm 24.11 on, the daemons exit on that.",
                        "Rename the NodeSet.");
            }
        }
    }

    private void partitions() {
        Map<String, ConfigLine> first = new HashMap<>();
        for (ConfigLine line : definitions("PartitionName")) {
            ConfigLine earlier = first.putIfAbsent(line.get("PartitionName"), line);
            if (earlier != null) {
                found.error(
                        line,
                        "partition-twice",
                        "The partition is defined already, at " + earlier.place() + ". slurmctld exits.",
                        "Define each partition once.");
            }
        }
    }

    private void references() {
        Map<String, ConfigLine> sets = new HashMap<>();
        definitions("NodeSet").forEach(line -> sets.put(line.get("NodeSet"), line));
        Predicate<String> undefined = name -> !files.nodes().containsKey(name) && !sets.containsKey(name);
        Set<ConfigLine> memberLists = new LinkedHashSet<>();
        for (ConfigLine line : files.slurmLines("PartitionName")) {
            memberLists.add(line);
            Hostlist.expandOrEmpty(line.get("Nodes")).stream()
                    .flatMap(name -> Stream.ofNullable(sets.get(name)))
                    .forEach(memberLists::add);
        }
        for (ConfigLine line : memberLists) {
            boolean takesAll = line.opensWith("PartitionName") || version.atLeast(23, 2);
            List<String> unknown = Hostlist.expandOrEmpty(line.get("Nodes")).stream()
                    .filter(name -> undefined.test(name) && !(takesAll && name.equalsIgnoreCase("ALL")))
                    .toList();
            if (!unknown.isEmpty()) {
                found.error(
                        line,
                        "partition-unknown-node",
                        "A partition gets " + Words.quoted(Hostlist.fold(unknown))
                                + ", which no NodeName line defines. slurmctld exits.",
                        "Define the nodes, or take them out.");
            }
        }
        for (ConfigLine line : files.gresLines()) {
            List<String> unknown = line.nodes().stream().filter(undefined).toList();
            if (!unknown.isEmpty()) {
                found.warn(
                        line,
                        "gres-unknown-node",
                        "slurm.conf has no node " + Words.quoted(Hostlist.fold(unknown))
                                + ", so the line does nothing for it.",
                        "Fix the name, or remove it.");
            }
        }
    }
}
