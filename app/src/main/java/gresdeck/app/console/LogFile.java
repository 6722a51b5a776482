package gresdeck.app.console;

import gresdeck.connectors.store.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.logging.FileHandler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Sends the log to a small rotating file, and keeps it off the terminal. */
public final class LogFile {
    private static final int BYTES = 1 << 20;

    private LogFile() {}

    public static Path folder(Map<String, String> environment) {
        return Folders.of(environment).state().resolve("log");
    }

    public static void start(Map<String, String> environment) {
        LogManager.getLogManager().reset();
        try {
            Path folder = Files.createDirectories(folder(environment));
            FileHandler handler =
                    new FileHandler(folder.toString().replace("%", "%%") + "/gresdeck-%u-%g.log", BYTES, 2, true);
            handler.setFormatter(new SimpleFormatter());
            Logger.getLogger("").addHandler(handler);
        } catch (IOException unwritable) {
            // Reading a cluster must work from a read-only home; a change will report the folder when it needs the
            // journal.
            Logger.getLogger("").setLevel(Level.OFF);
        }
    }
}
