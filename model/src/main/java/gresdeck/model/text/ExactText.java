package gresdeck.model.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Converts between bytes and text without losing bytes that are not valid UTF-8. Each such byte becomes a lone
 * surrogate character, like Python's surrogateescape.
 */
public final class ExactText {
    private static final int SURROGATE_BASE = 0xdc00;

    private ExactText() {}

    public static String decode(byte[] bytes) {
        String plain = new String(bytes, UTF_8);
        if (plain.indexOf('\ufffd') < 0) {
            return plain;
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        while (decoder.decode(rest, text, true).isError()) {
            text.put((char) (SURROGATE_BASE + Byte.toUnsignedInt(rest.get())));
        }
        return text.flip().toString();
    }

    public static byte[] encode(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        int copied = 0;
        for (int i = 0; i < text.length(); i++) {
            if (isRawByte(text, i)) {
                bytes.writeBytes(text.substring(copied, i).getBytes(UTF_8));
                bytes.write(text.charAt(i) - SURROGATE_BASE);
                copied = i + 1;
            }
        }
        bytes.writeBytes(text.substring(copied).getBytes(UTF_8));
        return bytes.toByteArray();
    }

    /** ASCII bytes are excluded, so that encoding can never produce a quote that ends a shell word. */
    static boolean isRawByte(String text, int at) {
        char c = text.charAt(at);
        return c >= SURROGATE_BASE + 0x80
                && c <= SURROGATE_BASE + 0xff
                && (at == 0 || !Character.isHighSurrogate(text.charAt(at - 1)));
    }
}
