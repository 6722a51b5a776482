package gresdeck.app.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs other processes to their end. */
public final class Programs {
    private Programs() {}

    /** A class of this program or its tests, in a JVM of its own. */
    public static Gresdeck.Result java(Class<?> main, List<String> options, Object... arguments) {
        return run(
                Stream.of(
                                Stream.of(
                                        Path.of(System.getProperty("java.home"), "bin", "java")
                                                .toString(),
                                        "-XX:TieredStopAtLevel=1",
                                        "-cp",
                                        System.getProperty("java.class.path")),
                                options.stream(),
                                Stream.of(main.getName()),
                                Stream.of(arguments).map(Object::toString))
                        .flatMap(words -> words)
                        .toList(),
                Map.of());
    }

    /** Both outputs come as one. */
    public static Gresdeck.Result run(List<String> command, Map<String, String> environment) {
        try {
            // A file and not a pipe, which a daemon that the command starts would hold open.
            Path log = Files.createTempFile("program", ".log");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile())
                    .redirectInput(new File("/dev/null"));
            builder.environment().putAll(environment);
            int status = builder.start().onExit().join().exitValue();
            String printed = new String(Files.readAllBytes(log), UTF_8);
            Files.delete(log);
            return new Gresdeck.Result(status, printed, "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
