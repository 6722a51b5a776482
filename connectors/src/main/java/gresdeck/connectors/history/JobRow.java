package gresdeck.connectors.history;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import gresdeck.model.cluster.Job;
import gresdeck.model.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What is kept of a job on nodes. It is stored as a JSON array, as field names would double the size. Times are in seconds; 0 is none. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"label", "name", "user", "account", "partition", "state", "start", "limit", "nodes"})
record JobRow(
        String label,
        String name,
        String user,
        String account,
        String partition,
        String state,
        long start,
        long limit,
        String nodes) {
    static JobRow of(Job job) {
        Job.Timing timing = job.timing();
        return new JobRow(
                job.label(),
                Words.shortened(job.name(), 100),
                job.user(),
                job.owner().account(),
                job.partition(),
                job.state(),
                timing.start() == null ? 0 : timing.start().getEpochSecond(),
                timing.limit() == null ? 0 : timing.limit().toSeconds(),
                job.nodeList());
    }

    Job toJob(long id) {
        return new Job(
                id,
                label,
                name,
                new Job.Owner(user, account),
                partition,
                state,
                "",
                new Job.Timing(
                        null,
                        start == 0 ? null : Instant.ofEpochSecond(start),
                        start == 0 || limit == 0 ? null : Instant.ofEpochSecond(start + limit),
                        limit == 0 ? null : Duration.ofSeconds(limit)),
                nodes,
                List.of(),
                Map.of(),
                Job.Evidence.EXACT);
    }
}
