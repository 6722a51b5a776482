package gresdeck.connectors.store;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.CharacterEscapes;
import tools.jackson.core.io.SerializedString;

/** Writes surrogates as JSON escapes. A lone surrogate represents a non-UTF-8 byte, which encoding would lose. */
final class SurrogateEscapes extends CharacterEscapes {
    private static final long serialVersionUID = 1;

    private final int[] ascii = standardAsciiEscapesForJSON();

    @Override
    public int[] getEscapeCodesForAscii() {
        return ascii;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int c) {
        return c >= Character.MIN_SURROGATE && c <= Character.MAX_SURROGATE
                ? new SerializedString(String.format("\\u%04x", c))
                : null;
    }
}
