package gresdeck.model.doctor;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.GresText;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.config.check.Finding;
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

    /** Unknown settings count as Slurm's default, which does. */
    static boolean schedulesMemory(RunningConfig settings) {
        return settings.get("SelectType").isEmpty()
                || Words.lower(settings.get("SelectTypeParameters")).contains("memory");
    }

    static void check(Exam exam) {
        if (!exam.hasSettingsFor(Rule.NO_DEFAULT_MEMORY)) {
            return;
        }
        if (exam.context.partitions().isEmpty()) {
            exam.cannotCheck(Rule.NO_DEFAULT_MEMORY, List.of(), "The partitions' settings are not known.");
        }
        exam.context.partitions().stream()
                .filter(partition -> partition.setting("State").matches("UP|"))
                .forEach(partition -> check(exam, partition));
    }

    private static void check(Exam exam, Partition partition) {
        // A node without RealMemory has 1 MiB, which must not become everyone's default.
        List<Node> members = exam.nodesOf(partition).stream()
                .filter(node -> node.capacity().usableMiB() > node.capacity().cpus())
                .toList();
        List<String> unsized = exam.nodesOf(partition).stream()
                .filter(node -> node.gpus().size() > 1
                        && node.capacity().usableMiB() <= node.capacity().cpus()
                        && schedulesMemory(exam.settings()))
                .map(Node::name)
                .toList();
        if (!unsized.isEmpty()) {
            exam.cannotCheck(Rule.NO_DEFAULT_MEMORY, unsized, "Their memory is not known: RealMemory is not set.");
        }
        List<Node> divisible = members.stream()
                .filter(node -> node.gpus().size() > 1 || node.gres().sharing().isPresent())
                .toList();
        Optional<Node> largest = divisible.stream()
                .max(Comparator.comparingInt(node -> node.gpus().size()));
        boolean linear = exam.settings().get("SelectType").contains("linear");
        boolean exclusive = linear || partition.isExclusive();
        boolean lacksDefault =
                largest.isPresent() && schedulesMemory(exam.settings()) && !hasDefault(exam, partition, largest.get());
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
        List<Node> blocked = divisible.stream()
                .filter(node -> lacksDefault
                        && node.allocatedMiB() >= node.capacity().usableMiB()
                        && node.count(Gpu.Use.FREE) > 0)
                .toList();
        List<String> evidence = new ArrayList<>();
        if (!linear) {
            evidence.add(gain(exam, partition, edit, largest.get()));
        }
        if (!blocked.isEmpty()) {
            evidence.add("Now all memory of " + Words.shortened(Hostlist.fold(Exam.names(blocked)), 120)
                    + " is taken, beside free GPUs.");
        }
        if (!exam.settings().get("JobSubmitPlugins").isEmpty()) {
            evidence.add("A job_submit plugin is loaded. If it fills in memory, mute this.");
        }

        exam.report(Diagnosis.of(
                        Rule.NO_DEFAULT_MEMORY,
                        Finding.Severity.WARNING,
                        Exam.names(divisible),
                        "In partition " + partition.name()
                                + (exclusive
                                        ? ", every job gets whole nodes"
                                        : ", memory is scheduled and has no default that leaves room, so a job that names none takes all of a node's")
                                + ". The next job waits"
                                + (divisible.stream()
                                                .anyMatch(node -> node.state().has("CLOUD"))
                                        ? " or boots another cloud node"
                                        : "")
                                + ", though GPUs are idle. A missing Count= in gres.conf is not the cause.",
                        linear
                                ? "Change SelectType to select/cons_tres, at a planned restart."
                                : "Set " + edit.line() + " on partition " + partition.name() + "."
                                        + (fix.containsKey("DefMemPerGPU")
                                                ? " Jobs without a GPU must still name their memory."
                                                : "")
                                        + " Running jobs keep what they have.")
                .about("partition " + partition.name())
                .costing(Exam.gpus(blocked, gpu -> gpu.use() == Gpu.Use.FREE))
                .shownBy(evidence)
                .mendedBy(linear ? List.of() : List.of(edit))
                .byHand(
                        linear
                                ? "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory"
                                : "# slurm.conf\nPartitionName=" + partition.name() + " ... " + edit.line()));
    }

    /** Whether a default leaves room for a second job. Without one, Slurm gives a job the most that it may have. */
    private static boolean hasDefault(Exam exam, Partition partition, Node node) {
        List<UnaryOperator<String>> sources = List.of(partition::setting, exam.settings()::get);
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

    /** What fits the poorest node. DefMemPerGPU does nothing for shards, MPS or nodes without GPUs. */
    private static Map<String, String> memoryDefault(List<Node> nodes) {
        boolean perGpu = nodes.stream()
                .allMatch(
                        node -> !node.gpus().isEmpty() && node.gres().sharing().isEmpty());
        long each = nodes.stream()
                .mapToLong(node -> node.capacity().usableMiB()
                        / Math.max(
                                1, perGpu ? node.gpus().size() : node.capacity().cpus()))
                .min()
                .orElseThrow();
        return Map.of(perGpu ? "DefMemPerGPU" : "DefMemPerCPU", Long.toString(Math.max(1, each)));
    }

    private static String gain(Exam exam, Partition partition, ConfigEdit.SetSettings edit, Node node) {
        ToIntFunction<Partition> jobs =
                settings -> new EmptyCluster(exam.context, settings, List.of(node), exam.configs).jobsAtOnce();
        return "On an empty " + node.name() + ", with "
                + Words.count(node.gpus().size(), "GPU") + ", the allocator starts "
                + Words.count(jobs.applyAsInt(partition), "small job") + " now, and "
                + jobs.applyAsInt(partition.with(edit.values())) + " with the fix.";
    }
}
