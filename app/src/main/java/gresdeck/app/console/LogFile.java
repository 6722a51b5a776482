package gresdeck.app.console;

import gresdeck.connectors.files.StoreException;
import gresdeck.connectors.store.Folders;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.logging.ErrorManager;
import java.util.logging.FileHandler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;

/** Sends the log to a small rotating file, and keeps it off the terminal. */
public final class LogFile {
    private static final int BYTES = 1 << 20;

    private static final int RECENT_CHARACTERS = 60_000;

    /** Static, because the log is process-wide. */
    static final Secrets SECRETS = new Secrets();

    private LogFile() {}

    /** The stack trace, with passwords blanked out. */
    public static String describe(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return SECRETS.blankOut(trace.toString());
    }

    static String recent(Path folder) {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
            Optional<Path> newest = files.filter(file -> file.toString().endsWith(".log"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()));
            String text = newest.isEmpty() ? "" : new String(Files.readAllBytes(newest.get()), StandardCharsets.UTF_8);
            return text.substring(Math.max(0, text.length() - RECENT_CHARACTERS));
        } catch (IOException e) {
            throw new StoreException("Cannot read the log in " + folder, e);
        }
    }

    static Path folder(Map<String, String> environment) {
        return Folders.of(environment).state().resolve("log");
    }

    public static void start(Map<String, String> environment) {
        LogManager.getLogManager().reset();
        try {
            Path folder = Files.createDirectories(folder(environment));
            FileHandler handler =
                    new FileHandler(folder.toString().replace("%", "%%") + "/gresdeck-%u-%g.log", BYTES, 2, true);
            handler.setEncoding("UTF-8");
            // Otherwise a full disk puts a stack trace on the terminal.
            handler.setErrorManager(new ErrorManager() {
                @Override
                public synchronized void error(String message, Exception cause, int code) {}
            });
            // sshj logs an error here for each command that a closing connection ends, and then throws it as well.
            handler.setFilter(record -> !"net.schmizz.concurrent.Promise".equals(record.getLoggerName()));
            handler.setFormatter(new SimpleFormatter() {
                @Override
                public String format(LogRecord record) {
                    return SECRETS.blankOut(super.format(record));
                }
            });
            Logger.getLogger("").addHandler(handler);
        } catch (IOException unwritable) {
            // Reading must work with a read-only home. A change reports the error when it writes the journal.
            Logger.getLogger("").setLevel(Level.OFF);
        }
    }
}
