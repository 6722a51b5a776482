package gresdeck.connectors.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Where settings and state go. The XDG variables win on every platform. */
public record Folders(Path config, Path state) {
    public static Folders of(Map<String, String> environment) {
        String system = System.getProperty("os.name");
        Path home = absolute(environment, "HOME").orElse(Path.of(System.getProperty("user.home")));
        Path config = home.resolve(".config");
        Path state = home.resolve(".local/state");
        if (system.startsWith("Mac")) {
            config = home.resolve("Library/Application Support");
            state = config;
        } else if (system.startsWith("Windows")) {
            config = absolute(environment, "APPDATA").orElse(config);
            state = absolute(environment, "LOCALAPPDATA").orElse(state);
        }
        return new Folders(
                absolute(environment, "XDG_CONFIG_HOME").orElse(config).resolve("gresdeck"),
                absolute(environment, "XDG_STATE_HOME").orElse(state).resolve("gresdeck"));
    }

    /** The journal holds scripts and their output, and the profiles name hosts. A folder that cannot be made is reported by whatever writes to it. */
    public void makePrivate() {
        for (Path folder : List.of(config, state)) {
            try {
                Files.setPosixFilePermissions(
                        Files.createDirectories(folder), PosixFilePermissions.fromString("rwx------"));
            } catch (IOException | UnsupportedOperationException e) {
                LoggerFactory.getLogger(Folders.class).debug("{} was not made private", folder, e);
            }
        }
    }

    private static Optional<Path> absolute(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).map(Path::of).filter(Path::isAbsolute);
    }
}
