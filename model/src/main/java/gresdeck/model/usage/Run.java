package gresdeck.model.usage;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import gresdeck.model.cluster.GresItem;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Hostlist;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One run of a job, as sacct has it. A requeued job has several, each array task and component has its own, and so has each size of a resized job.
 *
 * @param start when it got this size
 * @param end null while it runs
 * @param gres the GPUs and shares in its AllocTRES
 * @param state its first word, such as NODE_FAIL; empty if it is not known
 */
public record Run(
        Key key,
        String label,
        String user,
        String account,
        String partition,
        Instant start,
        @Nullable Instant end,
        String nodeList,
        List<GresItem> gres,
        String state) {
    /** It has the job's start, which a resize does not change. */
    public record Key(long id, long startSecond) {}

    public long id() {
        return key.id();
    }

    public List<String> nodes() {
        return Hostlist.expandOrEmpty(nodeList);
    }

    public long secondsWithin(Instant from, Instant until) {
        return Math.max(
                0,
                Math.min(until.getEpochSecond(), requireNonNullElse(end, until).getEpochSecond())
                        - Math.max(from.getEpochSecond(), start.getEpochSecond()));
    }

    public long count(String name) {
        return count(gres, name);
    }

    /** A TRES list has a typed GPU under its type and under plain gres/gpu. */
    static long count(List<GresItem> gres, String name) {
        long typed = 0;
        long plain = 0;
        for (GresItem item : gres) {
            if (item.name().equals(name)) {
                if (item.type() == null) {
                    plain += item.count();
                } else {
                    typed += item.count();
                }
            }
        }
        return Math.max(typed, plain);
    }

    public Run during(Instant newStart, @Nullable Instant newEnd) {
        return new Run(key, label, user, account, partition, newStart, newEnd, nodeList, gres, state);
    }

    public boolean endedByNodeFailure() {
        return state.equals("NODE_FAIL") || state.equals("BOOT_FAIL");
    }

    /** As far as sacct knows the job, for the filter and for a map of the past. */
    public Job asJob() {
        return asJob(
                id(),
                label,
                new Job.Owner(user, account),
                partition,
                "RUNNING",
                new Job.Timing(null, start, end, null),
                Hostlist.fold(nodes()),
                gres);
    }

    static Job asJob(
            long id,
            String label,
            Job.Owner owner,
            String partition,
            String state,
            Job.Timing timing,
            String nodes,
            List<GresItem> gres) {
        boolean hasTypes = gres.stream().anyMatch(item -> item.type() != null);
        String request = gres.stream()
                .filter(item -> !hasTypes || item.type() != null)
                .map(item -> "gres/" + item)
                .collect(joining(","));
        return new Job(
                id,
                label,
                "",
                owner,
                partition,
                state,
                "",
                timing,
                nodes,
                List.of(),
                request.isEmpty() ? Map.of() : Map.of("TresPerJob", request),
                Job.Evidence.EXACT);
    }
}
