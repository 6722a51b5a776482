package gresdeck.model.config.check;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds edits that the daemons have not read yet, in any setting of any config file. */
final class UnappliedEdits {
    static final String RULE = "drift-unapplied";
    private static final List<String> PLUGINS = List.of(
            "SelectType",
            "AuthType",
            "ProctrackType",
            "SchedulerType",
            "StateSaveLocation",
            "SlurmdSpoolDir",
            "SlurmctldPort",
            "SlurmdPort",
            "GresTypes");
    private static final Pattern PROGRAM = Pattern.compile("(?i).*(Prolog|Epilog)");
    private static final Pattern PLUGIN = Pattern.compile("(?i).*(Type|Plugins?)");
    /** scontrol leaves these out while they are unset. */
    private static final Pattern PRINTED_IF_SET =
            Pattern.compile("(?i).*(Prolog|Epilog)(Slurmctld)?|(Def|Max)(Mem|Cpu)Per(CPU|GPU|Node)");
    /** scontrol prints these in a form of its own, or not at all. */
    private static final Pattern NOT_COMPARABLE = Pattern.compile("(?i).*(Debug|Pass|LogLevel)|SlurmctldHost");

    private final Cluster cluster;
    private final Deployment deployment;
    private final ConfigSet files;
    private final List<Finding> found = new ArrayList<>();

    UnappliedEdits(Cluster cluster, Deployment deployment) {
        this.cluster = cluster;
        this.deployment = deployment;
        files = deployment.main();
    }

    List<Finding> find() {
        plugins();
        settings();
        deployment.hosts().forEach(this::compareFileTimes);
        return found;
    }

    private void plugins() {
        for (String key : PLUGINS) {
            String written = files.setting(key);
            String running = cluster.config().get(key);
            if (!written.isEmpty() && !running.isEmpty() && !words(written).equals(words(running))) {
                found.add(Drift.finding(
                        Drift.STRUCTURE,
                        List.of(),
                        files.lineSetting(key),
                        "Slurm runs with " + key + "=" + running + ", but the file says " + written + ".",
                        "Apply that with a planned restart, or take the edit back."));
            }
        }
    }

    private void settings() {
        // In saved output, the verdict is that of the host on which it was saved.
        String hash = deployment.isLive()
                ? deployment.lastRead().hash()
                : cluster.config().get("HASH_VAL");
        // It says nothing of a checkout or of saved files, which may have been edited apart from the controller's.
        if (hash.equals("Match") && deployment.isLive()) {
            return;
        }
        List<ConfigLine.Setting> differing = differing();
        differing.stream()
                .filter(setting -> (PROGRAM.matcher(setting.key()).matches()
                                || PLUGIN.matcher(setting.key()).matches())
                        && PLUGINS.stream().noneMatch(setting::is))
                .forEach(setting -> found.add(Drift.finding(
                        Drift.STRUCTURE,
                        List.of(),
                        files.lineSetting(setting.key()),
                        "The file says " + text(setting) + ", which Slurm does not run with.",
                        "Apply that by itself first, or take the edit back.")));
        if (!hash.matches("|Match") || !differing.isEmpty()) {
            String list =
                    Words.some(differing.stream().map(UnappliedEdits::text).toList(), 20);
            found.add(Drift.finding(
                    RULE,
                    List.of(),
                    Optional.empty(),
                    (deployment.isLive() || !hash.matches("|Match")
                                    ? "slurm.conf has been edited since slurmctld read it"
                                    : "slurm.conf differs from what slurmctld runs with")
                            + (differing.isEmpty() ? "" : " (" + list + ")")
                            + ". A reconfigure applies all of those edits. The list may be partial: removed"
                            + " settings, and those that scontrol does not print, cannot be compared.",
                    "Make sure that they are meant to go live."));
        }
    }

    List<ConfigLine.Setting> differing() {
        return written().stream()
                .filter(setting -> differs(cluster.config(), setting.key(), setting.value()))
                .toList();
    }

    private static String text(ConfigLine.Setting setting) {
        return setting.key() + "=" + setting.value();
    }

    /** Of a repeated key the last counts, except that all Prologs and Epilogs run. */
    private List<ConfigLine.Setting> written() {
        Map<String, ConfigLine.Setting> settings = new LinkedHashMap<>();
        files.slurmLines().stream()
                .filter(line -> line.isClusterWide() && !line.opensWith("FrontendName"))
                .flatMap(line -> line.settings().stream())
                .forEach(setting -> settings.put(
                        Words.lower(PROGRAM.matcher(setting.key()).matches() ? text(setting) : setting.key()),
                        setting));
        return List.copyOf(settings.values());
    }

    static boolean differs(RunningConfig config, String key, String written) {
        ConfigLine.Setting setting = new ConfigLine.Setting(key, written, 0, 0, 0);
        List<String> running = runningValues(config, key);
        if (NOT_COMPARABLE.matcher(setting.key()).matches()
                || setting.value().matches("(?i)(.*/)?(none|default|flat)?")) {
            return false;
        }
        if (running.isEmpty()) {
            return PRINTED_IF_SET.matcher(setting.key()).matches()
                    && !setting.value().equals("0");
        }
        return running.stream().noneMatch(value -> isEquivalent(setting, value));
    }

    static List<String> runningValues(RunningConfig config, String key) {
        List<String> defaults = Words.items(config.get("JobDefaults"));
        Stream<Map.Entry<String, String>> jobDefaults = defaults.stream()
                .map(item -> item.split("=", 2))
                .filter(pair -> pair.length == 2)
                .map(pair -> Map.entry(pair[0], pair[1]));
        return Stream.concat(config.values().entrySet().stream(), jobDefaults)
                .filter(entry -> key.equalsIgnoreCase(entry.getKey().replaceFirst("\\[\\d+]", "")))
                .map(Map.Entry::getValue)
                .toList();
    }

    private static boolean isEquivalent(ConfigLine.Setting setting, String printed) {
        if (PROGRAM.matcher(setting.key()).matches()) {
            return printed.equals(setting.value());
        }
        if (PLUGIN.matcher(setting.key()).matches()) {
            return words(printed).equals(words(setting.value()));
        }
        if (printed.matches("(\\d+-)?\\d+:\\d\\d:\\d\\d") && Times.isLimit(setting.value())) {
            return Times.limit(printed).equals(Times.limit(setting.value()));
        }
        // Slurm adds flags that others imply, and prints units and user ids.
        return items(printed.replaceFirst(" [a-z/]+$|\\(\\d+\\)$", "")).containsAll(items(setting.value()));
    }

    private static Set<String> items(String value) {
        return Words.items(Words.lower(value)).stream()
                .map(item -> switch (item) {
                    case "yes", "true", "all", "any" -> "1";
                    case "no", "false", "unlimited", "infinite", "none", "-1" -> "0";
                    default -> item.replaceAll("/+$", "");
                })
                .collect(toSet());
    }

    private static Set<String> words(String value) {
        return Words.items(Words.lower(value)).stream()
                .map(word -> word.replaceAll("/+$", "").replaceAll(".*/", ""))
                .collect(toSet());
    }

    /** Slurm does not show what it read from these, so only their times can tell. */
    private void compareFileTimes(Deployment.Host host) {
        boolean isMain = host.equals(deployment.hosts().get(0));
        Instant read = isMain
                ? deployment.lastRead().at()
                : cluster.node(host.name())
                        .map(Node::slurmdStart)
                        .map(start -> start.plusSeconds(2))
                        .orElse(null);
        if (read == null || host.writers().containsKey(".")) {
            return;
        }
        boolean knowsLastRead = cluster.config().versionOrNewest().atLeast(23, 11);
        Set<String> compared = Stream.concat(host.files().slurmLines().stream(), host.files().includeLines().stream())
                .map(line -> line.file().name())
                .filter(name -> !name.equals(ConfigSet.GRES))
                .collect(toSet());
        host.stamps().forEach((name, stamp) -> {
            if (stamp.changed().isAfter(read)
                    && !compared.contains(name)
                    && (isMain || !knowsLastRead || !name.equals(ConfigSet.GRES))) {
                String daemon = isMain ? "slurmctld" : "slurmd";
                found.add(new Finding(
                        RULE,
                        knowsLastRead ? Finding.Severity.WARNING : Finding.Severity.NOTE,
                        isMain ? List.of() : List.of(host.name()),
                        name,
                        0,
                        Words.printable(name) + " has been edited since " + daemon
                                + (knowsLastRead
                                        ? " read it. A reconfigure applies the edit."
                                        : " started. Unless a reconfigure has followed, the next one applies"
                                                + " the edit."),
                        "Make sure that it is meant to go live."));
            }
        });
    }
}
