package gresdeck.model.config.check;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Words;
import java.util.List;
import java.util.Optional;

/** Cluster-wide settings that Slurm has removed, or that do not go together. */
record SettingsCheck(ConfigSet files, SlurmVersion version, Findings found) {
    private static final String CONTROLLER_EXITS = " slurmctld exits.";

    void run() {
        removed("AccountingStoreJobComment", version.atLeast(21, 8), "Write AccountingStoreFlags=job_comment.");
        removed("AccountingStorageLoc", !version.atLeast(26, 5), "Remove it.");
        removed("FastSchedule", !files.setting("FastSchedule").equals("1"), "Remove it.");
        removed("SallocDefaultCommand", true, "Write LaunchParameters=use_interactive_step.");
        PluginCheck.run(files, version, found);
        sharing();
        selection();
        // The missing half of a pair may be in a file that could not be read.
        if (files.brokenIncludes().isEmpty()) {
            preemption();
            accounting();
        }
    }

    private void removed(String key, boolean applies, String fix) {
        files.lineSetting(key)
                .filter(line -> applies)
                .ifPresent(line -> found.error(
                        line,
                        "removed-key",
                        "Slurm " + version + " no longer takes " + key + "." + Findings.EXITS,
                        fix));
    }

    private void sharing() {
        List<String> types = files.gresTypes();
        Optional<ConfigLine> line = files.lineSetting("GresTypes")
                .filter(unused -> types.contains("mps") || (types.contains("shard") && version.atLeast(22, 5)));
        if (line.isPresent() && !types.contains("gpu")) {
            found.error(
                    line.get(), "gres-types", "GresTypes has mps or shard without gpu." + Findings.EXITS, "Add gpu.");
        }
        String select = files.setting("SelectType");
        if (line.isPresent() && (select.isEmpty() ? !version.atLeast(23, 11) : !select.contains("cons_tres"))) {
            found.error(
                    files.lineSetting("SelectType").orElse(line.get()),
                    "needs-cons-tres",
                    "mps and shard work only with cons_tres." + CONTROLLER_EXITS,
                    "Set SelectType=select/cons_tres.");
        }
    }

    private void selection() {
        String select = files.setting("SelectType");
        boolean exists = select.matches("select/(cons_tres|linear)")
                || (select.equals("select/cons_res") && !version.atLeast(23, 11))
                || (select.equals("select/cray_aries") && !version.atLeast(24, 5));
        files.lineSetting("SelectType")
                .filter(line -> !exists)
                .ifPresent(line -> found.error(
                        line,
                        "bad-value",
                        "Slurm " + version + " has no plugin " + Words.quoted(select) + "." + CONTROLLER_EXITS,
                        "Write select/cons_tres."));
        files.lineSetting("SelectTypeParameters").ifPresent(line -> {
            long units = Words.items(line.get("SelectTypeParameters")).stream()
                    .filter(word -> word.matches("(?i)(CR_)?(CPU|Core|Socket)(_Memory)?"))
                    .count();
            if (select.startsWith("select/cons_") && units != 1) {
                found.error(
                        line,
                        "select-parameters",
                        select + " needs exactly one unit to hand out." + CONTROLLER_EXITS,
                        "Name one, such as CR_Core_Memory.");
            } else if (select.equals("select/linear") && units > 0) {
                found.error(
                        line,
                        "select-parameters",
                        "select/linear hands out whole nodes, and no smaller unit." + CONTROLLER_EXITS,
                        "Set SelectType=select/cons_tres.");
            }
        });
    }

    private void preemption() {
        boolean hasPlugin = !files.setting("PreemptType").matches("(?i)|preempt/none");
        List<String> modes = Words.items(Words.lower(files.setting("PreemptMode")));
        boolean preempts = modes.stream().anyMatch(mode -> mode.matches("cancel|requeue|suspend"));
        Optional<ConfigLine> line = files.lineSetting("PreemptMode").or(() -> files.lineSetting("PreemptType"));
        if (hasPlugin ? modes.stream().allMatch(mode -> mode.matches("off|gang")) : preempts) {
            found.error(
                    line.orElseThrow(),
                    "preemption",
                    "Only one of PreemptType and PreemptMode turns preemption on." + Findings.EXITS,
                    "Set both, or neither.");
        } else if (modes.contains("suspend") && !modes.contains("gang")) {
            found.error(
                    line.orElseThrow(),
                    "preemption",
                    "PreemptMode has SUSPEND without GANG." + Findings.EXITS,
                    "Write SUSPEND,GANG.");
        }
    }

    private boolean needsDatabase(ConfigLine.Setting setting, boolean weighsPriority) {
        boolean listsTres = setting.is("AccountingStorageTRES", "TRESBillingWeights")
                || (weighsPriority && setting.is("PriorityWeightTRES"));
        return listsTres
                ? Words.lower(setting.value()).matches(".*(gres|license)/.*")
                : setting.is("QOS") && version.atLeast(26, 5);
    }

    /** With a database, what was ever tracked stays known to Slurm, so the files cannot tell. */
    private void accounting() {
        if (files.setting("AccountingStorageType").contains("slurmdbd")) {
            untrackedTypes();
            return;
        }
        boolean weighsPriority = files.setting("PriorityType").isEmpty()
                ? version.atLeast(23, 11)
                : files.setting("PriorityType").contains("multifactor");
        for (ConfigLine line : files.slurmLines()) {
            line.settings().stream()
                    .filter(setting -> needsDatabase(setting, weighsPriority))
                    .forEach(setting -> found.error(
                            line,
                            "needs-slurmdbd",
                            setting.key() + "=" + Words.printable(setting.value()) + " needs an accounting database."
                                    + CONTROLLER_EXITS,
                            "Set AccountingStorageType=accounting_storage/slurmdbd, or take it out."));
        }
    }

    /** A site that limits GPUs by type loses sight of a type that it does not track. */
    private void untrackedTypes() {
        List<String> tracked = Words.items(Words.lower(files.setting("AccountingStorageTRES")));
        List<String> untracked = files.nodes().values().stream()
                .distinct()
                .flatMap(config -> config.gres().stream())
                .filter(item -> item.isGpu() && item.type() != null)
                .map(item -> "gres/gpu:" + item.type())
                .distinct()
                .filter(tres -> !tracked.contains(Words.lower(tres)))
                .toList();
        if (!untracked.isEmpty() && tracked.stream().anyMatch(tres -> tres.startsWith("gres/gpu:"))) {
            found.warn(
                    files.lineSetting("AccountingStorageTRES").orElseThrow(),
                    "untracked-type",
                    "AccountingStorageTRES has GPU types, but not " + Words.printable(Words.some(untracked, 8))
                            + ". No limit or report by type counts those GPUs.",
                    "Add it, and give it its limits.");
        }
    }
}
