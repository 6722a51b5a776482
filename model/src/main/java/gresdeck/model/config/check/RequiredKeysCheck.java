package gresdeck.model.config.check;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.check.Finding.Severity;
import java.util.List;
import java.util.regex.Pattern;

/** What slurmctld cannot do without, and a slurm.conf that was cut short may lack. */
record RequiredKeysCheck(ConfigSet files, SlurmVersion version, Findings found) {
    private static final Pattern DAEMON_KEYS =
            Pattern.compile("(?i)Slurm\\w+|Control(Machine|Addr)|AuthType|StateSaveLocation|ProctrackType");

    void run() {
        if (!files.nodes().isEmpty() && holdsOnlyNodes()) {
            add(
                    Severity.WARNING,
                    "excerpt",
                    "There are only nodes and partitions here, so this was checked as a part of slurm.conf."
                            + " slurmctld exits if it is the whole.",
                    "Give the file that includes it, or restore ClusterName and SlurmctldHost.");
        } else if (files.nodes().isEmpty() || hasDaemonSettings()) {
            requireAll();
        }
    }

    private void requireAll() {
        if (files.setting("ClusterName").isEmpty()) {
            missingKey("ClusterName", "Add it.");
        }
        if (files.setting("SlurmctldHost").isEmpty()
                && files.setting("ControlMachine").isEmpty()) {
            missingKey("SlurmctldHost", "Add it, with the controller's host name.");
        }
        // With MaxNodeCount, nodes may register on their own.
        if (files.nodes().isEmpty() && files.setting("MaxNodeCount").isEmpty()) {
            undefined("node", "NodeName");
        }
        if (Partitions.definitions(files).isEmpty()) {
            undefined("partition", "PartitionName");
        }
    }

    private void missingKey(String key, String fix) {
        add(Severity.ERROR, "missing-key", "There is no " + key + ", and Slurm's daemons exit without it.", fix);
    }

    /** As an exported snippet or an included file does. */
    private boolean holdsOnlyNodes() {
        return files.slurmLines().stream()
                .allMatch(line -> line.opensWith("NodeName", "NodeSet", "PartitionName", "DownNodes", "GresTypes"));
    }

    /** A file that does not is taken for an excerpt. */
    private boolean hasDaemonSettings() {
        return files.slurmLines().stream()
                .flatMap(line -> line.settings().stream())
                .anyMatch(setting -> DAEMON_KEYS.matcher(setting.key()).matches());
    }

    /** 22.05 exits on it, and 24.11 starts. The releases between were not tried. */
    private void undefined(String what, String key) {
        boolean exits = !version.atLeast(23, 2);
        add(
                exits ? Severity.ERROR : Severity.WARNING,
                "no-" + what + "s",
                "No " + what + " is defined, so " + (exits ? "slurmctld exits." : "no job can run."),
                "Add a " + key + " line, or restore the file if it was cut short.");
    }

    private void add(Severity severity, String rule, String message, String fix) {
        found.all.add(new Finding(
                rule,
                severity,
                List.of(),
                files.part(ConfigSet.SLURM).orElseThrow().name(),
                0,
                message,
                fix));
    }
}
