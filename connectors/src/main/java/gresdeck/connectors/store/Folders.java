package gresdeck.connectors.store;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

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

    private static Optional<Path> absolute(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).map(Path::of).filter(Path::isAbsolute);
    }
}
