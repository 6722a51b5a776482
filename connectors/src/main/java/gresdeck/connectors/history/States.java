package gresdeck.connectors.history;

import static java.util.Objects.requireNonNull;

import gresdeck.connectors.store.Database;
import gresdeck.connectors.store.StoredJson;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import gresdeck.model.usage.GpuState;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the recorded nodes and allocations. */
public final class States {
    /** The order of the counts in the table of totals. */
    static final List<GpuState> COUNTED =
            List.of(GpuState.HELD, GpuState.FREE, GpuState.STRANDED, GpuState.DRAINED, GpuState.DOWN, GpuState.OTHER);

    private final Database database;

    States(Database database) {
        this.database = database;
    }

    /** The periods in which something was recording, oldest first. */
    public List<Period> spans() {
        return database.read(transaction -> transaction.query(
                "SELECT first, last FROM spans ORDER BY first",
                row -> new Period(Instant.ofEpochMilli(row.getLong(1)), Instant.ofEpochMilli(row.getLong(2)))));
    }

    /** Empty in a gap. A time is typed to the second, so a span that begins within that second counts. */
    public Optional<Cluster> at(Instant time) {
        return database
                .read(transaction -> {
                    long at = transaction.number(
                            "SELECT max(first, ?1) FROM spans WHERE first < ?1 + 1000 AND last >= ?1",
                            time.toEpochMilli());
                    return at == 0
                            ? List.<Cluster>of()
                            : List.of(new Decoder(transaction)
                                    .cluster(
                                            time,
                                            transaction.query(
                                                    NodeRow.AT,
                                                    row -> Map.entry(row.getString(1), NodeRow.of(row)),
                                                    at)));
                })
                .stream()
                .findFirst();
    }

    /** The node alone, as it was at the start of the period and after each change. */
    public List<Cluster> frames(String node, Period period) {
        return database.read(transaction -> {
            Decoder decoder = new Decoder(transaction);
            return transaction.query(
                    "SELECT at, " + NodeRow.COLUMNS
                            + " FROM nodes WHERE node = ?1 AND at <= ?3 AND at >= coalesce((SELECT max(at)"
                            + " FROM nodes WHERE node = ?1 AND at <= ?2), 0) ORDER BY at",
                    row -> decoder.cluster(
                            Instant.ofEpochMilli(row.getLong(1)), List.of(Map.entry(node, NodeRow.of(row)))),
                    transaction.number("SELECT id FROM names WHERE name = ?", node),
                    period.from().toEpochMilli(),
                    period.until().toEpochMilli());
        });
    }

    /** GPU-hours by state, in these recorded periods. */
    public Map<GpuState, Double> hours(List<Period> recorded) {
        Map<GpuState, Double> hours = new EnumMap<>(GpuState.class);
        for (Period period : recorded) {
            long from = period.from().toEpochMilli();
            long until = period.until().toEpochMilli();
            database.read(transaction -> transaction.query(
                            "SELECT counts, lead(at, 1, ?2) OVER (ORDER BY at) - max(at, ?1) FROM totals"
                                    + " WHERE at < ?2 AND at >= coalesce((SELECT max(at) FROM totals WHERE at <= ?1),"
                                    + " 0)",
                            row -> Map.entry(Words.items(row.getString(1)), row.getLong(2) / 3.6e6),
                            from,
                            until))
                    .forEach(step -> Stream.of(GpuState.values())
                            .forEach(state -> hours.merge(
                                    state,
                                    Long.parseLong(step.getKey().get(COUNTED.indexOf(state))) * step.getValue(),
                                    Double::sum)));
        }
        return hours;
    }

    /** Reads each shared text and each job once. */
    private static final class Decoder {
        private final Database.Transaction transaction;
        private final Map<Long, Object> texts = new HashMap<>();
        private final Map<Long, Job> jobs = new HashMap<>();

        Decoder(Database.Transaction transaction) {
            this.transaction = transaction;
        }

        Cluster cluster(Instant at, List<Map.Entry<String, NodeRow>> rows) throws SQLException {
            List<Node> nodes = new ArrayList<>();
            Map<Long, Job> running = new TreeMap<>();
            for (Map.Entry<String, NodeRow> named :
                    rows.stream().filter(one -> one.getValue().shape() != 0).toList()) {
                NodeRow row = named.getValue();
                List<Job> here = new ArrayList<>();
                for (long id : row.jobRows()) {
                    here.add(job(id));
                }
                here.forEach(job -> running.put(job.id(), job));
                nodes.add(row.toNode(
                        named.getKey(),
                        text(row.shape(), NodeRow.Shape.class),
                        text(row.state(), NodeRow.State.class),
                        here));
            }
            return new Cluster(
                    new Cluster.Context(at, RunningConfig.UNKNOWN, List.of(), List.of(), true),
                    nodes,
                    List.copyOf(running.values()),
                    List.of());
        }

        private Job job(long id) throws SQLException {
            Job job = jobs.get(id);
            if (job == null) {
                job = only(transaction.query(
                        "SELECT job, record FROM jobs WHERE id = ?",
                        row -> StoredJson.MAPPER
                                .readValue(row.getString(2), JobRow.class)
                                .toJob(row.getLong(1)),
                        id));
                jobs.put(id, job);
            }
            return job;
        }

        private <T> T text(long id, Class<T> type) throws SQLException {
            if (!texts.containsKey(id)) {
                texts.put(
                        id,
                        only(transaction.query(
                                "SELECT text FROM texts WHERE id = ?",
                                row -> StoredJson.MAPPER.readValue(row.getString(1), type),
                                id)));
            }
            return type.cast(requireNonNull(texts.get(id)));
        }

        private static <T> T only(List<T> rows) throws SQLException {
            if (rows.isEmpty()) {
                throw new SQLException("a row is missing");
            }
            return rows.get(0);
        }
    }
}
