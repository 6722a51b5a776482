package gresdeck.model.place;

import static java.util.stream.Collectors.joining;

import gresdeck.model.accounting.Tres;
import gresdeck.model.cluster.Allocation;
import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.queue.Licence;
import gresdeck.model.text.Ranges;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The job record that a request would get. */
final class SimulatedJob {
    private SimulatedJob() {}

    /** Until it runs, a job is charged for a GPU type only if it names that type. */
    static Job of(long id, Pool pool, JobNeeds needs, List<Allocation> allocations, boolean running) {
        Request request = needs.request;
        Optional<Submitter> submitter =
                pool.facts.accounting().value().flatMap(accounting -> Submitter.of(accounting, needs));
        Map<String, Long> tres = tres(needs, allocations, running);
        Map<String, String> fields = Map.of(
                "QOS",
                submitter.map(one -> one.qos().name()).orElse(""),
                "Licenses",
                request.get("licenses"),
                "TimeMin",
                request.get("time-min"),
                "OverSubscribe",
                request.get("exclusive").toUpperCase(Locale.ROOT),
                "TRES",
                tres.entrySet().stream().map(Object::toString).collect(joining(",")));
        Job.Owner owner = submitter
                .map(one -> new Job.Owner(
                        one.association().user(), one.association().account()))
                .orElse(new Job.Owner(request.user().isEmpty() ? "what if" : request.user(), ""));
        Job.Timing timing =
                new Job.Timing(null, null, needs.time.map(pool.now::plus).orElse(null), needs.time.orElse(null));
        return new Job(
                id,
                (id < 0 ? "#" + -id : Long.toString(id))
                        + (request.has("array") && !running ? "_[" + request.get("array") + "]" : ""),
                request.toString(),
                owner,
                needs.partition.name(),
                running ? "RUNNING" : "PENDING",
                "",
                timing,
                "",
                allocations,
                fields,
                Job.Evidence.EXACT);
    }

    /** Only its first task, if it is an array. */
    static Job waiting(Job job, long priority) {
        Map<String, String> fields = new HashMap<>(job.request());
        fields.put("Priority", Long.toString(priority));
        return new Job(
                job.id(),
                Long.toString(job.id()),
                job.name(),
                job.owner(),
                job.partition(),
                job.state(),
                "",
                job.timing(),
                "",
                List.of(),
                fields,
                job.evidence());
    }

    /** A job of the queue, as it would be on these nodes from that time. Without a time, as it is tested before it starts. */
    static Job of(
            Job waiting,
            long id,
            JobNeeds needs,
            List<Allocation> allocations,
            @Nullable Instant start,
            @Nullable Duration limit) {
        Map<String, String> fields = new HashMap<>(waiting.request());
        fields.put(
                start == null ? "ReqTRES" : "AllocTRES",
                tres(needs, allocations, start != null).entrySet().stream()
                        .map(Object::toString)
                        .collect(joining(",")));

        Job.Timing timing = new Job.Timing(
                waiting.timing().submitted(), start, start == null || limit == null ? null : start.plus(limit), limit);
        return new Job(
                id,
                waiting.label(),
                waiting.name(),
                waiting.owner(),
                needs.partition.name(),
                start == null ? "PENDING" : "RUNNING",
                "",
                timing,
                "",
                allocations,
                fields,
                waiting.evidence());
    }

    private static Map<String, Long> tres(JobNeeds needs, List<Allocation> allocations, boolean running) {
        Map<String, Long> tres = new TreeMap<>();
        boolean typed = running || needs.demands.stream().anyMatch(demand -> demand.type() != null);
        for (Allocation on : allocations) {
            tres.merge(Tres.NODE, 1L, Long::sum);
            tres.merge("cpu", (long) Ranges.parse(on.cpuIds()).size(), Long::sum);
            tres.merge("mem", on.memoryMiB(), Long::sum);
            for (GresItem item : on.gres()) {
                tres.merge("gres/" + item.name(), item.count(), Long::sum);
                if (typed && item.type() != null) {
                    tres.merge("gres/" + item.name() + ":" + item.type(), item.count(), Long::sum);
                }
            }
        }
        Licence.counts(needs.request.get("licenses")).forEach((name, count) -> tres.put("license/" + name, count));
        tres.put("billing", tres.getOrDefault("cpu", 0L));
        return tres;
    }
}
