package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.model.access.ClusterException;
import gresdeck.model.access.Prompter;
import gresdeck.model.config.ConfigFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A private folder for the system ssh's control sockets and askpass script. */
final class SshControlFolder implements AutoCloseable {
    private final Prompter prompter;
    private final Map<String, String> environment;
    private final AtomicInteger sockets = new AtomicInteger();
    private @Nullable Path folder;
    private @Nullable Askpass askpass;

    SshControlFolder(Prompter prompter, Map<String, String> environment) {
        this.prompter = prompter;
        this.environment = environment;
    }

    private synchronized Path folder() {
        try {
            if (folder == null) {
                folder = Files.createTempDirectory("gresdeck-ssh");
                askpass = File.separatorChar == '/' ? new Askpass(prompter, folder) : null;
            }
            return folder;
        } catch (IOException e) {
            throw new ClusterException(
                    ClusterException.Kind.SSH_CONFIG,
                    "Cannot make a temporary folder for ssh: " + e.getMessage() + ".",
                    e);
        }
    }

    Path newSocket() {
        return folder().resolve(Integer.toString(sockets.incrementAndGet()));
    }

    Path fileWith(String text) {
        Path file = folder().resolve(ConfigFile.of("", text).hash());
        try {
            SafeFiles.replace(file, text.getBytes(UTF_8));
            return file;
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        }
    }

    ProcessBuilder process(List<String> words, boolean mayAsk) {
        ProcessBuilder builder = new ProcessBuilder(words);
        builder.environment().putAll(environment);
        if (mayAsk && File.separatorChar == '/') {
            builder.environment().put("SSH_ASKPASS", folder().resolve("askpass").toString());
            builder.environment().put("SSH_ASKPASS_REQUIRE", "force");
        }
        return builder;
    }

    @Override
    public synchronized void close() {
        if (folder == null) {
            return;
        }
        try (Askpass unused = askpass;
                Stream<Path> files = Files.list(folder)) {
            files.forEach(file -> file.toFile().delete());
            Files.delete(folder);
        } catch (IOException e) {
            LoggerFactory.getLogger(SshControlFolder.class).info("Could not remove {}: {}", folder, e.getMessage());
        }
    }
}
