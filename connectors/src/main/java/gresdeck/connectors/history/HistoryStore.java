package gresdeck.connectors.history;

import gresdeck.connectors.store.Database;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** history.db: the changes of one cluster's nodes and allocations, and its GPU readings. Times are in milliseconds since 1970. */
public final class HistoryStore {
    private static final int FORMAT = 1;
    private static final List<String> SCHEMA = List.of(
            "CREATE TABLE spans (first INTEGER PRIMARY KEY, last INTEGER NOT NULL, writer TEXT NOT NULL)",
            "CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
            "CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE)",
            "CREATE TABLE nodes (node INTEGER, at INTEGER, shape INTEGER NOT NULL, state INTEGER NOT NULL,"
                    + " cpus INTEGER NOT NULL, memory INTEGER NOT NULL, jobs TEXT NOT NULL, gpus TEXT NOT NULL,"
                    + " PRIMARY KEY (node, at)) WITHOUT ROWID",
            "CREATE TABLE jobs (id INTEGER PRIMARY KEY, job INTEGER NOT NULL, at INTEGER NOT NULL, record"
                    + " TEXT NOT NULL)",
            "CREATE INDEX jobs_by_job ON jobs (job)",
            "CREATE TABLE totals (at INTEGER PRIMARY KEY, counts TEXT NOT NULL)",
            "CREATE TABLE readings (node INTEGER, at INTEGER, samples TEXT NOT NULL, PRIMARY KEY (node,"
                    + " at)) WITHOUT ROWID",
            "CREATE TABLE loads (hour INTEGER, job INTEGER, start INTEGER, node INTEGER, first INTEGER NOT"
                    + " NULL, last INTEGER NOT NULL, covered REAL NOT NULL, used REAL NOT NULL, PRIMARY KEY (hour,"
                    + " job, start, node)) WITHOUT ROWID",
            "CREATE TABLE marks (name TEXT PRIMARY KEY, at INTEGER NOT NULL)");

    private final Path file;
    private final Database database;

    public HistoryStore(Path folder) {
        file = folder.resolve("history.db");
        database = new Database(file, FORMAT, SCHEMA);
    }

    public StateWriter newWriter() {
        return new StateWriter(database);
    }

    public States states() {
        return new States(database);
    }

    public Readings readings() {
        return new Readings(database);
    }

    /** Thins old readings, and drops the oldest records until the file is within the bound. */
    public void tidy(Instant now, long maxBytes) {
        database.use(transaction -> {
            Pruning.run(transaction, now, maxBytes);
            return true;
        });
        if (bytes() > maxBytes) {
            database.shrink();
        }
    }

    public long bytes() {
        return file.toFile().length();
    }

    static long idOf(Database.Transaction transaction, String node) throws SQLException {
        transaction.update("INSERT OR IGNORE INTO names (name) VALUES (?)", node);
        return transaction.number("SELECT id FROM names WHERE name = ?", node);
    }
}
