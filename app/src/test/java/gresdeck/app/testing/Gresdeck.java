package gresdeck.app.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import gresdeck.app.Main;
import gresdeck.app.cli.Cli;
import gresdeck.app.cli.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the command line in this process, with folders of its own. */
public final class Gresdeck {
    public record Result(int status, String out, String err) {
        public JsonNode json() {
            assertThat(status).as(err).isZero();
            return JsonMapper.shared().readTree(out);
        }

        public Result succeeded() {
            assertThat(status).as(out + err).isZero();
            return this;
        }

        /** The errors in the JSON of a check, whose exit status must agree with them. */
        public List<JsonNode> errors() {
            assertThat(status).as(err).isIn(0, 1);
            List<JsonNode> errors = JsonMapper.shared()
                    .readTree(out)
                    .get("findings")
                    .valueStream()
                    .filter(finding -> finding.get("severity").asString().equals("error"))
                    .toList();
            assertThat(status).as(out + err).isEqualTo(errors.isEmpty() ? 0 : 1);
            return errors;
        }

        public List<String> errorRules() {
            return errors().stream()
                    .map(error -> error.get("rule").asString())
                    .distinct()
                    .sorted()
                    .toList();
        }

        /** Returns all that it printed. */
        public String failedWith(int expected) {
            assertThat(status).as(out + err).isEqualTo(expected);
            return out + err;
        }
    }

    public final Map<String, String> environment = new HashMap<>();

    public Gresdeck(Path home) {
        environment.put("HOME", home.toString());
        environment.put("SSH_ASKPASS_REQUIRE", "force");
    }

    public Result run(Object... arguments) {
        return answering("", arguments);
    }

    /** Lists among the arguments are flattened. */
    public Result answering(String input, Object... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        String[] words = Stream.of(arguments)
                .flatMap(word -> word instanceof List<?> list ? list.stream() : Stream.of(word))
                .map(Object::toString)
                .toArray(String[]::new);
        Terminal terminal = new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, environment);
        int status = Cli.run(terminal, profile -> Assertions.fail("opened the window"), words);
        return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    /** The command that starts this build's classes. */
    public static List<String> java() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName());
    }

    /** In a process of its own, which a test can kill. */
    public Process start(List<String> arguments, List<String> source) throws IOException {

        ProcessBuilder builder = new ProcessBuilder(Stream.of(java(), arguments, source)
                        .flatMap(List::stream)
                        .toList())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().keySet().removeIf(name -> name.startsWith("XDG_"));
        builder.environment().putAll(environment);
        return builder.start();
    }

    /** Node, then IDX, then the ids of the jobs that hold it. */
    public static Map<String, Map<String, List<String>>> held(JsonNode map) {
        Map<String, Map<String, List<String>>> held = new TreeMap<>();
        for (JsonNode node : map.get("nodes")) {
            for (JsonNode gpu : node.get("gpus")) {
                gpu.get("jobs")
                        .forEach(job -> held.computeIfAbsent(node.get("name").asString(), name -> new TreeMap<>())
                                .computeIfAbsent(gpu.get("index").asString(), index -> new ArrayList<>())
                                .add(job.get("id").asString()));
            }
        }
        return held;
    }

    public static JsonNode node(JsonNode map, String name) {
        return map.get("nodes")
                .valueStream()
                .filter(node -> node.get("name").asString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    public static List<String> uses(JsonNode map, String name) {
        return node(map, name)
                .get("gpus")
                .valueStream()
                .map(gpu -> gpu.get("use").asString())
                .toList();
    }
}
