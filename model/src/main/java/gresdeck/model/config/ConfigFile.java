package gresdeck.model.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * One file, decoded so that encoding it again gives the same bytes.
 *
 * @param name relative to the folder of slurm.conf, or absolute where it lies elsewhere
 */
public record ConfigFile(String name, String text, Charset charset) {
    /** Stands for the content of a file that does not exist. */
    public static final String ABSENT = "absent";

    /** Falls back on Latin-1, which can hold any bytes, where the likely encoding would lose some. */
    public static ConfigFile of(String name, byte[] bytes, Charset likely) {
        String text = new String(bytes, likely);
        // Plain ASCII fits many encodings. It always counts as UTF-8, so that equal files compare as equal.
        ConfigFile file = new ConfigFile(name, text, text.equals(new String(bytes, UTF_8)) ? UTF_8 : likely);
        return Arrays.equals(file.bytes(), bytes)
                ? file
                : new ConfigFile(name, new String(bytes, ISO_8859_1), ISO_8859_1);
    }

    public static ConfigFile of(String name, String text) {
        return new ConfigFile(name, text, UTF_8);
    }

    public byte[] bytes() {
        return text.getBytes(charset);
    }

    public ConfigFile with(String newText) {
        return new ConfigFile(name, newText, charset);
    }

    /** A new one must be made executable. */
    public boolean isScript() {
        return text.startsWith("#!");
    }

    public String lineEnd() {
        return text.contains("\r\n") ? "\r\n" : "\n";
    }

    /** SHA-256, as sha256sum prints it. */
    public String hash() {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** For copies that leave the cluster. */
    public ConfigFile withoutPasswords() {
        return with(withoutPasswords(text));
    }

    public static String withoutPasswords(String text) {
        return text.replaceAll(
                "(?im)^([ \\t#]*(?:JobComp|ProfileInfluxDB|\\w*Storage)Pass[ \\t]*=[ \\t]*)[^/\\s]\\S*", "$1withheld");
    }
}
