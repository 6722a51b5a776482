package gresdeck.connectors.store;

import static java.util.stream.Collectors.joining;

import gresdeck.model.text.Words;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonPointer;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.InvalidTypeIdException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.ValueInstantiationException;

/** Explains an error in a stored file by its own fields; Jackson's messages name Java classes. */
final class JsonErrorMessage {
    private JsonErrorMessage() {}

    /** For a text that is not JSON. */
    static String ofSyntax(String text, JacksonException e) {
        TokenStreamLocation location = e.getLocation();
        int at = location == null ? 0 : (int) Math.max(0, Math.min(text.length(), location.getCharOffset()));
        String before = text.substring(0, at).stripTrailing();
        String rest = text.substring(at).stripLeading();
        String line = text.substring(text.lastIndexOf('\n', at - 1) + 1)
                .lines()
                .findFirst()
                .orElse("");
        if (String.valueOf(e.getOriginalMessage()).startsWith("Duplicate")) {
            return at(text, at) + "a field is given twice; remove one";
        }
        if (rest.isEmpty()) {
            return at(text, before.length()) + "the text ends too early; close its quotes and brackets";
        }
        if (before.endsWith(",") && (rest.startsWith("]") || rest.startsWith("}"))) {
            return at(text, before.length()) + "remove the comma before the closing " + rest.charAt(0);
        }
        if (rest.startsWith("/") || rest.startsWith("#")) {
            return at(text, at) + "remove the comment, as JSON has none";
        }
        if (rest.matches("(?s)['‘’“”].*") || before.matches("(?s).*['‘’“”]")) {
            return at(text, at) + "use straight double quotes";
        }
        if (before.endsWith("\\")) {
            return at(text, at) + "write each backslash twice";
        }
        if (text.substring(before.length(), at).contains("\n")
                && before.matches("(?s).*[\"\\w\\]}]")
                && rest.matches("(?s)[\"{].*")) {
            return at(text, before.length()) + "a comma is missing at its end";
        }
        int column = at - text.lastIndexOf('\n', at - 1) - 1;
        return at(text, at) + "check the commas, quotes and brackets in "
                + Words.quoted(line.substring(Math.max(0, Math.min(line.length(), column - 40)))
                        .strip());
    }

    static String ofFormat(String text, int format) {
        return text.isBlank()
                ? "it is empty"
                : at(text, offset(text, JsonPointer.compile("/format")))
                        + "it needs a format number, written as \"format\": " + format;
    }

    /** For valid JSON with the wrong content. */
    static String ofContent(String text, JsonNode json, JacksonException e) {
        JsonPointer pointer = JsonPointer.empty();
        String field = "the file";
        for (JacksonException.Reference step : e.getPath()) {
            String name = step.getPropertyName();
            pointer = name == null ? pointer.appendIndex(step.getIndex()) : pointer.appendProperty(name);
            field = name == null ? "an entry of " + field : '"' + Words.printable(name) + '"';
        }
        if (e instanceof MistypedFields.MistypedException mistyped) {
            // The path ends at the object if the field came before the object's last known one.
            JsonPointer inner = pointer.appendProperty(mistyped.field);
            return at(text, offset(text, json.at(inner).isMissingNode() ? pointer : inner)) + e.getOriginalMessage();
        }
        return at(text, offset(text, pointer)) + fault(field, json.at(pointer), e);
    }

    private static String fault(String field, JsonNode value, JacksonException e) {
        if (e instanceof InvalidTypeIdException) {
            return field + " is of a kind that this Gresdeck does not know";
        }
        if (e instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
            return field + " must be " + form(mismatch.getTargetType()) + ", not "
                    + Words.printable(Words.shortened(value.toString(), 40));
        }
        if (e instanceof ValueInstantiationException failed) {
            // Our validation messages are plain words; Java's contain brackets or quotes.
            String own = e.getCause() == null ? null : e.getCause().getMessage();
            return own != null && own.matches("[\\w ,]+")
                    ? own
                    : incomplete(field, value, failed.getType().getRawClass());
        }
        return field + " holds a value that cannot be read";
    }

    private static String incomplete(String field, JsonNode value, Class<?> type) {
        List<String> absent = Stream.of(type.isRecord() ? type.getRecordComponents() : new RecordComponent[0])
                .filter(part -> !part.getType().isPrimitive()
                        && !part.getAnnotatedType().isAnnotationPresent(Nullable.class)
                        && !value.hasNonNull(part.getName()))
                .map(part -> '"' + part.getName() + '"')
                .toList();
        return field
                + (absent.isEmpty()
                        ? " holds a null, or an entry that is incomplete"
                        : " lacks " + String.join(", ", absent));
    }

    private static String form(Class<?> type) {
        if (type.isEnum()) {
            return Stream.of(type.getEnumConstants())
                    .map(StoredJson.MAPPER::writeValueAsString)
                    .collect(joining(", ", "one of ", ""));
        }
        if (type == boolean.class || type == Boolean.class) {
            return "true or false";
        }
        if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
            return "a number";
        }
        if (type == String.class) {
            return "text in double quotes";
        }
        if (type == Instant.class) {
            return "a time such as \"2026-01-31T12:00:00Z\"";
        }
        return type.isArray() || Collection.class.isAssignableFrom(type) ? "a list in [ ]" : "an object in { }";
    }

    /** Where the value starts; 0 if it is not there. */
    private static int offset(String text, JsonPointer pointer) {
        try (JsonParser parser = StoredJson.MAPPER.createParser(text)) {
            while (parser.nextToken() != null) {
                if (parser.streamReadContext().pathAsPointer().equals(pointer)) {
                    return (int) parser.currentTokenLocation().getCharOffset();
                }
            }
            return 0;
        }
    }

    private static String at(String text, int offset) {
        return "line " + (text.chars().limit(offset).filter(c -> c == '\n').count() + 1) + ": ";
    }
}
