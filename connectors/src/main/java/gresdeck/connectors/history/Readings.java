package gresdeck.connectors.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import gresdeck.connectors.store.Database;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Gpu;
import gresdeck.model.cluster.Job;
import gresdeck.model.cluster.Node;
import gresdeck.model.gpu.Metric;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ReadingHistory;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.text.Period;
import gresdeck.model.text.Words;
import gresdeck.model.usage.Load;
import gresdeck.model.usage.LoadSource;
import gresdeck.model.usage.Run;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The recorded GPU readings, and the load of each job that they add up to. A row has "IDX VALUE ..." for each GPU of a node. */
public final class Readings implements LoadSource {
    /** A reading stands for the time since the one before, unless that is longer ago. */
    public static final Duration MAX_PAUSE = Duration.ofMinutes(15);

    static final long HOUR = 3_600_000;

    private final Database database;

    Readings(Database database) {
        this.database = database;
    }

    public void add(Cluster cluster, Collection<NodeScan> scans) {
        database.use(transaction -> {
            for (NodeScan scan : scans) {
                add(transaction, cluster, scan);
            }
            return true;
        });
    }

    private static void add(Database.Transaction transaction, Cluster cluster, NodeScan scan) throws SQLException {
        long node = HistoryStore.idOf(transaction, scan.node());
        long at = scan.at().toEpochMilli();
        long before = transaction.number("SELECT max(at) FROM readings WHERE node = ?", node);
        List<ResolvedGpu> read =
                scan.gpus().stream().filter(resolved -> resolved.card() != null).toList();
        if (read.isEmpty() || at <= before) {
            return;
        }
        transaction.update(
                "INSERT INTO readings VALUES (?, ?, ?)",
                node,
                at,
                read.stream()
                        .map(resolved -> text(resolved.index(), ReadingHistory.Sample.of(scan, resolved)))
                        .collect(joining(",")));
        for (Gpu gpu : cluster.node(scan.node())
                .map(Node::gpus)
                .filter(gpus -> at - before <= MAX_PAUSE.toMillis())
                .orElse(List.of())) {
            Job job = gpu.use() == Gpu.Use.WHOLE && !gpu.holders().isEmpty()
                    ? gpu.holders().get(0).job()
                    : null;
            Instant start = job == null ? null : job.timing().start();
            OptionalDouble load = scan.gpu(gpu.index()).metric(Metric.LOAD);
            if (job != null && start != null && load.isPresent() && start.toEpochMilli() < at) {
                long first = Math.max(before, start.toEpochMilli());
                transaction.update(
                        "INSERT INTO loads VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7 * ?8) ON CONFLICT DO"
                                + " UPDATE SET last = ?6, covered = covered + ?7, used = used + ?7 * ?8",
                        at / HOUR,
                        job.id(),
                        start.getEpochSecond(),
                        node,
                        first,
                        at,
                        (at - first) / 1000.0,
                        load.getAsDouble() / 100);
            }
        }
    }

    private static String text(int index, ReadingHistory.Sample sample) {
        return index + " " + sample.values().stream().map(String::valueOf).collect(joining(" "));
    }

    /** The latest readings. The first call on a file takes in those of readings.json. */
    public ReadingHistory recent(Supplier<Map<String, List<ReadingHistory.Sample>>> older) {
        Map<String, List<ReadingHistory.Sample>> series = new HashMap<>();
        database.use(transaction -> {
            if (transaction.number("SELECT count(*) FROM marks WHERE name = 'imported'") == 0) {
                takeIn(transaction, older.get());
            }
            Map<Long, String> nodes = names(transaction);
            for (Map.Entry<Long, String> node : nodes.entrySet()) {
                samples(
                                transaction,
                                "SELECT * FROM (SELECT at, samples FROM readings WHERE node = ? ORDER BY at"
                                        + " DESC LIMIT ?) ORDER BY at",
                                node.getKey(),
                                ReadingHistory.keptEach(8 * nodes.size()))
                        .forEach((index, samples) -> series.put(node.getValue() + "/" + index, samples));
            }
            return true;
        });
        return new ReadingHistory(series);
    }

    private static Map<Long, String> names(Database.Transaction transaction) throws SQLException {
        return transaction
                .query("SELECT id, name FROM names", row -> Map.entry(row.getLong(1), row.getString(2)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static void takeIn(Database.Transaction transaction, Map<String, List<ReadingHistory.Sample>> older)
            throws SQLException {
        for (Map.Entry<String, List<ReadingHistory.Sample>> gpu : older.entrySet()) {
            int slash = gpu.getKey().lastIndexOf('/');
            long node = HistoryStore.idOf(transaction, gpu.getKey().substring(0, Math.max(0, slash)));
            for (ReadingHistory.Sample sample : gpu.getValue()) {
                transaction.update(
                        "INSERT INTO readings VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET samples ="
                                + " samples || ',' || ?3",
                        node,
                        sample.epochSecond() * 1000,
                        text(Integer.parseInt(gpu.getKey().substring(slash + 1)), sample));
            }
        }
        transaction.update("INSERT INTO marks VALUES ('imported', 1)");
    }

    /** By IDX, oldest first. */
    public Map<Integer, List<ReadingHistory.Sample>> of(String node, Period period) {
        return database
                .read(transaction -> List.of(samples(
                        transaction,
                        "SELECT at, samples FROM readings JOIN names ON node = id WHERE name = ? AND at"
                                + " BETWEEN ? AND ? ORDER BY at",
                        node,
                        period.from().toEpochMilli(),
                        period.until().toEpochMilli())))
                .stream()
                .findFirst()
                .orElse(Map.of());
    }

    private static Map<Integer, List<ReadingHistory.Sample>> samples(
            Database.Transaction transaction, String sql, Object... values) throws SQLException {
        Map<Integer, List<ReadingHistory.Sample>> samples = new TreeMap<>();
        for (Map.Entry<Long, String> row :
                transaction.query(sql, found -> Map.entry(found.getLong(1), found.getString(2)), values)) {
            for (String gpu : Words.items(row.getValue())) {
                List<Integer> numbers =
                        Stream.of(gpu.split(" ")).map(Integer::valueOf).toList();
                samples.computeIfAbsent(numbers.get(0), index -> new ArrayList<>())
                        .add(new ReadingHistory.Sample(
                                row.getKey() / 1000, List.copyOf(numbers.subList(1, numbers.size()))));
            }
        }
        return samples;
    }

    /** An hour's sum that reaches over an end of the window counts by its share within it. */
    @Override
    public Map<Run.Key, Map<String, Load>> of(List<Run> runs, Instant from, Instant until) {
        Map<Run.Key, Map<String, Load>> loads = new HashMap<>();
        database.read(transaction -> {
            // A join would decode the same few names for each of a million rows.
            Map<Long, String> names = names(transaction);
            return transaction.query(
                    "SELECT job, start, node, covered * share, used * share FROM (SELECT *, 1.0 * (min(last, ?2) - max(first, ?1))"
                            + " / (last - first) AS share FROM loads WHERE hour BETWEEN ?1 / ?3 AND ?2 / ?3 + 1 AND"
                            + " last > ?1 AND first < ?2)",
                    row -> loads.computeIfAbsent(new Run.Key(row.getLong(1), row.getLong(2)), key -> new HashMap<>())
                            .merge(
                                    requireNonNull(names.get(row.getLong(3))),
                                    new Load(row.getDouble(4), row.getDouble(5)),
                                    Load::plus),
                    from.toEpochMilli(),
                    until.toEpochMilli(),
                    HOUR);
        });
        return loads;
    }
}
