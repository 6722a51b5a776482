package gresdeck.connectors.history;

import static java.util.stream.Collectors.joining;

import gresdeck.connectors.store.Database;
import gresdeck.connectors.store.StoredJson;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.usage.GpuState;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Records what has changed from one reading to the next. Several processes may record the same cluster. */
public final class StateWriter {
    private final Database database;
    private final Map<String, NodeRow> last = new HashMap<>();
    private final Map<Object, Long> texts = new HashMap<>();
    private Map<JobRow, Long> jobs = new HashMap<>();

    /** Marks the latest span while the maps above match the file. */
    private String mark = "";

    private boolean hasWritten;

    StateWriter(Database database) {
        this.database = database;
    }

    /** A reading more than {@code maxPause} after the one before begins a new span, with a gap before it. So does this writer's first, after a third of that: nobody may have been recording. */
    public synchronized void add(List<Cluster> readings, Duration maxPause) {
        String next = UUID.randomUUID().toString();
        database.use(transaction -> {
            if (transaction.number("SELECT writer = ? FROM spans ORDER BY first DESC LIMIT 1", mark) == 0) {
                Stream.of(last, texts, jobs).forEach(Map::clear);
                transaction
                        .query(NodeRow.AT, row -> Map.entry(row.getString(1), NodeRow.of(row)), Long.MAX_VALUE)
                        .forEach(row -> last.put(row.getKey(), row.getValue()));
            }
            mark = "";
            for (Cluster cluster : readings) {
                add(transaction, cluster, hasWritten ? maxPause : maxPause.dividedBy(3), next);
                hasWritten = true;
            }
            return true;
        });
        mark = next;
    }

    private void add(Database.Transaction transaction, Cluster cluster, Duration maxPause, String writer)
            throws SQLException {
        long at = cluster.readAt().toEpochMilli();
        long latest = transaction.number("SELECT last FROM spans ORDER BY first DESC LIMIT 1");
        if (at <= latest) {
            return;
        }
        transaction.update(
                "REPLACE INTO spans VALUES (?, ?, ?)",
                at - latest > maxPause.toMillis() ? at : transaction.number("SELECT max(first) FROM spans"),
                at,
                writer);
        Map<JobRow, Long> current = new HashMap<>();
        Map<Long, Long> rowByJob = new HashMap<>();
        for (Job job : cluster.jobs().stream().filter(Job::isOnNodes).toList()) {
            JobRow row = JobRow.of(job);
            Long known = jobs.get(row);
            long id = known != null ? known : jobId(transaction, job.id(), row, at);
            current.put(row, id);
            rowByJob.put(job.id(), id);
        }
        jobs = current;
        for (Node node : cluster.nodes()) {
            List<Job> here = cluster.jobsOn(node.name());
            write(
                    transaction,
                    node.name(),
                    at,
                    new NodeRow(
                            textId(transaction, NodeRow.Shape.of(node)),
                            textId(transaction, new NodeRow.State(node.state().toString(), node.reason())),
                            node.allocatedCpus(),
                            node.allocatedMiB(),
                            here.stream()
                                    .map(job -> String.valueOf(rowByJob.get(job.id())))
                                    .collect(joining(",")),
                            NodeRow.gpusOf(node, here)));
        }
        for (String name : last.keySet().stream()
                .filter(known -> cluster.node(known).isEmpty())
                .toList()) {
            write(transaction, name, at, NodeRow.GONE);
        }
        Map<GpuState, Long> counts = GpuState.count(cluster);
        transaction.update(
                "INSERT INTO totals SELECT ?1, ?2 WHERE ?2 IS NOT (SELECT counts FROM totals ORDER BY at DESC LIMIT 1)",
                at,
                States.COUNTED.stream()
                        .map(state -> counts.getOrDefault(state, 0L).toString())
                        .collect(joining(",")));
    }

    private void write(Database.Transaction transaction, String node, long at, NodeRow row) throws SQLException {
        if (!row.equals(last.put(node, row))) {
            transaction.update(
                    "REPLACE INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    HistoryStore.idOf(transaction, node),
                    at,
                    row.shape(),
                    row.state(),
                    row.cpus(),
                    row.memory(),
                    row.jobs(),
                    row.gpus());
        }
    }

    private static long jobId(Database.Transaction transaction, long job, JobRow row, long at) throws SQLException {
        String text = StoredJson.MAPPER.writeValueAsString(row);
        long known =
                transaction.number("UPDATE jobs SET at = ? WHERE job = ? AND record = ? RETURNING id", at, job, text);
        return known > 0
                ? known
                : transaction.number("INSERT INTO jobs (job, at, record) VALUES (?, ?, ?) RETURNING id", job, at, text);
    }

    private long textId(Database.Transaction transaction, Object value) throws SQLException {
        Long id = texts.get(value);
        if (id == null) {
            id = transaction.number(
                    "INSERT INTO texts (text) VALUES (?) ON CONFLICT DO UPDATE SET text = text RETURNING id",
                    StoredJson.MAPPER.writeValueAsString(value));
            texts.put(value, id);
        }
        return id;
    }
}
