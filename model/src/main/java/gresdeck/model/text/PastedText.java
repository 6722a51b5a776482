package gresdeck.model.text;

import com.ibm.icu.text.CharsetDetector;
import java.io.BufferedInputStream;
import java.io.Reader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns text as people save or paste it into the clean text that the program printed. */
public final class PastedText {
    private static final Pattern TERMINAL_CODES =
            Pattern.compile("\u001b\\[[0-9;?]*[A-Za-z]|\u001b\\(B|\u001b][^\u0007\n]*\u0007|[\u200b\ufeff\u001a\0]");
    private static final Pattern ODD_SPACES = Pattern.compile("[\u00a0\u2007\u202f]");

    private PastedText() {}

    public static String decode(byte[] bytes) {
        return clean(asSaved(bytes));
    }

    /** With its line ends and odd characters. */
    public static String asSaved(byte[] bytes) {
        return known(new CharsetDetector().getString(bytes, null));
    }

    public static Reader reader(BufferedInputStream in) {
        return known(new CharsetDetector().getReader(in, null));
    }

    private static <T> T known(@Nullable T decoded) {
        if (decoded == null) {
            throw new BadInputException("It is not text in an encoding that can be read. Save it as UTF-8.");
        }
        return decoded;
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
}
