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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.sqlite.SQLiteConfig;
import tools.jackson.core.JacksonException;

/** An SQLite file with a format number. Each use is one transaction on a connection of its own, so that processes can share it. */
public final class Database {
    public interface Work<T> {
        T on(Transaction transaction) throws SQLException;
    }

    public interface Row<T> {
        T of(ResultSet row) throws SQLException;
    }

    public static final class Transaction {
        private final Connection connection;

        /** They are closed with the connection. */
        private final Map<String, PreparedStatement> statements = new HashMap<>();

        private Transaction(Connection connection) {
            this.connection = connection;
        }

        public void update(String sql, Object... values) throws SQLException {
            bind(sql, values).execute();
        }

        public <T> List<T> query(String sql, Row<T> row, Object... values) throws SQLException {
            List<T> found = new ArrayList<>();
            try (ResultSet rows = bind(sql, values).executeQuery()) {
                while (rows.next()) {
                    found.add(row.of(rows));
                }
            }
            return found;
        }

        /** The first column of the first row; 0 if there is none, or it is null. */
        public long number(String sql, Object... values) throws SQLException {
            return query(sql, row -> row.getLong(1), values).stream()
                    .findFirst()
                    .orElse(0L);
        }

        private PreparedStatement bind(String sql, Object... values) throws SQLException {
            PreparedStatement statement = statements.get(sql);
            if (statement == null) {
                statement = connection.prepareStatement(sql);
                statements.put(sql, statement);
            }
            for (int i = 0; i < values.length; i++) {
                statement.setObject(i + 1, values[i]);
            }
            return statement;
        }
    }

    private static final int BUSY_MILLISECONDS = 20_000;

    private final Path file;
    private final int format;
    private final List<String> schema;

    public Database(Path file, int format, List<String> schema) {
        this.file = file;
        this.format = format;
        this.schema = schema;
    }

    /** Makes no file where there is none, and takes no write lock. */
    public <T> List<T> read(Work<List<T>> work) {
        return file.toFile().length() > 0 ? run(work, SQLiteConfig.TransactionMode.DEFERRED) : List.of();
    }

    /** It keeps SQLite's rollback journal, since a write-ahead log does not work in a home folder on NFS. */
    public <T> T use(Work<T> work) {
        return run(work, SQLiteConfig.TransactionMode.IMMEDIATE);
    }

    private <T> T run(Work<T> work, SQLiteConfig.TransactionMode mode) {
        SQLiteConfig config = new SQLiteConfig();
        config.setBusyTimeout(BUSY_MILLISECONDS);
        config.setTransactionMode(mode);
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

    /** Gives the free pages back to the file system. */
    public void shrink() {
        use(transaction -> {
            transaction.connection.setAutoCommit(true);
            transaction.update("VACUUM");
            return true;
        });
    }

    private void prepare(Transaction transaction) throws SQLException {
        int found =
                transaction.query("PRAGMA user_version", row -> row.getInt(1)).get(0);
        if (found > format) {
            throw new StoreException(file + " has format " + found + ", from a newer Gresdeck. It is left as it is.");
        }
        if (found == 0 && transaction.number("SELECT count(*) FROM sqlite_schema") > 0) {
            throw new StoreException(file + " is not one of Gresdeck's databases. It is left as it is.");
        }
        if (found == 0) {
            for (String statement : schema) {
                transaction.update(statement);
            }
            transaction.update("PRAGMA user_version = " + format);
        }
    }
}
