package gresdeck.connectors.store;

import gresdeck.connectors.files.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.sqlite.SQLiteConfig;
import tools.jackson.core.JacksonException;

/** An SQLite file with a format number. Each use is one transaction on a connection of its own, so that processes can share it. */
final class Database {
    interface Work<T> {
        T on(Transaction transaction) throws SQLException;
    }

    interface Row<T> {
        T of(ResultSet row) throws SQLException;
    }

    record Transaction(Connection connection) {
        void update(String sql, Object... values) throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, values);
                statement.execute();
            }
        }

        <T> List<T> query(String sql, Row<T> row, Object... values) throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                bind(statement, values);
                try (ResultSet rows = statement.executeQuery()) {
                    List<T> found = new ArrayList<>();
                    while (rows.next()) {
                        found.add(row.of(rows));
                    }
                    return found;
                }
            }
        }

        private static void bind(PreparedStatement statement, Object... values) throws SQLException {
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
        }
    }

    private static final int BUSY_MILLISECONDS = 20_000;

    private final Path file;
    private final int format;
    private final List<String> schema;

    Database(Path file, int format, List<String> schema) {
        this.file = file;
        this.format = format;
        this.schema = schema;
    }

    /** Makes no file where there is none. */
    <T> List<T> read(Work<List<T>> work) {
        return Files.exists(file) ? use(work) : List.of();
    }

    /** It keeps SQLite's rollback journal, since a write-ahead log does not work in a home folder on NFS. */
    <T> T use(Work<T> work) {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLISECONDS);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        try {
            Files.createDirectories(Objects.requireNonNull(file.getParent()));
            try (Connection connection = config.createConnection("jdbc:sqlite:" + file.toUri())) {
                connection.setAutoCommit(false);
                Transaction transaction = new Transaction(connection);
                prepare(transaction);
                T result = work.on(transaction);
                connection.setAutoCommit(true);
                return result;
            }
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        } catch (SQLException | JacksonException | IllegalArgumentException e) {
            throw new StoreException("Cannot use " + file + ", and it is left as it is: " + e.getMessage());
        }
    }

    private void prepare(Transaction transaction) throws SQLException {
        int found =
                transaction.query("PRAGMA user_version", row -> row.getInt(1)).get(0);
        if (found > format) {
            throw new StoreException(file + " has format " + found + ", from a newer Gresdeck. It is left as it is.");
        }
        if (found == 0) {
            for (String statement : schema) {
                transaction.update(statement);
            }
            transaction.update("PRAGMA user_version = " + format);
        }
    }
}
