package gresdeck.model.doctor;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.place.EmptyCluster;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Partitions where a one-GPU job takes a whole node: for lack of a memory default, or because they are exclusive. */
final class WholeNodeJobs {
    private WholeNodeJobs() {}

    /** Whether memory is a consumable resource. Unknown settings count as yes, which is Slurm's default. */
    static boolean schedulesMemory(RunningConfig settings) {
        return settings.get("SelectType").isEmpty()
                || Words.lower(settings.get("SelectTypeParameters")).contains("memory");
    }

    static void check(RuleContext context) {
        if (!context.hasSettingsFor(Rule.NO_DEFAULT_MEMORY)) {
            return;
        }
        if (context.partitions().isEmpty()) {
            context.cannotCheck(Rule.NO_DEFAULT_MEMORY, List.of(), "The partitions' settings are not known.");
        }
        context.partitions().stream()
                .filter(partition -> partition.setting("State").matches("UP|"))
                .forEach(partition -> check(context, partition));
    }

    private static void check(RuleContext context, Partition partition) {
        // A node without RealMemory has 1 MiB, which must not become everyone's default.
        List<Node> members = context.cluster.nodesIn(partition).stream()
                .filter(node -> node.capacity().usableMiB() > node.capacity().cpus())
                .toList();
        List<String> withoutRealMemory = context.cluster.nodesIn(partition).stream()
                .filter(node -> node.gpus().size() > 1
                        && node.capacity().usableMiB() <= node.capacity().cpus()
                        && schedulesMemory(context.settings()))
                .map(Node::name)
                .toList();
        if (!withoutRealMemory.isEmpty()) {
            context.cannotCheck(
                    Rule.NO_DEFAULT_MEMORY, withoutRealMemory, "Their memory is not known: RealMemory is not set.");
        }
        List<Node> shareable = members.stream()
                .filter(node -> node.gpus().size() > 1 || node.gres().sharing().isPresent())
                .toList();
        Optional<Node> largest = shareable.stream()
                .max(Comparator.comparingInt(node -> node.gpus().size()));
        boolean linear = context.settings().get("SelectType").contains("linear");
        boolean exclusive = linear || partition.isExclusive();
        boolean lacksDefault = largest.isPresent()
                && schedulesMemory(context.settings())
                && !hasDefault(context, partition, largest.get());
        if (largest.isEmpty() || !(exclusive || lacksDefault)) {
            return;
        }
        Map<String, String> fix = new LinkedHashMap<>();
        if (partition.isExclusive()) {
            fix.put(partition.setting("Exclusive").equals("NODE") ? "Exclusive" : "OverSubscribe", "NO");
        }
        if (lacksDefault) {
            fix.putAll(memoryDefault(members));
        }
        ConfigEdit.SetSettings edit = new ConfigEdit.SetSettings(partition.name(), fix);
        List<Node> blocked = shareable.stream()
                .filter(node -> lacksDefault
                        && node.allocatedMiB() >= node.capacity().usableMiB()
                        && node.count(Gpu.Use.FREE) > 0)
                .toList();
        List<String> evidence = new ArrayList<>();
        if (!linear) {
            evidence.add(describeGain(context, partition, edit, largest.get()));
        }
        if (!blocked.isEmpty()) {
            evidence.add("Now all memory of " + Words.shortened(Hostlist.fold(Node.names(blocked)), 120)
                    + " is taken, beside free GPUs.");
        }
        if (!context.settings().get("JobSubmitPlugins").isEmpty()) {
            evidence.add("A job_submit plugin is loaded. If it fills in memory, mute this.");
        }

        String message = "In partition " + partition.name()
                + (exclusive
                        ? ", every job gets whole nodes"
                        : ", memory is scheduled and has no default that leaves room, so a job that names"
                                + " none takes all of a node's")
                + ". The next job waits"
                + (shareable.stream().anyMatch(node -> node.state().has(NodeFlag.CLOUD))
                        ? " or boots another cloud node"
                        : "")
                + ", though GPUs are idle. A missing Count= in gres.conf is not the cause.";
        String advice = linear
                ? "Change SelectType to select/cons_tres, at a planned restart."
                : "Set " + edit.line() + " on partition " + partition.name() + "."
                        + (fix.containsKey("DefMemPerGPU") ? " Jobs without a GPU must still name their memory." : "")
                        + " Running jobs keep what they have.";
        context.report(Rule.NO_DEFAULT_MEMORY
                .warning(Node.names(shareable), message, advice)
                .about(partition)
                .affecting(RuleContext.freeGpus(blocked))
                .withEvidence(evidence)
                .fixedBy(linear ? List.of() : List.of(edit))
                .withSnippet(
                        linear
                                ? "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory"
                                : "# slurm.conf\nPartitionName=" + partition.name() + " ... " + edit.line()));
    }

    /** Whether the memory default leaves room for a second job. Without a default, Slurm uses the maximum. */
    private static boolean hasDefault(RuleContext context, Partition partition, Node node) {
        List<UnaryOperator<String>> sources = List.of(partition::setting, context.settings()::get);
        Stream<String> perGpu = sources.stream()
                .map(setting -> setting.apply("JobDefaults").replaceFirst("(?i).*?DefMemPerGPU=(\\d+).*", "$1"));
        Stream<String> others = Stream.of("Def", "Max")
                .flatMap(kind -> sources.stream()
                        .flatMap(setting ->
                                Stream.of("MemPerCPU", "MemPerNode").map(unit -> setting.apply(kind + unit))));
        return Stream.concat(perGpu, others)
                .mapToLong(text -> GresText.count(text).orElse(0))
                .filter(mebibytes -> mebibytes > 0)
                .limit(1)
                .anyMatch(mebibytes -> mebibytes <= node.capacity().usableMiB() / 2);
    }

    /** A default that fits the smallest node. DefMemPerGPU has no effect on shards, MPS or nodes without GPUs. */
    private static Map<String, String> memoryDefault(List<Node> nodes) {
        boolean perGpu = nodes.stream()
                .allMatch(
                        node -> !node.gpus().isEmpty() && node.gres().sharing().isEmpty());
        ToIntFunction<Node> units =
                node -> perGpu ? node.gpus().size() : node.capacity().cpus();
        long each = nodes.stream()
                .mapToLong(node -> node.capacity().usableMiB() / Math.max(1, units.applyAsInt(node)))
                .min()
                .orElseThrow();
        return Map.of(perGpu ? "DefMemPerGPU" : "DefMemPerCPU", Long.toString(Math.max(1, each)));
    }

    private static String describeGain(
            RuleContext context, Partition partition, ConfigEdit.SetSettings edit, Node node) {
        ToIntFunction<Partition> jobs =
                settings -> new EmptyCluster(context.effective, settings, List.of(node), context.configs).jobsAtOnce();
        return "On an empty " + node.name() + ", with "
                + Words.count(node.gpus().size(), "GPU") + ", the allocator starts "
                + Words.count(jobs.applyAsInt(partition), "small job") + " now, and "
                + jobs.applyAsInt(partition.with(edit.values())) + " with the fix.";
    }
}
