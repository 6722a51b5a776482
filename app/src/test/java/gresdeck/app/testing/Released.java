package gresdeck.app.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The files that the first release wrote. */
public final class Released {
    public static final Path FOLDER = Checkout.testdata("released-1");
    public static final int PORT = 2222;

    private Released() {}

    /** Copies the stored files into a home, as if they were about the lab on the given port. */
    public static void copyInto(Path home, int port) throws IOException {
        Path stored = FOLDER.resolve("home");
        try (Stream<Path> files = Files.walk(stored)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = home.resolve(stored.relativize(file).toString().replace("1_" + PORT, "1_" + port));
                Files.createDirectories(copy.getParent());
                Files.writeString(copy, Files.readString(file).replace("127.0.0.1:" + PORT, "127.0.0.1:" + port));
            }
        }
    }

    public static JsonNode json(String name) {
        return JsonMapper.shared().readTree(FOLDER.resolve("output/" + name + ".json"));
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
