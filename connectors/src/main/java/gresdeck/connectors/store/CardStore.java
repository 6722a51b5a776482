package gresdeck.connectors.store;

import static java.util.stream.Collectors.toMap;

import gresdeck.model.gpu.Card;
import gresdeck.model.gpu.CardIdentity;
import gresdeck.model.gpu.NodeScan;
import gresdeck.model.gpu.ResolvedGpu;
import gresdeck.model.gpu.Vitals;
import gresdeck.model.health.CardEvent;
import gresdeck.model.health.CardRecord;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The record of each card of one cluster, by UUID. */
public final class CardStore {
    private static final int FORMAT = 1;
    private static final List<String> SCHEMA = List.of(
            "CREATE TABLE cards (uuid TEXT PRIMARY KEY, serial TEXT NOT NULL, model TEXT NOT NULL, vitals"
                    + " TEXT NOT NULL)",
            "CREATE TABLE places (uuid TEXT, node TEXT, idx INTEGER, bus TEXT NOT NULL, first INTEGER NOT"
                    + " NULL, last INTEGER NOT NULL, PRIMARY KEY (node, idx, uuid))",
            "CREATE TABLE events (uuid TEXT, node TEXT, key TEXT, at INTEGER NOT NULL, kind TEXT NOT NULL,"
                    + " summary TEXT NOT NULL, jobs TEXT NOT NULL, lines TEXT NOT NULL, PRIMARY KEY (uuid, node,"
                    + " key))",
            "CREATE INDEX events_by_time ON events (at)");

    private final Database database;

    public CardStore(Path folder) {
        database = new Database(folder.resolve("cards.db"), FORMAT, SCHEMA);
    }

    public void save(Collection<NodeScan> scans, Collection<CardEvent> events) {
        database.use(transaction -> {
            for (NodeScan scan : scans) {
                for (ResolvedGpu gpu : scan.gpus()) {
                    save(transaction, scan, gpu);
                }
            }
            for (CardEvent event : events) {
                // Slurm soon forgets a job that has ended, so the jobs that were found first are kept.
                transaction.update(
                        "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET kind"
                                + " = excluded.kind, summary = excluded.summary, lines = excluded.lines, jobs ="
                                + " iif(jobs = '', excluded.jobs, jobs)",
                        event.uuid(),
                        event.node(),
                        event.key(),
                        event.at().toEpochMilli(),
                        event.kind().name(),
                        event.summary(),
                        String.join("\n", event.jobs()),
                        String.join("\n", event.lines()));
            }
            return scans;
        });
    }

    private static void save(Database.Transaction transaction, NodeScan scan, ResolvedGpu gpu) throws SQLException {
        Card card = gpu.card();
        if (card != null && !card.uuid().isEmpty()) {
            long at = scan.at().toEpochMilli();
            transaction.update(
                    "REPLACE INTO cards VALUES (?, ?, ?, ?)",
                    card.uuid(),
                    card.vitals().serial(),
                    card.name(),
                    StoredJson.MAPPER.writeValueAsString(card.vitals()));
            transaction.update(
                    "INSERT INTO places VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET bus ="
                            + " excluded.bus, last = max(last, excluded.last)",
                    card.uuid(),
                    scan.node(),
                    gpu.index(),
                    card.bus(),
                    at,
                    at);
        }
    }

    /** By IDX, the card that was last seen there, unless it has been seen in another node since. */
    public Map<Integer, CardIdentity> lastSeen(String node) {
        Map<Integer, Optional<CardIdentity>> latest = new HashMap<>();
        database.read(transaction -> transaction.query(
                        "SELECT idx, uuid, serial, model, bus, EXISTS (SELECT 1 FROM places later WHERE"
                                + " later.uuid = here.uuid AND later.node <> here.node AND later.last > here.last)"
                                + " FROM places here JOIN cards USING (uuid) WHERE node = ? ORDER BY last",
                        row -> Map.entry(
                                row.getInt(1),
                                row.getBoolean(6)
                                        ? Optional.<CardIdentity>empty()
                                        : Optional.of(new CardIdentity(
                                                row.getString(2),
                                                row.getString(3),
                                                row.getString(4),
                                                row.getString(5)))),
                        node))
                .forEach(place -> latest.put(place.getKey(), place.getValue()));
        return latest.entrySet().stream()
                .filter(place -> place.getValue().isPresent())
                .collect(Collectors.toMap(
                        Map.Entry::getKey, place -> place.getValue().orElseThrow()));
    }

    /** By UUID or serial number. Several cards may share a serial number. */
    public List<CardRecord> find(String name) {
        return database.read(transaction -> transaction.query(
                "SELECT uuid, model, vitals FROM cards WHERE uuid = ?1 COLLATE NOCASE OR (serial = ?1 AND"
                        + " serial <> '')",
                row -> new CardRecord(
                        row.getString(1),
                        row.getString(2),
                        StoredJson.MAPPER.readValue(row.getString(3), Vitals.class),
                        transaction.query(
                                "SELECT node, idx, bus, first, last FROM places WHERE uuid = ? ORDER BY last, idx",
                                place -> new CardRecord.Place(
                                        place.getString(1),
                                        place.getInt(2),
                                        place.getString(3),
                                        Instant.ofEpochMilli(place.getLong(4)),
                                        Instant.ofEpochMilli(place.getLong(5))),
                                row.getString(1)),
                        transaction.query(
                                "SELECT * FROM events WHERE uuid = ? ORDER BY at", CardStore::event, row.getString(1))),
                name));
    }

    /** Oldest first. */
    public List<CardEvent> since(Instant time) {
        return database.read(transaction -> transaction.query(
                "SELECT * FROM events WHERE at >= ? ORDER BY at", CardStore::event, time.toEpochMilli()));
    }

    private static CardEvent event(ResultSet row) throws SQLException {
        return new CardEvent(
                row.getString("uuid"),
                row.getString("node"),
                row.getString("key"),
                Instant.ofEpochMilli(row.getLong("at")),
                CardEvent.Kind.valueOf(row.getString("kind")),
                row.getString("summary"),
                row.getString("jobs").lines().toList(),
                row.getString("lines").lines().toList());
    }

    /** By UUID, the IDX at which each card was last seen. */
    public Map<String, Integer> indices() {
        return database
                .read(transaction -> transaction.query(
                        "SELECT uuid, idx FROM places ORDER BY last",
                        row -> Map.entry(row.getString(1), row.getInt(2))))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (earlier, later) -> later));
    }
}
