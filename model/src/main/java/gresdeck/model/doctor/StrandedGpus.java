package gresdeck.model.doctor;

import static java.util.stream.Collectors.toSet;

import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.Capacity;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.Partition;
import gresdeck.model.config.check.Finding;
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

/** Free GPUs on nodes whose memory or cores are gone. */
final class StrandedGpus {
    /** Less than this, or than a tenth of a GPU's fair part, is of no use to a GPU job. */
    private static final long USELESS_MIB = 2048;

    private StrandedGpus() {}

    static void check(Exam exam) {
        if (exam.gpuNodes.stream().allMatch(node -> node.state().has("UNKNOWN")) && !exam.gpuNodes.isEmpty()) {
            Stream.of(Rule.STRANDED_BY_MEMORY, Rule.STRANDED_BY_CPUS, Rule.FORGOTTEN_DRAIN)
                    .forEach(rule -> exam.cannotCheck(rule, List.of(), "The nodes' states are not known."));
        }
        Set<String> sharingCores = exam.context.partitions().stream()
                .filter(partition -> partition.setting("OverSubscribe").matches("FORCE(?!:1$).*"))
                .map(Partition::name)
                .collect(toSet());
        for (Node node : exam.gpuNodes) {
            Capacity size = node.capacity();
            long freeMiB = size.usableMiB() - node.allocatedMiB();
            boolean noMemory = node.allocatedMiB() > 0
                    && freeMiB
                            < Math.max(
                                    USELESS_MIB, size.usableMiB() / node.gpus().size() / 10)
                    && freeMiB * 20 < size.usableMiB()
                    && WholeNodeJobs.schedulesMemory(exam.settings());
            // Cores set aside for the system never show as allocated, but then the state says that none is left.
            boolean noCpus = node.allocatedCpus() > 0
                    && (node.allocatedCpus() >= size.cpus() || (node.state().has("ALLOCATED") && !noMemory))
                    && Collections.disjoint(sharingCores, node.partitions());
            if (node.state().has("COMPLETING") || !node.state().takesJobs() || !(noMemory || noCpus)) {
                continue;
            }
            if (node.count(Gpu.Use.UNKNOWN) > 0) {
                exam.cannotCheck(
                        noMemory ? Rule.STRANDED_BY_MEMORY : Rule.STRANDED_BY_CPUS,
                        List.of(node.name()),
                        "Slurm's output does not say which GPUs are in use.");
            }
            if (noMemory && node.count(Gpu.Use.FREE) > 0) {
                report(
                        exam,
                        node,
                        Rule.STRANDED_BY_MEMORY,
                        Words.memory(Math.max(0, freeMiB)) + " of " + Words.memory(size.usableMiB())
                                + " memory is left",
                        Allocation::memoryMiB,
                        Words::memory);
            }
            if (noCpus && node.count(Gpu.Use.FREE) > 0) {
                report(
                        exam,
                        node,
                        Rule.STRANDED_BY_CPUS,
                        "all of its CPUs are taken",
                        on -> Ranges.parseLeading(on.cpuIds()).size(),
                        cpus -> Words.count(cpus, "CPU"));
            }
        }
    }

    private static void report(
            Exam exam,
            Node node,
            Rule rule,
            String shortage,
            ToLongFunction<Allocation> amount,
            LongFunction<String> inWords) {
        record Taker(Job job, long amount, int gpus) {}
        List<Taker> takers = exam.cluster.jobsOn(node.name()).stream()
                .flatMap(job -> job.allocations().stream()
                        .filter(on -> on.node().equals(node.name()))
                        .map(on -> new Taker(
                                job,
                                amount.applyAsLong(on),
                                Collections.frequency(on.claims().values(), 0L))))
                .sorted(Comparator.comparingLong(taker -> -taker.amount()))
                .toList();
        String culprit = takers.isEmpty()
                ? "The jobs that took it are not visible."
                : "The most went to " + takers.get(0).job().mention() + ".";
        boolean forGpus = takers.isEmpty() || takers.get(0).gpus() > 0;
        boolean memory = rule == Rule.STRANDED_BY_MEMORY;
        long fair = (memory ? node.capacity().usableMiB() : node.capacity().cpus())
                / node.gpus().size();
        exam.report(Diagnosis.of(
                        rule,
                        Finding.Severity.WARNING,
                        List.of(node.name()),
                        node.name() + " has " + Words.count(node.count(Gpu.Use.FREE), "free GPU")
                                + " that no job can use: " + shortage + ". " + culprit,
                        "They come free when that job ends. Here a GPU's fair part is " + inWords.apply(fair)
                                + (forGpus
                                        ? ": ask its owner to stay within that."
                                        : ": keep jobs that hold no GPU off these nodes, or limit them with "
                                                + (memory ? "MaxMemPerNode" : "MaxCPUsPerNode")
                                                + " on a partition of their own."))
                .costing(Exam.gpus(List.of(node), gpu -> gpu.use() == Gpu.Use.FREE))
                .shownBy(takers.stream()
                        .limit(6)
                        .map(taker -> taker.job().mention() + " has "
                                + (taker.amount() == 0 ? "" : inWords.apply(taker.amount()) + " and ")
                                + (taker.gpus() == 0 ? "no whole GPU" : Words.count(taker.gpus(), "GPU")) + " there"
                                + taker.job()
                                        .latestEnd()
                                        .map(end -> ", until " + Times.clock(end, exam.cluster.readAt())
                                                + " at the latest.")
                                        .orElse(", with no time limit."))
                        .toList())
                .byHand(
                        !forGpus
                                ? ""
                                : "sbatch "
                                        + (memory
                                                ? "--mem-per-gpu=" + fair + "M"
                                                : "--cpus-per-gpu=" + Math.max(1, fair))
                                        + " ..."));
    }
}
