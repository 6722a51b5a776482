package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import gresdeck.model.fact.Answer;
import gresdeck.model.queue.Topology;
import gresdeck.model.queue.TopologyYaml;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The faults of topology.conf and topology.yaml. */
record TopologyCheck(ConfigSet files, SlurmVersion version, Findings found, SideFilesCheck lines) {
    static final String NOT_IN_TOPOLOGY = "not-in-topology";

    private static final String YAML_NOT_READ = "yaml-not-read";
    private static final String SIZES_FIX =
            "Start with the nodes of a base block, and make each further size the one before times 2, 4, 8 and so on.";

    void run() {
        if (files.has(ConfigSet.TOPOLOGY_YAML) && version.atLeast(25, 5)) {
            yaml(files.part(ConfigSet.TOPOLOGY_YAML).orElseThrow());
            return;
        }
        String plugin = files.setting("TopologyPlugin");
        if (!plugin.matches("(topology/)?(tree|block)")) {
            files.part(ConfigSet.TOPOLOGY_YAML)
                    .ifPresent(file -> found.warn(
                            file,
                            YAML_NOT_READ,
                            "Slurm " + version + " does not read topology.yaml, so there is no topology.",
                            "Use topology.conf with TopologyPlugin, or Slurm 25.05 or later."));
            return;
        }
        boolean isTree = plugin.endsWith("tree");
        if (!files.has(ConfigSet.TOPOLOGY)) {
            reportMissingFile(plugin);
            return;
        }
        Map<String, ConfigLine> switches = new LinkedHashMap<>();
        for (ConfigLine line : lines.readable(ConfigSet.TOPOLOGY)) {
            if (isTree ? !line.opensWith("SwitchName") : !line.opensWith("BlockName", "BlockSizes", "BlockLevels")) {
                found.error(
                        line,
                        "syntax",
                        "With " + plugin + ", a line cannot start with "
                                + Words.quoted(line.settings().get(0).key()) + "." + Findings.EXITS,
                        "Start it with " + (isTree ? "SwitchName." : "BlockName or BlockSizes."));
            } else if (isTree) {
                switchLine(line);
                if (switches.putIfAbsent(line.get("SwitchName"), line) != null) {
                    found.error(
                            line,
                            "switch-twice",
                            "The switch " + Words.quoted(line.get("SwitchName")) + " is defined twice."
                                    + Findings.EXITS,
                            "Join the two lines.");
                }
            } else {
                blockLine(line, switches);
            }
        }
        if (files.has(ConfigSet.TOPOLOGY)
                && files.linesOf(ConfigSet.TOPOLOGY).stream()
                        .allMatch(line -> line.settings().isEmpty()
                                && line.included().isEmpty()
                                && line.unreadable().isEmpty())) {
            boolean exits = version.atLeast(25, 11);
            found.add(
                    files.linesSetting("TopologyPlugin").get(0),
                    exits,
                    "empty-topology",
                    "topology.conf defines no " + (isTree ? "switch" : "block")
                            + (exits ? "." + Findings.EXITS : ", so jobs may never start."),
                    "Fill it in, or remove TopologyPlugin.");
        }
        if (files.linesOf(ConfigSet.TOPOLOGY).stream()
                .allMatch(line -> line.included().isEmpty() && line.unreadable().isEmpty())) {
            switches.values().forEach(line -> children(line, switches.keySet()));
            members(isTree);
        }
    }

    /** Without a topology.yaml beside it, the file may only have been left out of a copy. */
    private void reportMissingFile(String plugin) {
        ConfigLine line = files.linesSetting("TopologyPlugin").get(0);
        String fix = "Put topology.conf beside slurm.conf.";
        if (files.has(ConfigSet.TOPOLOGY_YAML)) {
            found.error(
                    line,
                    YAML_NOT_READ,
                    "Slurm " + version + " does not read topology.yaml, and " + plugin + " needs a topology.conf.",
                    fix);
        } else {
            found.warn(
                    line,
                    "no-topology-conf",
                    "There is no topology.conf here, so the topology could not be checked. Under " + plugin
                            + ", slurmctld does not start without one.",
                    fix);
        }
    }

    /** Under topology/block, sites leave their nodes without GPUs out on purpose. */
    private Optional<String> leftOut(Stream<String> nodes, Set<String> listed, boolean isTree) {
        List<String> lacking = nodes.filter(name -> !listed.contains(name)
                        && (isTree
                                || requireNonNull(files.nodes().get(name)).gres().stream()
                                        .anyMatch(GresItem::isGpu)))
                .toList();
        return Optional.of("No " + (isTree ? "switch" : "block") + " has "
                        + Words.shortened(Hostlist.fold(lacking), 200) + ", so jobs may never start there.")
                .filter(text -> !lacking.isEmpty());
    }

    private void members(boolean isTree) {
        List<ConfigLine> leaves = files.linesOf(ConfigSet.TOPOLOGY).stream()
                .filter(line -> line.find("Nodes").isPresent())
                .toList();
        if (leaves.isEmpty()) {
            return;
        }
        Set<String> listed = leaves.stream()
                .flatMap(line -> Hostlist.expandOrEmpty(line.get("Nodes")).stream())
                .collect(toSet());
        leftOut(files.nodes().keySet().stream(), listed, isTree)
                .ifPresent(text -> found.warn(
                        leaves.get(leaves.size() - 1),
                        NOT_IN_TOPOLOGY,
                        text,
                        "Add it to its " + (isTree ? "switch." : "block.")));
        long base = files.linesOf(ConfigSet.TOPOLOGY).stream()
                .map(line -> line.get("BlockSizes").replaceFirst(",.*", ""))
                .filter(size -> size.matches("\\d{1,9}"))
                .mapToLong(Long::parseLong)
                .findFirst()
                .orElse(Hostlist.expandOrEmpty(leaves.get(0).get("Nodes")).size());
        for (ConfigLine line :
                isTree || version.atLeast(25, 5) || !version.atLeast(24, 5) ? List.<ConfigLine>of() : leaves) {
            // Slurm leaves out the nodes that slurm.conf lacks.
            long size = Hostlist.expandOrEmpty(line.get("Nodes")).stream()
                    .filter(name -> files.nodes().containsKey(name)
                            || !files.setting("MaxNodeCount").isEmpty())
                    .count();
            if (size < base) {
                found.error(
                        line,
                        "small-block",
                        "The block " + Words.quoted(line.get("BlockName")) + " has " + Words.count(size, "node")
                                + ", fewer than the base size of " + base + ". slurmctld exits.",
                        "Lower BlockSizes, or keep the node in the block with State=FUTURE.");
            }
        }
    }

    private void blockLine(ConfigLine line, Map<String, ConfigLine> blocks) {
        if (line.opensWith("BlockSizes")) {
            badSize(Words.items(line.get("BlockSizes")))
                    .ifPresent(fault -> found.add(
                            line,
                            exitsOnBadSize(),
                            "block-sizes",
                            fault + (exitsOnBadSize() ? Findings.EXITS : ""),
                            SIZES_FIX));
        } else if (line.opensWith("BlockName")) {
            line.settings().stream()
                    .skip(1)
                    .filter(setting -> !setting.is("Nodes"))
                    .forEach(setting -> found.add(
                            line,
                            !version.atLeast(25, 5),
                            "unknown-key",
                            "A block has no key " + Words.quoted(setting.key()) + ".",
                            "Fix or remove it."));
            if (blocks.putIfAbsent(line.get("BlockName"), line) != null) {
                found.error(
                        line,
                        "block-twice",
                        "The block " + Words.quoted(line.get("BlockName")) + " is defined twice." + Findings.EXITS,
                        "Join the two lines.");
            } else if (line.find("Nodes").isEmpty() && !version.atLeast(25, 5)) {
                found.error(
                        line,
                        "block-without-nodes",
                        "The block " + Words.quoted(line.get("BlockName")) + " has no Nodes." + Findings.EXITS,
                        "Give it nodes, or remove it.");
            }
        }
    }

    /** 24.11 exited in the lab. The change log has it as fatal again from 26.05.3. */
    private boolean exitsOnBadSize() {
        return !version.atLeast(25, 5) || version.atLeast(26, 5);
    }

    private static Optional<String> badSize(List<String> sizes) {
        long previous = 0;
        for (String text : sizes) {
            long size = text.matches("\\d{1,9}") ? Long.parseLong(text) : 0;
            if (size == 0 || (previous > 0 && (size % previous != 0 || Long.bitCount(size / previous) != 1))) {
                return Optional.of(Words.quoted(text) + " cannot be a block size here.");
            }
            previous = size;
        }
        return Optional.empty();
    }

    /** It takes the place of topology.conf. Its faults have no line, as the YAML library gives none. */
    private void yaml(ConfigFile file) {
        Answer<Map<String, Topology>> read = TopologyYaml.QUERY.parser().apply(file.text());
        if (read.value().isEmpty()) {
            found.error(file, 0, "syntax", read.whyUnknown(), "Fix the file, or remove it.");
            return;
        }
        Map<String, Topology> named = read.value().get();
        TopologyYaml.faults(file.text()).forEach(fault -> found.error(file, 0, "syntax", fault, "Fix the entry."));
        TopologyYaml.unknownKeys(file.text()).forEach(key -> found.warn(file, "unknown-key", key, "Fix or remove it."));
        yamlMembers(file, named);
        new LinkedHashSet<>(named.values()).forEach(topology -> {
            badSize(topology.blockSizes().stream().map(String::valueOf).toList())
                    .filter(fault -> exitsOnBadSize())
                    .ifPresent(fault -> found.error(file, 0, "block-sizes", fault + Findings.EXITS, SIZES_FIX));
            Set<String> seen = new HashSet<>();
            topology.switches().stream()
                    .map(Topology.Switch::name)
                    .filter(name -> !seen.add(name))
                    .forEach(name -> found.error(
                            file,
                            0,
                            "block-twice",
                            "The block " + Words.quoted(name) + " is defined twice." + Findings.EXITS,
                            "Join the two entries."));
        });
        Stream.of("PartitionName", "NodeName")
                .flatMap(kind -> files.slurmLines(kind).stream())
                .filter(line -> !named.isEmpty())
                .forEach(line -> Words.items(line.get("Topology")).stream()
                        .map(item -> item.replaceFirst(":.*", ""))
                        .filter(name -> !named.containsKey(name))
                        .forEach(name -> found.error(
                                line,
                                "topology-unknown",
                                "topology.yaml has no topology " + Words.quoted(name) + ".",
                                "Define it there, or fix the name.")));
    }

    /** Each partition's nodes must be in its topology, unless their own lines put them there. */
    private void yamlMembers(ConfigFile file, Map<String, Topology> named) {
        if (files.slurmLines("NodeName").stream()
                .anyMatch(line -> !line.get("Topology").isEmpty())) {
            return;
        }
        Map<String, String> topologyOf = new HashMap<>();
        Partitions.definitions(files)
                .forEach((name, lines) -> topologyOf.put(name, Partitions.written(lines, "Topology", "")));
        Map<String, List<String>> partitions = Partitions.byNode(files);
        named.forEach((name, topology) -> {
            if (topology.kind() == Topology.Kind.TREE || topology.kind() == Topology.Kind.BLOCK) {
                Stream<String> users = files.nodes().keySet().stream()
                        .filter(node -> partitions.getOrDefault(node, List.of()).stream()
                                .anyMatch(partition -> name.equals(topologyOf.get(partition))));
                leftOut(
                                users,
                                topology.leaves().stream()
                                        .flatMap(leaf -> leaf.nodes().stream())
                                        .collect(toSet()),
                                topology.kind() == Topology.Kind.TREE)
                        .ifPresent(text ->
                                found.warn(file, NOT_IN_TOPOLOGY, text, "Add it to the topology of its partition."));
            }
        });
    }

    private void switchLine(ConfigLine line) {
        line.settings().stream().skip(1).forEach(setting -> lines.key(line, "switch", setting));
        boolean hasNodes = line.find("Nodes").isPresent();
        boolean hasSwitches = line.find("Switches").isPresent();
        boolean misspelled = line.settings().stream()
                .skip(1)
                .anyMatch(setting -> !SlurmKeys.takes("switch", setting.key(), version));
        // 26.05 takes a switch without children.
        boolean childless = !hasNodes && !hasSwitches && !misspelled && !version.atLeast(25, 5);
        if ((hasNodes && hasSwitches) || childless) {
            found.error(
                    line,
                    "switch-children",
                    "A switch has either Nodes or Switches." + Findings.EXITS,
                    "Give exactly one of them.");
        } else if (!line.get("Nodes").isEmpty()
                && Hostlist.expandOrEmpty(line.get("Nodes")).isEmpty()) {
            found.add(
                    line,
                    version.atLeast(24, 11),
                    "syntax",
                    Words.quoted(line.get("Nodes")) + " is not a list of nodes.",
                    "Write it like gpu[01-03,07].");
        }
    }

    private void children(ConfigLine line, Set<String> switches) {
        Hostlist.expandOrEmpty(line.get("Switches")).stream()
                .filter(child -> !switches.contains(child))
                .findFirst()
                .ifPresent(child -> found.error(
                        line,
                        "switch-unknown",
                        "No line defines the switch " + Words.quoted(child) + "." + Findings.EXITS,
                        "Define it, or take it out."));
    }
}
