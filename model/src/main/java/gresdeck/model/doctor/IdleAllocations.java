package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.text.GpusByText;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** GPUs that a job holds whole, but that have shown no load for some time. */
final class IdleAllocations {
    private static final int MAX_IDLE_LOAD_PERCENT = 1;
    private static final int MIN_READINGS = 3;
    private static final long MAX_GAP_SECONDS = 30 * 60;

    private record IdlePeriod(Duration length, int readings) {}

    private IdleAllocations() {}

    static void check(RuleContext context) {
        Duration needed = context.input.cards().idleAfter();
        Map<Long, Map<String, List<Integer>>> idleByJob = new LinkedHashMap<>();
        Map<Long, IdlePeriod> shortest = new HashMap<>();
        for (Node node : context.gpuNodes) {
            Optional<NodeScan> scan =
                    node.count(Gpu.Use.WHOLE) > 0 ? context.scanFor(Rule.IDLE_ALLOCATION, node) : Optional.empty();
            for (Gpu gpu : scan.isEmpty() ? List.<Gpu>of() : node.gpus()) {
                Job job = gpu.use() == Gpu.Use.WHOLE && !gpu.holders().isEmpty()
                        ? gpu.holders().get(0).job()
                        : null;
                if (job == null || !job.state().equals("RUNNING")) {
                    continue;
                }
                IdlePeriod idle = idlePeriod(
                        context.input.cards().history().of(node.name(), gpu.index()),
                        requireNonNullElse(job.timing().start(), Instant.MAX));
                if (scan.orElseThrow().gpu(gpu.index()).metric(Metric.LOAD).isEmpty()) {
                    context.cannotCheck(
                            Rule.IDLE_ALLOCATION, node, "Some held GPUs report no load, as MIG instances never do.");
                } else if (idle.readings() >= MIN_READINGS && idle.length().compareTo(needed) >= 0) {
                    idleByJob
                            .computeIfAbsent(job.id(), id -> new LinkedHashMap<>())
                            .computeIfAbsent(node.name(), name -> new ArrayList<>())
                            .add(gpu.index());
                    shortest.merge(job.id(), idle, (a, b) -> a.length().compareTo(b.length()) < 0 ? a : b);
                } else if (idle.readings() > 0) {
                    context.cannotCheck(
                            Rule.IDLE_ALLOCATION,
                            node,
                            "Held GPUs were unused at the last look, but have not been watched for "
                                    + Times.span(needed) + " yet.");
                }
            }
        }
        idleByJob.forEach((id, gpus) ->
                report(context, context.cluster.job(id).orElseThrow(), gpus, requireNonNull(shortest.get(id))));
    }

    /** The unbroken run of idle readings that ends with the latest. */
    private static IdlePeriod idlePeriod(List<ReadingHistory.Sample> samples, Instant since) {
        int first = samples.size();
        while (first > 0) {
            ReadingHistory.Sample sample = samples.get(first - 1);
            int load = sample.values().get(ReadingHistory.KEPT.indexOf(Metric.LOAD));
            if (load < 0
                    || load > MAX_IDLE_LOAD_PERCENT
                    || sample.epochSecond() < since.getEpochSecond()
                    || (first < samples.size()
                            && samples.get(first).epochSecond() - sample.epochSecond() > MAX_GAP_SECONDS)) {
                break;
            }
            first--;
        }
        if (first == samples.size()) {
            return new IdlePeriod(Duration.ZERO, 0);
        }
        long seconds = samples.get(samples.size() - 1).epochSecond()
                - samples.get(first).epochSecond();
        return new IdlePeriod(Duration.ofSeconds(seconds), samples.size() - first);
    }

    private static void report(RuleContext context, Job job, Map<String, List<Integer>> gpus, IdlePeriod idle) {
        String message = GpusByText.places(gpus) + " is held by " + job.mention() + ", and showed no load in "
                + idle.readings() + " readings over the last " + Times.span(idle.length()) + ".";
        String advice =
                "Ask " + job.user() + " whether the job still needs that. Work between the readings is not seen.";
        context.report(Rule.IDLE_ALLOCATION
                .warning(List.copyOf(gpus.keySet()), message, advice)
                .affecting(gpus)
                .aboutJobs(List.of(job))
                .withEvidence(List.of("The job is named " + Words.quoted(job.name()) + ", and holds "
                        + Words.count(context.cluster.holdings(job).size(), "GPU")
                        + job.latestEnd()
                                .map(end -> " until " + Times.clock(end, context.cluster.readAt()) + " at the latest.")
                                .orElse(" with no time limit.")))
                .withSnippet("scontrol notify " + job.id() + " 'This job has not used its GPUs for "
                        + Times.span(idle.length()) + ". Please end it if it is done.'"));
    }
}
