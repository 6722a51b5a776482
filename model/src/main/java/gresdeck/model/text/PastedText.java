package gresdeck.model.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.icu.text.CharsetDetector;
import com.ibm.icu.text.CharsetMatch;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

    public static Charset charset(byte[] bytes) {
        return Stream.of(new CharsetDetector().setText(bytes).detectAll())
                .map(CharsetMatch::getName)
                .filter(Charset::isSupported)
                .findFirst()
                .map(Charset::forName)
                .orElse(UTF_8);
    }
}
