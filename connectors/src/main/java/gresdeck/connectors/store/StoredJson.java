package gresdeck.connectors.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import gresdeck.connectors.files.SafeFiles;
import gresdeck.connectors.files.StoreException;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/** The JSON of stored files. A damaged or newer file is reported and left alone. */
public final class StoredJson {

    public static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .characterEscapes(new SurrogateEscapes())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .addHandler(new MistypedFields())
            .addModule(StoredTypes.module())
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .changeDefaultVisibility(visible -> visible.withIsGetterVisibility(JsonAutoDetect.Visibility.NONE))
            .build();

    private StoredJson() {}

    public static <T> T read(Path file, String text, int newestFormat, Class<T> type) {
        return read(file, text, newestFormat, type, json -> {});
    }

    /** The upgrade may change the JSON of an older format in place. */
    static <T> T read(Path file, String text, int newestFormat, Class<T> type, Consumer<JsonNode> upgrade) {
        JsonNode json = parse(file, text);
        if (!json.path("format").isInt()) {
            throw damaged(file, JsonErrorMessage.ofFormat(text, newestFormat));
        }
        if (json.path("format").intValue() > newestFormat) {
            throw new StoreException(file + " was written by a newer Gresdeck (format " + json.path("format")
                    + "), and is left as it is. Upgrade to open it.");
        }
        upgrade.accept(json);
        try {
            return MAPPER.treeToValue(json, type);
        } catch (JacksonException e) {
            throw damaged(file, JsonErrorMessage.ofContent(text, json, e));
        }
    }

    private static JsonNode parse(Path file, String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JacksonException e) {
            throw damaged(file, JsonErrorMessage.ofSyntax(text, e));
        }
    }

    static StoreException damaged(Path file, String cause) {
        return new StoreException(file + " is damaged (" + cause + "), and is left as it is. Fix it or move it away.");
    }

    static <T> Optional<T> load(Path file, int newestFormat, Class<T> type) {
        try {
            return Files.exists(file)
                    ? Optional.of(read(file, PastedText.decode(Files.readAllBytes(file)), newestFormat, type))
                    : Optional.empty();
        } catch (IOException e) {
            throw new StoreException("Cannot read " + file, e);
        }
    }

    static void save(Path file, Object value) {
        try {
            SafeFiles.replace(
                    file, (MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n").getBytes(UTF_8));
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        }
    }

    /** Runs a read-modify-write under a file lock, so that Gresdeck processes do not overwrite each other. */
    static synchronized void locked(Path file, Runnable change) {
        Path lock = file.resolveSibling("." + file.getFileName() + ".lock");
        try {
            Files.createDirectories(requireNonNull(lock.getParent()));
            try (FileChannel channel = FileChannel.open(lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                channel.lock();
                change.run();
            }
        } catch (IOException e) {
            throw new StoreException("Cannot write " + file, e);
        }
    }
}
