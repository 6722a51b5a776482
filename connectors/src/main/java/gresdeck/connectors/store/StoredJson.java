package gresdeck.connectors.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import gresdeck.model.plan.Step;
import gresdeck.model.text.PastedText;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.json.JsonMapper;

/** The JSON of stored files. A damaged or newer file is reported and left alone. */
public final class StoredJson {
    /** The names are part of the journal's format, so they are spelled out and never follow a class's name. */
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes({
        @JsonSubTypes.Type(value = Step.SetStanding.class, name = "set-standing"),
        @JsonSubTypes.Type(value = Step.RequireEmpty.class, name = "require-empty"),
        @JsonSubTypes.Type(value = Step.SetFeatures.class, name = "set-features"),
        @JsonSubTypes.Type(value = Step.RequireGpusIdle.class, name = "require-gpus-idle"),
        @JsonSubTypes.Type(value = Step.ValidateConfig.class, name = "validate-config"),
        @JsonSubTypes.Type(value = Step.TryConfig.class, name = "try-config"),
        @JsonSubTypes.Type(value = Step.RequireWritable.class, name = "require-writable"),
        @JsonSubTypes.Type(value = Step.RequireUnchanged.class, name = "require-unchanged"),
        @JsonSubTypes.Type(value = Step.RequireRestartable.class, name = "require-restartable"),
        @JsonSubTypes.Type(value = Step.WriteFile.class, name = "write-file"),
        @JsonSubTypes.Type(value = Step.ConfirmFile.class, name = "confirm-file"),
        @JsonSubTypes.Type(value = Step.Restart.class, name = "restart"),
        @JsonSubTypes.Type(value = Step.Reconfigure.class, name = "reconfigure"),
        @JsonSubTypes.Type(value = Step.RequireRegistered.class, name = "require-registered"),
        @JsonSubTypes.Type(value = Step.SetComputeMode.class, name = "set-compute-mode"),
        @JsonSubTypes.Type(value = Step.SetMps.class, name = "set-mps"),
        @JsonSubTypes.Type(value = Step.Unreached.class, name = "unreached")
    })
    private interface StepKinds {}

    public static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .characterEscapes(new SurrogateEscapes())
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .build())
            .addHandler(new MistypedFields())
            .addMixIn(Step.class, StepKinds.class)
            .disable(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY)
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .changeDefaultVisibility(visible -> visible.withIsGetterVisibility(JsonAutoDetect.Visibility.NONE))
            .build();

    private StoredJson() {}

    public static <T> T read(Path file, String text, int newestFormat, Class<T> type) {
        JsonNode json = parse(file, text);
        if (!json.path("format").isInt()) {
            throw damaged(file, JsonFault.ofFormat(text, newestFormat));
        }
        if (json.path("format").intValue() > newestFormat) {
            throw new StoreException(file + " was written by a newer Gresdeck (format " + json.path("format")
                    + "), and is left as it is. Upgrade to open it.");
        }
        try {
            return MAPPER.treeToValue(json, type);
        } catch (JacksonException e) {
            throw damaged(file, JsonFault.ofContent(text, json, e));
        }
    }

    private static JsonNode parse(Path file, String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JacksonException e) {
            throw damaged(file, JsonFault.ofSyntax(text, e));
        }
    }

    static StoreException damaged(Path file, String cause) {
        return new StoreException(file + " is damaged (" + cause + "), and is left as it is. Mend it or move it away.");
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

    /** Runs a read-change-write while other copies of Gresdeck wait, so that none overwrites another's change. */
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
