package gresdeck.model.config.check;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The files beside slurm.conf that also keep slurmctld from starting. */
record SideFilesCheck(ConfigSet files, SlurmVersion version, Findings found) {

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
            new TopologyCheck(files, version, found, this).run();
        }
    }

    /** Reports the lines that Slurm cannot read, and returns the others. */
    List<ConfigLine> readable(String part) {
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

    void key(ConfigLine line, String lineKind, ConfigLine.Setting setting) {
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
                    "Fix or remove it.");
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
}
