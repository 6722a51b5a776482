package gresdeck.model.config.check;

import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.SlurmVersion;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.text.Words;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plugins that a version of Slurm does not have, and words that it has dropped from lists of flags. */
final class PluginCheck {
    /**
     * The key, the prefix of its plugins or "-" for flags, and the names. NAME<V is gone in version V, and NAME>V needs
     * it. Where the exact release is not known, V is the one that gives the name the benefit of the doubt. A "*" says that
     * there are more names, such as a site's own plugins.
     */
    private static final String TABLE = """
            AccountingStorageType accounting_storage/ none slurmdbd ctld_relay filetxt<20.11 mysql<20.11 pgsql<20.11
            AcctGatherEnergyType acct_gather_energy/ none gpu ibmaem ipmi pm_counters rapl xcc rsmi<22.05 cray<20.11 *
            AcctGatherFilesystemType acct_gather_filesystem/ none lustre
            AcctGatherInterconnectType acct_gather_interconnect/ none ofed sysfs
            AcctGatherProfileType acct_gather_profile/ none hdf5 influxdb *
            AuthType auth/ munge none jwt slurm>23.11 authd<20.11
            BurstBufferType burst_buffer/ datawarp lua cray<20.11 none<22.05 generic<22.05
            CgroupPlugin cgroup/ v1 v2
            CredType cred/ munge none slurm>23.11 openssl<20.11
            JobAcctGatherType jobacct_gather/ none cgroup linux aix<20.11
            JobCompType jobcomp/ none elasticsearch filetxt kafka lua mysql script pgsql<20.11 slurmdbd<20.11 *
            JobSubmitPlugins job_submit/ none<20.11 cray<20.11 cray_aries<24.05 *
            MCSPlugin mcs/ none account group label user
            NodeFeaturesPlugins node_features/ helpers knl_generic<26.05 knl_cray<24.11 none<20.11 *
            PreemptType preempt/ none partition_prio qos job_prio<20.11
            PriorityType priority/ basic multifactor multifactor2<20.11 *
            ProctrackType proctrack/ cgroup linuxproc pgid cray_aries<24.05 aix<20.11 cray<20.11 lua<20.11 sgi_job<20.11
            SchedulerType sched/ backfill builtin hold<22.05 gang<20.11 wiki<20.11 wiki2<20.11
            SwitchType switch/ none hpe_slingshot nvidia_imex cray_aries<24.05 cray<20.11 generic<22.05 nrt<20.11
            TaskPlugin task/ none affinity cgroup cray_aries<24.05 cray<20.11
            TopologyPlugin topology/ none tree 3d_torus<26.05 block>23.02 default>23.02 flat>25.05 ring>25.05 torus3d>25.05 hypercube<24.11 node_rank<22.05
            JobContainerType job_container/ none tmpfs cncu<24.05 *
            AccountingStorageEnforce - none<22.05 0<22.05 *
            PreemptMode - checkpoint<20.11 *
            SelectTypeParameters - cr_allocate_full_socket<24.11 other_cons_res<24.11 other_cons_tres<24.11 nhc_no<22.05 nhc_no_steps<22.05 *
            TaskPluginParam - boards<22.05 cpusets<22.05 sched<22.05 *
            """;

    private record Name(Optional<SlurmVersion> since, Optional<SlurmVersion> gone) {
        boolean isGoneIn(SlurmVersion version) {
            return gone.filter(first -> version.atLeast(first.year(), first.month()))
                    .isPresent();
        }

        boolean existsIn(SlurmVersion version) {
            return !isGoneIn(version) && since.stream().allMatch(first -> version.atLeast(first.year(), first.month()));
        }
    }

    private record Family(String key, String prefix, Map<String, Name> names, boolean open) {
        static Family parse(String row) {
            List<String> words = List.of(row.split(" "));
            Map<String, Name> names = new LinkedHashMap<>();
            for (String word : words.subList(2, words.size())) {
                String[] parts = word.split("[<>]", 2);
                Optional<SlurmVersion> version = SlurmVersion.parse(parts[parts.length - 1]);
                names.put(
                        parts[0],
                        new Name(version.filter(one -> word.contains(">")), version.filter(one -> word.contains("<"))));
            }
            boolean open = names.remove("*") != null;
            return new Family(words.get(0), words.get(1).replace("-", ""), names, open);
        }

        List<String> choices(SlurmVersion version) {
            return names.entrySet().stream()
                    .filter(name -> name.getValue().existsIn(version))
                    .map(Map.Entry::getKey)
                    .toList();
        }

        /** Whether Slurm finds the plugin without its prefix. Releases between 22.05 and 24.11 count as the latter. */
        boolean takesBare(String name, SlurmVersion version) {
            return prefix.isEmpty()
                    || key.matches(
                            "TaskPlugin|JobSubmitPlugins|NodeFeaturesPlugins|BurstBufferType|AcctGather\\w+|JobContainerType")
                    || (version.atLeast(23, 2)
                            && (key.matches("AuthType|CredType|TopologyPlugin")
                                    || (name.equals("none") && !key.equals("PreemptType"))));
        }
    }

    private static final List<Family> FAMILIES =
            TABLE.lines().map(Family::parse).toList();

    private PluginCheck() {}

    /** Of a key that is given twice, only the last value is loaded. */
    static void run(ConfigSet files, SlurmVersion version, Findings found) {
        for (Family family : FAMILIES) {
            files.lineSetting(family.key())
                    .ifPresent(line -> check(line, line.find(family.key()).orElseThrow(), files, version, found));
        }
        // The old name of CredType, which Slurm reads only where that is not set.
        files.lineSetting("CryptoType")
                .filter(line -> files.setting("CredType").isEmpty()
                        && line.get("CryptoType").endsWith("openssl")
                        && version.atLeast(20, 11))
                .ifPresent(line -> found.error(
                        line,
                        "removed-value",
                        "Slurm " + version + " no longer has crypto/openssl." + Findings.EXITS,
                        "Remove the line."));
    }

    static void check(
            ConfigLine line, ConfigLine.Setting setting, ConfigSet files, SlurmVersion version, Findings found) {
        if (setting.is("CgroupPlugin")
                && (setting.value().equalsIgnoreCase("autodetect")
                        || (setting.value().equalsIgnoreCase("disabled") && version.atLeast(23, 2)))) {
            return;
        }
        for (Family family : FAMILIES) {
            if (setting.is(family.key())) {
                // With its own PluginDir or an untried version, a site may have plugins that are not listed here.
                boolean certain =
                        SlurmKeys.covers(version) && files.setting("PluginDir").isEmpty();
                Words.items(setting.value()).forEach(value -> check(line, family, value, certain, version, found));
            }
        }
    }

    private static void check(
            ConfigLine line, Family family, String value, boolean certain, SlurmVersion version, Findings found) {
        boolean prefixed = value.startsWith(family.prefix());
        String written = prefixed ? value.substring(family.prefix().length()) : value;
        String word = family.prefix().isEmpty() || written.equalsIgnoreCase("none") ? Words.lower(written) : written;
        Name name = family.names().get(word);
        List<String> choices = family.choices(version);
        // 22.05 only logs that it cannot load a JobCompType.
        boolean exits = !family.key().equals("JobCompType") || version.atLeast(23, 2);
        String effect = !exits
                ? " No job's completion is recorded."
                : family.key().matches("ProctrackType|TaskPlugin|JobContainerType|CgroupPlugin")
                        ? " slurmd exits."
                        : " slurmctld exits.";
        String fix = choices.isEmpty()
                ? "Remove it."
                : "Write one of "
                        + choices.stream()
                                .filter(choice -> !choice.equals("ctld_relay"))
                                .map(choice -> family.prefix() + choice)
                                .collect(joining(", "))
                        + ".";
        String subject = Words.quoted(value) + " for " + family.key() + "." + effect;
        if (name != null && name.isGoneIn(version)) {
            found.add(line, exits, "removed-value", "Slurm " + version + " does not take " + subject, fix);
        } else if (name == null ? !family.open() || isMisspelled(word, choices) : !name.existsIn(version)) {
            found.add(line, exits && certain, "bad-value", "Slurm " + version + " has no plugin " + subject, fix);
        } else if (name != null && !prefixed && !family.takesBare(word, version)) {
            found.add(
                    line,
                    exits && SlurmKeys.covers(version),
                    "bad-value",
                    "Slurm " + version + " needs the plugin's full name, and has no " + subject,
                    "Write " + family.prefix() + word + ".");
        }
    }

    /** Short names are too alike to tell a slip from a site's own plugin. */
    private static boolean isMisspelled(String word, List<String> choices) {
        return word.length() > 5 && !Words.suggestion(word, choices).isEmpty();
    }
}
