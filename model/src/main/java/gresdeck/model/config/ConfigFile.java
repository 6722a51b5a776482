package gresdeck.model.config;

import gresdeck.model.text.ExactText;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * One file, decoded so that encoding it again gives the same bytes.
 *
 * @param name relative to the folder of slurm.conf, or absolute where it lies elsewhere
 */
public record ConfigFile(String name, String text) {
    /** Stands for the content of a file that does not exist. */
    public static final String ABSENT = "absent";

    public static ConfigFile of(String name, byte[] bytes) {
        return new ConfigFile(name, ExactText.decode(bytes));
    }

    public static ConfigFile of(String name, String text) {
        return new ConfigFile(name, text);
    }

    public byte[] bytes() {
        return ExactText.encode(text);
    }

    public ConfigFile with(String newText) {
        return new ConfigFile(name, newText);
    }

    /** Each ASCII character then comes with a zero byte. */
    public boolean isUtf16() {
        return text.chars().limit(8).filter(c -> c == 0).count() > 1;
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

    public static boolean hasPassword(String text) {
        return !withoutPasswords(text).equals(text);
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
