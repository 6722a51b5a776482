package gresdeck.app.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The files that a release wrote. */
public enum Released {
    FIRST("released-1"),
    SECOND("released-2");

    public static final int PORT = 2222;

    private final String name;

    Released(String name) {
        this.name = name;
    }

    public Path file(String path) {
        return Checkout.testdata(name).resolve(path);
    }

    /** Copies the stored files into a home, as if they were about the lab on the given port. */
    public void copyInto(Path home, int port) throws IOException {
        Path stored = file("home");
        try (Stream<Path> files = Files.walk(stored)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = home.resolve(stored.relativize(file).toString().replace("1_" + PORT, "1_" + port));
                Files.createDirectories(copy.getParent());
                if (file.toString().endsWith(".db")) {
                    Files.copy(file, copy);
                } else {
                    Files.writeString(copy, Files.readString(file).replace("127.0.0.1:" + PORT, "127.0.0.1:" + port));
                }
            }
        }
    }

    public JsonNode json(String output) {
        return JsonMapper.shared().readTree(file("output/" + output + ".json"));
    }

    /** Asserts that every value that the release printed is printed now. */
    public static void assertHolds(JsonNode now, JsonNode released) {
        if (released.isObject()) {
            released.properties().forEach(field -> assertHolds(now.path(field.getKey()), field.getValue()));
        } else if (released.isArray()) {
            assertThat(now.size()).isEqualTo(released.size());
            IntStream.range(0, released.size()).forEach(i -> assertHolds(now.get(i), released.get(i)));
        } else {
            assertThat(now).isEqualTo(released);
        }
    }

    /** The path and JSON type of every value, with the elements of an array taken together. */
    public static Set<String> fields(JsonNode json) {
        Set<String> fields = new TreeSet<>();
        collect(json, "", fields);
        return fields;
    }

    private static void collect(JsonNode json, String path, Set<String> fields) {
        fields.add(path);
        if (!json.isNull()) {
            fields.add(path + ": " + json.getNodeType());
        }
        json.properties().forEach(field -> collect(field.getValue(), path + "/" + field.getKey(), fields));
        if (json.isArray()) {
            json.forEach(element -> collect(element, path + "[]", fields));
        }
    }
}
