package gresdeck.model.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/** Turns text as people save or paste it into the clean text that the program printed. */
public final class PastedText {
    private static final Pattern TERMINAL_CODES =
            Pattern.compile("\u001b\\[[0-9;?]*[A-Za-z]|\u001b\\(B|\u001b][^\u0007\n]*\u0007|[\u200b\ufeff\u001a\0]");
    private static final Pattern ODD_SPACES = Pattern.compile("[\u00a0\u2007\u202f]");

    private PastedText() {}

    public static String decode(byte[] bytes) {
        return clean(new String(bytes, charset(bytes)));
    }

    public static String clean(String text) {
        // Zero bytes are what is left of UTF-16 that PowerShell has appended to UTF-8.
        // Most text is clean, and may be a hundred megabytes long.
        if ("\u001b\u200b\ufeff\u001a\u00a0\u2007\u202f\r\0".chars().allMatch(odd -> text.indexOf(odd) < 0)) {
            return text;
        }
        return ODD_SPACES
                .matcher(TERMINAL_CODES.matcher(text).replaceAll(""))
                .replaceAll(" ")
                .replaceAll("(?<!\r)\r++\n|\r", "\n");
    }

    /** UTF-16 is known by its byte-order mark or its zero bytes; what is not UTF-8 is taken for Windows' Latin-1. */
    public static Charset charset(byte[] bytes) {
        if (bytes.length >= 2) {
            if ((bytes[0] == (byte) 0xff && bytes[1] == (byte) 0xfe) || (bytes[0] != 0 && bytes[1] == 0)) {
                return StandardCharsets.UTF_16LE;
            }
            if ((bytes[0] == (byte) 0xfe && bytes[1] == (byte) 0xff) || (bytes[0] == 0 && bytes[1] != 0)) {
                return StandardCharsets.UTF_16BE;
            }
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        CharBuffer discarded = CharBuffer.allocate(1 << 16);
        CoderResult result;
        do {
            result = decoder.decode(rest, discarded.clear(), true);
        } while (result.isOverflow());
        return result.isError() ? ISO_8859_1 : UTF_8;
    }
}
