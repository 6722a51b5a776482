package gresdeck.model.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.config.check.Finding;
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

/** GPUs that a job holds whole and has left unused for as long as they were watched. */
final class IdleAllocations {
    private static final int MOST_IDLE_LOAD = 1;
    private static final int FEWEST_READINGS = 3;
    private static final long LONGEST_GAP_SECONDS = 30 * 60;

    private record Stretch(Duration length, int readings) {}

    private IdleAllocations() {}

    static void check(Exam exam) {
        Duration needed = exam.facts.cards().idleAfter();
        Map<Long, Map<String, List<Integer>>> idleByJob = new LinkedHashMap<>();
        Map<Long, Stretch> shortest = new HashMap<>();
        for (Node node : exam.gpuNodes.stream()
                .filter(one -> one.count(Gpu.Use.WHOLE) > 0)
                .toList()) {
            Optional<NodeScan> scan = exam.scanFor(Rule.IDLE_ALLOCATION, node);
            for (Gpu gpu : scan.isEmpty() ? List.<Gpu>of() : node.gpus()) {
                Job job = gpu.use() == Gpu.Use.WHOLE && !gpu.holders().isEmpty()
                        ? gpu.holders().get(0).job()
                        : null;
                if (job == null || !job.state().equals("RUNNING")) {
                    continue;
                }
                Stretch idle = idleStretch(
                        exam.facts.cards().history().of(node.name(), gpu.index()),
                        requireNonNullElse(job.timing().start(), Instant.MAX));
                if (scan.orElseThrow().slot(gpu.index()).metric(Metric.LOAD).isEmpty()) {
                    exam.cannotCheck(
                            Rule.IDLE_ALLOCATION,
                            List.of(node.name()),
                            "Some held GPUs report no load, as MIG instances never do.");
                } else if (idle.readings() >= FEWEST_READINGS && idle.length().compareTo(needed) >= 0) {
                    idleByJob
                            .computeIfAbsent(job.id(), id -> new LinkedHashMap<>())
                            .computeIfAbsent(node.name(), name -> new ArrayList<>())
                            .add(gpu.index());
                    shortest.merge(job.id(), idle, (a, b) -> a.length().compareTo(b.length()) < 0 ? a : b);
                } else if (idle.readings() > 0) {
                    exam.cannotCheck(
                            Rule.IDLE_ALLOCATION,
                            List.of(node.name()),
                            "Held GPUs were unused at the last look, but have not been watched for "
                                    + Times.span(needed) + " yet.");
                }
            }
        }
        idleByJob.forEach(
                (id, gpus) -> report(exam, exam.cluster.job(id).orElseThrow(), gpus, requireNonNull(shortest.get(id))));
    }

    /** The unbroken run of idle readings that ends with the latest. */
    private static Stretch idleStretch(List<ReadingHistory.Sample> samples, Instant since) {
        int first = samples.size();
        while (first > 0) {
            ReadingHistory.Sample sample = samples.get(first - 1);
            int load = sample.values().get(ReadingHistory.KEPT.indexOf(Metric.LOAD));
            if (load < 0
                    || load > MOST_IDLE_LOAD
                    || sample.epochSecond() < since.getEpochSecond()
                    || (first < samples.size()
                            && samples.get(first).epochSecond() - sample.epochSecond() > LONGEST_GAP_SECONDS)) {
                break;
            }
            first--;
        }
        return first == samples.size()
                ? new Stretch(Duration.ZERO, 0)
                : new Stretch(
                        Duration.ofSeconds(samples.get(samples.size() - 1).epochSecond()
                                - samples.get(first).epochSecond()),
                        samples.size() - first);
    }

    private static void report(Exam exam, Job job, Map<String, List<Integer>> gpus, Stretch idle) {
        exam.report(Diagnosis.of(
                        Rule.IDLE_ALLOCATION,
                        Finding.Severity.WARNING,
                        List.copyOf(gpus.keySet()),
                        GpusByText.places(gpus) + " is held by " + job.mention() + ", and showed no load in "
                                + idle.readings() + " readings over the last " + Times.span(idle.length()) + ".",
                        "Ask " + job.user()
                                + " whether the job still needs that. Work between the readings is not seen.")
                .costing(gpus)
                .shownBy(List.of("The job is named " + Words.quoted(job.name()) + ", and holds "
                        + Words.count(exam.cluster.holdings(job).size(), "GPU")
                        + job.latestEnd()
                                .map(end -> " until " + Times.clock(end, exam.cluster.readAt()) + " at the latest.")
                                .orElse(" with no time limit.")))
                .byHand("scontrol notify " + job.id() + " 'This job has not used its GPUs for "
                        + Times.span(idle.length()) + ". Please end it if it is done.'"));
    }
}
