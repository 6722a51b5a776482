package gresdeck.connectors.history;

import gresdeck.connectors.store.Database;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;

/** Keeps history.db within its bound. */
final class Pruning {
    private static final Duration KEPT_IN_FULL = Duration.ofDays(2);

    /** The rest is room for what is recorded until the next run. */
    private static final double FULL = 0.9;

    private Pruning() {}

    static void run(Database.Transaction transaction, Instant now, long maxBytes) throws SQLException {
        long old = now.minus(KEPT_IN_FULL).toEpochMilli();
        long thinned = transaction.number("SELECT at FROM marks WHERE name = 'thinned'");
        transaction.update(
                "DELETE FROM readings WHERE node IN (SELECT id FROM names) AND at BETWEEN ?1 AND ?2 AND"
                        + " EXISTS (SELECT 1 FROM readings earlier WHERE earlier.node = readings.node AND earlier.at"
                        + " >= readings.at / ?3 * ?3 AND earlier.at < readings.at)",
                thinned,
                old,
                Readings.HOUR);
        transaction.update("REPLACE INTO marks VALUES ('thinned', ?)", old);
        long oldest = transaction.number(
                "SELECT min(at) FROM (SELECT min(first) AS at FROM spans UNION ALL SELECT (SELECT min(at)"
                        + " FROM readings WHERE node = id) FROM names)");
        for (int part = 1;
                part <= 50
                        && transaction.number("SELECT (page_count - freelist_count) * page_size FROM"
                                        + " pragma_page_count, pragma_freelist_count, pragma_page_size")
                                > FULL * maxBytes;
                part++) {
            dropBefore(transaction, oldest + (now.toEpochMilli() - oldest) * part / 50);
        }
    }

    /** Each node keeps the row that is in force at the cut, with its jobs. */
    private static void dropBefore(Database.Transaction transaction, long cut) throws SQLException {
        transaction.update("DELETE FROM spans WHERE last < ?", cut);
        // The empty writer makes every recorder read its ids anew.
        transaction.update("UPDATE spans SET first = max(first, ?), writer = ''", cut);
        transaction.update(
                "DELETE FROM nodes WHERE (node, at) IN (SELECT node, at FROM names CROSS JOIN nodes ON node"
                        + " = id AND at < (SELECT max(at) FROM nodes WHERE node = id AND at <= ?))",
                cut);
        transaction.update(
                "DELETE FROM jobs WHERE at <= ?1 AND id NOT IN (SELECT value FROM names CROSS JOIN nodes ON"
                        + " node = names.id AND at <= ?1, json_each('[' || nodes.jobs || ']'))",
                cut);
        transaction.update("DELETE FROM texts WHERE id NOT IN (SELECT shape FROM nodes UNION SELECT state FROM nodes)");
        transaction.update("DELETE FROM totals WHERE at < (SELECT max(at) FROM totals WHERE at <= ?)", cut);
        transaction.update("DELETE FROM readings WHERE node IN (SELECT id FROM names) AND at < ?", cut);
        transaction.update("DELETE FROM loads WHERE hour < ?", cut / Readings.HOUR);
    }
}
