package gresdeck.connectors.store;

import gresdeck.model.access.Profile;
import gresdeck.model.text.Words;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.DeserializationProblemHandler;

/** Rejects misspelt or misplaced profile fields: ignoring "readonly" would allow changes. Others are ignored. */
final class MistypedFields extends DeserializationProblemHandler {
    private static final List<Class<?>> PARTS = List.of(Profile.class, Profile.Rights.class, Profile.Site.class);
    /** Shorter names are too alike to detect typos. */
    private static final int SHORTEST_GUESSED = 6;

    /** Its message is for the admin. */
    static final class MistypedException extends DatabindException {
        private static final long serialVersionUID = 1;

        final String field;

        MistypedException(JsonParser parser, String field, String message) {
            super(parser, message);
            this.field = field;
        }
    }

    @Override
    public boolean handleUnknownProperty(
            DeserializationContext context, JsonParser parser, ValueDeserializer<?> reader, Object bean, String name) {
        if (!PARTS.contains(reader.handledType())) {
            return false;
        }
        for (Class<?> part : PARTS) {
            for (RecordComponent known : part.getRecordComponents()) {
                if (isNear(name, known.getName())) {
                    throw new MistypedException(
                            parser,
                            name,
                            '"' + Words.printable(name) + "\" would be ignored; write \"" + known.getName() + "\" in "
                                    + place(part));
                }
            }
        }
        return false;
    }

    private static boolean isNear(String name, String known) {
        return name.equalsIgnoreCase(known)
                || (known.length() >= SHORTEST_GUESSED
                        && !Words.suggestion(name, List.of(known)).isEmpty());
    }

    private static String place(Class<?> part) {
        return Stream.of(Profile.class.getRecordComponents())
                .filter(holder -> holder.getType() == part)
                .map(holder -> '"' + holder.getName() + '"')
                .findFirst()
                .orElse("the profile itself");
    }
}
