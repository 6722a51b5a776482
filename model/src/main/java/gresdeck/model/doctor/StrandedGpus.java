package gresdeck.model.doctor;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.NodeFlag;
import gresdeck.model.cluster.Partition;
import gresdeck.model.text.Ranges;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Free GPUs that no job can use, because their node has no memory or cores left. */
final class StrandedGpus {
    /** Free memory below this, or below a tenth of the node's memory per GPU, is too little for a GPU job. */
    private static final long MIN_USEFUL_MIB = 2048;

    private StrandedGpus() {}

    static void check(RuleContext context) {
        if (context.gpuNodes.stream().allMatch(node -> node.state().has(NodeFlag.UNKNOWN))
                && !context.gpuNodes.isEmpty()) {
            Stream.of(Rule.STRANDED_BY_MEMORY, Rule.STRANDED_BY_CPUS, Rule.FORGOTTEN_DRAIN)
                    .forEach(rule -> context.cannotCheck(rule, List.of(), "The nodes' states are not known."));
        }
        Set<String> sharingCores = context.partitions().stream()
                .filter(partition -> partition.setting("OverSubscribe").matches("FORCE(?!:1$).*"))
                .map(Partition::name)
                .collect(toSet());
        for (Node node : context.gpuNodes) {
            Capacity size = node.capacity();
            long freeMiB = size.usableMiB() - node.allocatedMiB();
            boolean noMemory = node.allocatedMiB() > 0
                    && freeMiB
                            < Math.max(
                                    MIN_USEFUL_MIB,
                                    size.usableMiB() / node.gpus().size() / 10)
                    && freeMiB * 20 < size.usableMiB()
                    && WholeNodeJobs.schedulesMemory(context.settings());
            // Cores reserved for the system never count as allocated, but the state ALLOCATED shows that none is free.
            boolean noCpus = node.allocatedCpus() > 0
                    && (node.allocatedCpus() >= size.cpus() || (node.state().has(NodeFlag.ALLOCATED) && !noMemory))
                    && Collections.disjoint(sharingCores, node.partitions());
            if (node.state().has(NodeFlag.COMPLETING) || !node.state().takesJobs() || !(noMemory || noCpus)) {
                continue;
            }
            if (node.count(Gpu.Use.UNKNOWN) > 0) {
                context.cannotCheck(
                        noMemory ? Rule.STRANDED_BY_MEMORY : Rule.STRANDED_BY_CPUS,
                        node,
                        "Slurm's output does not say which GPUs are in use.");
            }
            if (noMemory && node.count(Gpu.Use.FREE) > 0) {
                report(
                        context,
                        node,
                        Rule.STRANDED_BY_MEMORY,
                        Words.memory(Math.max(0, freeMiB)) + " of " + Words.memory(size.usableMiB())
                                + " memory is left");
            }
            if (noCpus && node.count(Gpu.Use.FREE) > 0) {
                report(context, node, Rule.STRANDED_BY_CPUS, "all of its CPUs are taken");
            }
        }
    }

    private static void report(RuleContext context, Node node, Rule rule, String shortage) {
        boolean memory = rule == Rule.STRANDED_BY_MEMORY;
        ToLongFunction<Allocation> amount =
                on -> memory ? on.memoryMiB() : Ranges.parseLeading(on.cpuIds()).size();
        LongFunction<String> inWords = count -> memory ? Words.memory(count) : Words.count(count, "CPU");
        record JobUsage(Job job, long amount, int gpus) {}
        List<JobUsage> usages = context.cluster.jobsOn(node.name()).stream()
                .flatMap(job -> job
                        .allocationOn(node.name())
                        .map(on -> new JobUsage(
                                job,
                                amount.applyAsLong(on),
                                Collections.frequency(on.claims().values(), 0L)))
                        .stream())
                .sorted(Comparator.comparingLong(usage -> -usage.amount()))
                .toList();
        String largest = usages.isEmpty()
                ? "The jobs that took it are not visible."
                : "The most went to " + usages.get(0).job().mention() + ".";
        boolean largestHoldsGpus = usages.isEmpty() || usages.get(0).gpus() > 0;
        long perGpu = (memory ? node.capacity().usableMiB() : node.capacity().cpus())
                / node.gpus().size();
        String option = memory ? "--mem-per-gpu=" + perGpu + "M" : "--cpus-per-gpu=" + Math.max(1, perGpu);
        String message = node.name() + " has " + Words.count(node.count(Gpu.Use.FREE), "free GPU")
                + " that no job can use: " + shortage + ". " + largest;
        String advice = "They come free when that job ends. Here a GPU's fair part is " + inWords.apply(perGpu)
                + (largestHoldsGpus
                        ? ": ask its owner to stay within that."
                        : ": keep jobs that hold no GPU off these nodes, or limit them with "
                                + (memory ? "MaxMemPerNode" : "MaxCPUsPerNode")
                                + " on a partition of their own.");
        context.report(rule.warning(List.of(node.name()), message, advice)
                .affecting(RuleContext.freeGpus(List.of(node)))
                .withEvidence(usages.stream()
                        .limit(6)
                        .map(usage -> usage.job().mention() + " has "
                                + (usage.amount() == 0 ? "" : inWords.apply(usage.amount()) + " and ")
                                + (usage.gpus() == 0 ? "no whole GPU" : Words.count(usage.gpus(), "GPU")) + " there"
                                + usage.job()
                                        .latestEnd()
                                        .map(end -> ", until " + Times.clock(end, context.cluster.readAt())
                                                + " at the latest.")
                                        .orElse(", with no time limit."))
                        .toList())
                .withSnippet(largestHoldsGpus ? "sbatch " + option + " ..." : ""));
    }
}
