package gresdeck.model.config.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.ConfigFile;
import gresdeck.model.config.ConfigLine;
import gresdeck.model.config.ConfigSet;
import gresdeck.model.config.Deployment;
import gresdeck.model.config.NodeConfig;
import gresdeck.model.config.Partitions;
import gresdeck.model.config.PluginFeatures;
import gresdeck.model.fact.Coverage;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;

/** Where the running cluster and the files differ, which is what the next reconfigure or restart would change. */
public final class Drift {
    /** The rules whose drift makes a reconfigure harmful. */
    public static final String GRES = "drift-gres";

    public static final String STRUCTURE = "drift-structure";
    public static final String STATE = "drift-state";
    public static final String FEATURES = "drift-features";

    /** For a file that is newer than the daemons' last read, which may or may not concern them. */
    public static final String UNAPPLIED = UnappliedEdits.RULE;

    private final Cluster cluster;
    private final Deployment deployment;
    private final ConfigSet files;
    private final Predicate<String> fromPlugin;
    private final List<Finding> found = new ArrayList<>();

    private Drift(Cluster cluster, Deployment deployment) {
        this.cluster = cluster;
        this.deployment = deployment;
        files = deployment.main();
        fromPlugin = PluginFeatures.of(cluster.config(), files);
    }

    public static List<Finding> find(Cluster cluster, Deployment deployment) {
        return cluster.config().isKnown() && deployment.main().has(ConfigSet.SLURM)
                ? new Drift(cluster, deployment).run()
                : List.of();
    }

    /** Where the nodes' own copies differ from the controller's. */
    public static List<Finding> ofCopies(Cluster cluster, Deployment deployment) {
        Drift drift = new Drift(cluster, deployment);
        drift.compareHostCopies();
        return Finding.merged(drift.found).stream()
                .filter(finding -> finding.rule().matches(GRES + "|drift-copy"))
                .toList();
    }

    /** The live files are those that the daemons read, if they could be seen. */
    public static Coverage coverage(Cluster cluster, Deployment files, Optional<Deployment> live) {
        if (!cluster.config().isKnown() || !files.main().has(ConfigSet.SLURM)) {
            return Coverage.missing("It takes slurm.conf and the output of 'scontrol show config' to compare the two.");
        }
        List<String> gaps = new ArrayList<>();
        if (live.isEmpty()) {
            gaps.add(
                    "The controller's own files were not read, so settings that these files leave out, and those that scontrol does not print, were not compared.");
        } else if (!live.get().unreached().isEmpty()) {
            gaps.add("The files on "
                    + Words.shortened(Hostlist.fold(live.get().unreached().keySet()), 120) + " could not be read.");
        } else if (live.get().hosts().size() == 1
                && cluster.nodes().stream()
                        .anyMatch(node ->
                                node.isAwake() && !live.get().controllers().contains(node.name()))) {
            gaps.add("The nodes' own copies of the files were not read.");
        }
        if (cluster.context().partitions().isEmpty()
                && !Partitions.definitions(files.main()).isEmpty()) {
            gaps.add("The running partitions were not read.");
        }
        List<String> unknown = cluster.context().partitions().stream()
                .flatMap(PartitionSettings::unknownKeys)
                .distinct()
                .toList();
        if (!unknown.isEmpty()) {
            gaps.add("Gresdeck does not know the default of a partition's "
                    + Words.printable(String.join(", ", unknown)) + ".");
        }
        return Coverage.read(cluster.readAt(), Duration.ZERO).without(gaps);
    }

    private List<Finding> run() {
        Map<String, NodeConfig> configs = deployment.nodes();
        for (Node node : cluster.nodes()) {
            NodeConfig config = configs.get(node.name());
            if (config != null) {
                compare(node, config);
            } else if (!node.isDynamic()) {
                add(
                        STRUCTURE,
                        List.of(node.name()),
                        Optional.empty(),
                        "The node runs, but slurm.conf no longer has it.",
                        "Put it back, or apply the files, which drains it first.");
            }
        }
        configs.forEach((name, config) -> {
            // Slurm does not show FUTURE nodes, nor up to 22.05 cloud nodes that are powered down.
            if (cluster.node(name).isEmpty() && !config.get("State").matches("(?i)FUTURE|CLOUD")) {
                add(
                        STRUCTURE,
                        List.of(name),
                        config.slurmLines().stream().findFirst(),
                        "slurm.conf has the node, but the running Slurm does not.",
                        "Take it out, or apply the files to add it.");
            }
        });
        compareStates(configs);
        partitions();
        found.addAll(new UnappliedEdits(cluster, deployment).find());
        compareHostCopies();
        if (hasUnsafeProlog() && cluster.config().get("AuthType").equals("auth/slurm")) {
            add(
                    "old-prolog",
                    List.of(),
                    files.lineSetting("Prolog"),
                    "The Prolog is from an earlier Gresdeck. Under auth/slurm it can leave a node unable to run jobs.",
                    "Install the job scripts again.");
        }
        return Finding.merged(found);
    }

    /** Whether the installed Prolog runs "slurmd -G" on the real config, which breaks a node under auth/slurm. */
    private boolean hasUnsafeProlog() {
        String name = requireNonNull(ConfigSet.SCRIPTS.get("Prolog"));
        return files.linesSetting("Prolog").stream()
                        .anyMatch(line -> line.get("Prolog").endsWith(name))
                && files.file(name)
                        .map(ConfigFile::text)
                        .filter(text -> text.contains("slurmd -G") && !text.contains("SLURM_CONFIG_FETCH"))
                        .isPresent();
    }

    private void compare(Node node, NodeConfig config) {
        List<String> name = List.of(node.name());
        Optional<ConfigLine> own = config.slurmLines().stream().findFirst();
        List<GresItem> listed = listed(config, files.gresTypes());
        if (hasOtherGres(node, config, files.gresTypes())) {
            add(
                    GRES,
                    name,
                    config.lineSetting("Gres").or(() -> own),
                    "It runs with " + describe(node.gres().configured()) + ", but the files say " + describe(listed)
                            + ".",
                    "Apply the files to these nodes, or take the edit back.");
        }
        List<String> lost = node.features().stream()
                .filter(feature -> !config.features().contains(feature) && !fromPlugin.test(feature))
                .toList();
        List<String> gained = config.features().stream()
                .filter(feature -> !node.features().contains(feature))
                .toList();
        if (!lost.isEmpty() || !gained.isEmpty()) {
            List<String> changes = Words.nonEmpty(
                    lost.isEmpty() ? "" : "drops the feature " + String.join(",", lost),
                    gained.isEmpty() ? "" : "adds the feature " + String.join(",", gained));
            add(
                    FEATURES,
                    name,
                    config.lineSetting("Feature", "Features").or(() -> own),
                    "A reconfigure " + String.join(" and ", changes)
                            + ", as the running features differ from the files.",
                    "Write the features that should stay into the files.");
        }
        Map<String, Long> running = new TreeMap<>(Map.of(
                "CPUs",
                (long) node.capacity().cpus(),
                "RealMemory",
                node.capacity().memoryMiB(),
                "Weight",
                node.weight()));
        running.forEach((key, value) -> {
            long written = config.get(key).isEmpty() && key.equals("Weight") ? 1 : config.number(key);
            if (written > 0 && written != value) {
                boolean harmful = !key.equals("Weight");
                add(
                        harmful ? STRUCTURE : "drift-weight",
                        name,
                        config.lineSetting(key).or(() -> own),
                        "It runs with " + key + "=" + value + ", but the files say " + written + ".",
                        harmful
                                ? "Apply that on drained nodes, or take the edit back."
                                : "Write the weight that should stay into the files.");
            }
        });
    }

    private static List<GresItem> listed(NodeConfig config, List<String> gresTypes) {
        return config.gres().stream()
                .filter(item -> gresTypes.contains(item.name()))
                .toList();
    }

    static boolean hasOtherGres(Node node, NodeConfig config, List<String> gresTypes) {
        List<GresItem> listed = listed(config, gresTypes);
        // Under AutoDetect, Slurm shows the GPUs that a node has registered with. Too few is a lost card, and no edit.
        boolean hasLostCards = !config.autoDetect().isEmpty()
                && node.state().has(NodeFlag.INVALID_REG)
                && node.gres().gpuCount() < GresItem.total(listed, GresItem::isGpu);
        return !hasLostCards
                && !sameGres(
                        node.gres().configured(), listed, !config.autoDetect().isEmpty());
    }

    static boolean isSetAnew(Node node, String writtenState) {
        return writtenState.matches("DOWN|FAIL|DRAIN|FUTURE")
                && !node.state().has(writtenState)
                && !node.state().has(NodeFlag.DYNAMIC_FUTURE);
    }

    /** Compares what slurmctld would: each name's total, and the GPUs' types in order. */
    public static boolean sameGres(List<GresItem> running, List<GresItem> listed, boolean detected) {
        Function<List<GresItem>, Map<String, Long>> totals = items -> items.stream()
                .filter(item -> (item.isGpu() || item.isShared()) && item.count() > 0)
                .collect(toMap(GresItem::name, GresItem::count, Long::sum));
        Map<String, Long> have = types(running);
        Map<String, Long> wanted = types(listed);
        boolean sameTypes = detected
                ? wanted.containsKey("") || have.equals(wanted)
                : List.copyOf(have.entrySet()).equals(List.copyOf(wanted.entrySet()));
        return sameTypes && totals.apply(running).equals(totals.apply(listed));
    }

    private static Map<String, Long> types(List<GresItem> items) {
        return items.stream()
                .filter(item -> item.isGpu() && item.count() > 0)
                .collect(toMap(
                        item -> requireNonNullElse(item.type(), ""), GresItem::count, Long::sum, LinkedHashMap::new));
    }

    public static String describe(List<GresItem> items) {
        return items.isEmpty()
                ? "no GRES"
                : Words.printable(items.stream().map(GresItem::toString).collect(joining(",")));
    }

    /** Unlike the rest of a node's state, a state written in the files is set anew by every reconfigure. */
    private void compareStates(Map<String, NodeConfig> configs) {
        configs.forEach(
                (name, config) -> config.lineSetting("State").ifPresent(line -> state(name, line.get("State"), line)));
        for (ConfigLine line : files.slurmLines("DownNodes")) {
            String state = Partitions.written(List.of(line), "State", "DOWN");
            Partitions.expand(files, line.get("DownNodes")).forEach(name -> state(name, state, line));
        }
    }

    private void state(String name, String written, ConfigLine line) {
        String state = written.toUpperCase(Locale.ROOT).replace("FAILING", "FAIL");
        if (cluster.node(name).filter(node -> isSetAnew(node, state)).isPresent()) {
            add(
                    STATE,
                    List.of(name),
                    Optional.of(line),
                    line.place() + " sets it " + state + " at the next reconfigure"
                            + (state.matches("DOWN|FUTURE") ? ", which ends its jobs." : "."),
                    "Take that out of the files, or put the node into that state first.");
        }
    }

    private void partitions() {
        Map<String, List<String>> members = Partitions.byNode(files);
        Set<String> running =
                cluster.context().partitions().stream().map(Partition::name).collect(toSet());
        for (Node node : cluster.nodes().stream()
                .filter(one -> files.nodes().containsKey(one.name()))
                .toList()) {
            List<String> left = node.partitions().stream()
                    .filter(name ->
                            !members.getOrDefault(node.name(), List.of()).contains(name))
                    .toList();
            if (!left.isEmpty()) {
                add(
                        "drift-partition",
                        List.of(node.name()),
                        Optional.empty(),
                        "A reconfigure takes it out of the partition " + String.join(",", left) + ".",
                        "Write it into the partition, if it should stay.");
            }
            List<String> joined = members.getOrDefault(node.name(), List.of()).stream()
                    .filter(name -> running.contains(name) && !node.partitions().contains(name))
                    .toList();
            if (!joined.isEmpty()) {
                add(
                        "drift-partition",
                        List.of(node.name()),
                        Optional.empty(),
                        "A reconfigure puts it into the partition " + String.join(",", joined) + ".",
                        "Take it out of the partition in the files, if it should stay out.");
            }
        }
        boolean kept = cluster.config().lists("ReconfigFlags", "KeepPartInfo");
        Map<String, List<ConfigLine>> definitions = Partitions.definitions(files);
        definitions.forEach((name, lines) -> {
            if (!running.isEmpty()
                    && !running.contains(name)
                    && !cluster.config().lists("PrivateData", "partitions")) {
                add(
                        "drift-partition",
                        List.of(),
                        Optional.of(lines.get(lines.size() - 1)),
                        "Partition " + name + " does not run, and a reconfigure creates it.",
                        "Take it out of slurm.conf, if it should stay away.");
            }
        });
        for (Partition partition :
                kept ? List.<Partition>of() : cluster.context().partitions()) {
            List<ConfigLine> lines = definitions.get(partition.name());
            String name = "Partition " + Words.printable(partition.name());
            if (lines == null) {
                boolean used = cluster.jobs().stream()
                        .anyMatch(job -> (job.isOnNodes() || job.isPending()) && job.namesPartition(partition.name()));
                add(
                        used ? STRUCTURE : "drift-partition",
                        List.of(),
                        Optional.empty(),
                        name + " is not in slurm.conf, so a reconfigure removes it"
                                + (used ? " and ends its jobs." : "."),
                        "Write it into slurm.conf.");
                continue;
            }
            ConfigLine line = lines.get(lines.size() - 1);
            List<String> changes = PartitionSettings.unapplied(partition, lines, cluster.config(), files).stream()
                    .map(change -> change.key() + " from " + (change.before().isEmpty() ? "not set" : change.before())
                            + " to " + change.after())
                    .toList();
            if (!changes.isEmpty()) {
                add(
                        "drift-partition",
                        List.of(),
                        Optional.of(line),
                        name + ": a reconfigure sets " + String.join(", ", changes) + ".",
                        "Write the settings that should stay into slurm.conf.");
            }
            String state = Partitions.written(lines, "State", "UP");
            if (!state.equalsIgnoreCase(partition.setting("State"))
                    && !cluster.config().lists("ReconfigFlags", "KeepPartState")) {
                add(
                        STRUCTURE,
                        List.of(),
                        Optional.of(line),
                        name + " is " + partition.setting("State") + ", and a reconfigure would set it "
                                + Words.printable(state) + ".",
                        "Write its state into slurm.conf.");
            }
        }
    }

    private void compareHostCopies() {
        Function<ConfigSet, List<String>> meaning =
                set -> set.slurmLines().stream().map(ConfigLine::plain).toList();
        List<String> controllers = meaning.apply(files);
        Set<ConfigSet> differing = deployment.variants().stream()
                .filter(set -> !meaning.apply(set).equals(controllers))
                .collect(toSet());
        for (Deployment.Host host : deployment.hosts()) {
            List<String> name = List.of(host.name());
            Optional<NodeConfig> own = Optional.ofNullable(host.files().nodes().get(host.name()));
            Optional<NodeConfig> central = Optional.ofNullable(files.nodes().get(host.name()));
            if (!own.map(NodeConfig::gres).equals(central.map(NodeConfig::gres))) {
                add(
                        GRES,
                        name,
                        Optional.empty(),
                        "Its own slurm.conf gives it other GRES than the controller's does.",
                        "Make the copies the same.");
            } else if (differing.contains(host.files())) {
                add(
                        "drift-copy",
                        name,
                        Optional.empty(),
                        "Its slurm.conf differs from the controller's.",
                        "Make the copies the same.");
            }
            Instant changed = host.gresChanged();
            boolean stale = changed != null
                    && cluster.config().versionOrNewest().atLeast(23, 11)
                    && cluster.node(host.name())
                            .filter(node -> !node.gpus().isEmpty())
                            .map(Node::slurmdStart)
                            .filter(start -> start.plusSeconds(2).isBefore(changed))
                            .isPresent();
            if (stale) {
                add(
                        UnappliedEdits.RULE,
                        name,
                        Optional.empty(),
                        "gres.conf was written after slurmd read it. Slurm does not show whether device"
                                + " files or cores differ.",
                        "Make sure that the edit is meant to go live.");
            }
        }
    }

    private void add(String rule, List<String> nodes, Optional<ConfigLine> line, String message, String fix) {
        found.add(finding(rule, nodes, line, message, fix));
    }

    static Finding finding(String rule, List<String> nodes, Optional<ConfigLine> line, String message, String fix) {
        return new Finding(
                rule,
                Finding.Severity.WARNING,
                nodes,
                line.map(at -> at.file().name()).orElse(""),
                line.map(ConfigLine::number).orElse(0),
                Words.printable(message),
                fix);
    }
}
