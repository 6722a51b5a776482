package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The files beside slurm.conf that also keep slurmctld from starting. */
record SideFilesCheck(ConfigSet files, SlurmVersion version, Findings found) {
    static final String NOT_IN_TOPOLOGY = "not-in-topology";

    /** A key of acct_gather.conf exists only while the plugin that owns it is loaded. */
    private record Owner(String keys, String setting, String plugins) {}

    private static final List<Owner> OWNERS = List.of(
            new Owner("EnergyIPMI.*|EnergyXCC.*", "AcctGatherEnergyType", "ipmi|xcc"),
            new Owner("ProfileHDF5.*", "AcctGatherProfileType", "hdf5"),
            new Owner("ProfileInfluxDB.*", "AcctGatherProfileType", "influxdb"),
            new Owner("(Infiniband|Interconnect)OFEDPort", "AcctGatherIn(terconnect|finiband)Type", "ofed"),
            new Owner("SysfsInterfaces", "AcctGatherIn(terconnect|finiband)Type", "sysfs"));

    void run() {
        readable(ConfigSet.CGROUP).forEach(this::cgroup);
        // In an excerpt of slurm.conf, the plugins that read the other files are not known.
        if (!files.setting("ClusterName").isEmpty() && files.brokenIncludes().isEmpty()) {
            readable(ConfigSet.ACCT_GATHER).forEach(this::acctGather);
            topology();
        }
    }

    /** Reports the lines that Slurm cannot read, and returns the others. */
    private List<ConfigLine> readable(String part) {
        List<ConfigLine> lines = new ArrayList<>();
        for (ConfigLine line : files.linesOf(part)) {
            if (!line.unreadable().isEmpty()) {
                found.error(
                        line,
                        "syntax",
                        "Syntax error at " + Words.quoted(ConfigFile.withoutPasswords(line.unreadable())) + "."
                                + Findings.EXITS,
                        "Write Key=value with no space in the value, or start a comment with #.");
            } else if (line.hasUnicodeSpace()) {
                found.error(
                        line,
                        "encoding",
                        "The line has a non-breaking or invisible space, which Slurm takes for part of a word.",
                        "Type the spaces anew.");
            } else if (!line.settings().isEmpty()) {
                lines.add(line);
            }
        }
        return lines;
    }

    private void cgroup(ConfigLine line) {
        ConfigLine.Setting setting = line.settings().get(0);
        boolean removed = setting.is("TaskAffinity", "CgroupReleaseAgentDir");
        if (line.settings().size() > 1) {
            found.error(
                    line,
                    "syntax",
                    "cgroup.conf takes one setting on a line." + Findings.EXITS,
                    "Give each a line of its own.");
        } else if (removed && version.atLeast(22, 5)) {
            found.error(
                    line,
                    "removed-key",
                    "Slurm " + version + " no longer takes " + setting.key() + "." + Findings.EXITS,
                    setting.is("TaskAffinity") ? "Remove it. task/affinity in TaskPlugin binds tasks." : "Remove it.");
        } else if (!removed) {
            key(line, "cgroup", setting);
            PluginCheck.check(line, setting, files, version, found);
        }
    }

    private void key(ConfigLine line, String lineKind, ConfigLine.Setting setting) {
        if (SlurmKeys.takes(lineKind, setting.key(), version)) {
            ValueCheck.check(line, lineKind, setting, version, found);
        } else {
            found.unknownKey(line, lineKind, setting, version);
        }
    }

    private void acctGather(ConfigLine line) {
        String key = line.settings().get(0).key();
        Optional<Owner> owner =
                OWNERS.stream().filter(one -> key.matches("(?i)" + one.keys())).findFirst();
        if (owner.isEmpty()) {
            // A site's own plugin may bring keys, and so may a later Slurm.
            found.add(
                    line,
                    !isSet("AcctGather\\w+Type", "(?!.*none$).*"),
                    "unknown-key",
                    "No plugin of Slurm's has the key " + Words.quoted(key) + "." + Findings.EXITS,
                    "Mend or remove it.");
        } else if (!isSet(owner.get().setting(), ".*(" + owner.get().plugins() + ").*")) {
            found.error(
                    line,
                    "key-without-plugin",
                    Words.quoted(key) + " needs the " + owner.get().plugins().replace("|", " or ")
                            + " plugin, which slurm.conf does not load." + Findings.EXITS,
                    "Load the plugin, or remove the line.");
        }
    }

    private boolean isSet(String keyPattern, String valuePattern) {
        return files.slurmLines().stream()
                .flatMap(line -> line.settings().stream())
                .anyMatch(setting -> setting.key().matches("(?i)" + keyPattern)
                        && setting.value().matches("(?i)" + valuePattern));
    }

    private void topology() {
        String plugin = files.setting("TopologyPlugin");
        if (!plugin.matches("(topology/)?(tree|block)")) {
            return;
        }
        boolean isTree = plugin.endsWith("tree");
        Map<String, ConfigLine> switches = new LinkedHashMap<>();
        for (ConfigLine line : readable(ConfigSet.TOPOLOGY)) {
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
            }
        }
        if (files.linesOf(ConfigSet.TOPOLOGY).stream()
                .allMatch(line -> line.included().isEmpty() && line.unreadable().isEmpty())) {
            switches.values().forEach(line -> children(line, switches.keySet()));
            members(isTree);
        }
    }

    private void members(boolean isTree) {
        List<ConfigLine> leaves = files.linesOf(ConfigSet.TOPOLOGY).stream()
                .filter(line -> line.find("Nodes").isPresent())
                .toList();
        if (leaves.isEmpty() || files.has(ConfigSet.TOPOLOGY_YAML)) {
            return;
        }
        Set<String> listed = leaves.stream()
                .flatMap(line -> Hostlist.expandOrEmpty(line.get("Nodes")).stream())
                .collect(toSet());
        List<String> missing = files.nodes().keySet().stream()
                .filter(name -> !listed.contains(name))
                .toList();
        // Under topology/block, sites leave their other nodes out on purpose.
        List<String> lacking = missing.stream()
                .filter(name -> isTree
                        || requireNonNull(files.nodes().get(name)).gres().stream()
                                .anyMatch(GresItem::isGpu))
                .toList();
        if (!lacking.isEmpty()) {
            found.warn(
                    leaves.get(leaves.size() - 1),
                    NOT_IN_TOPOLOGY,
                    "No " + (isTree ? "switch" : "block") + " has " + Words.shortened(Hostlist.fold(lacking), 200)
                            + ", so jobs may never start there.",
                    "Add it to its " + (isTree ? "switch." : "block."));
        }
        long base = files.linesOf(ConfigSet.TOPOLOGY).stream()
                .map(line -> line.get("BlockSizes").replaceFirst(",.*", ""))
                .filter(size -> size.matches("\\d{1,9}"))
                .mapToLong(Long::parseLong)
                .findFirst()
                .orElse(Hostlist.expandOrEmpty(leaves.get(0).get("Nodes")).size());
        for (ConfigLine line :
                isTree || version.atLeast(25, 5) || !version.atLeast(24, 5) ? List.<ConfigLine>of() : leaves) {
            int size = Hostlist.expandOrEmpty(line.get("Nodes")).size();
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

    private void switchLine(ConfigLine line) {
        line.settings().stream().skip(1).forEach(setting -> key(line, "switch", setting));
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
