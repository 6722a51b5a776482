package gresdeck.connectors.slurm;

import org.jspecify.annotations.Nullable;

/** Iterates over the {@code Key=value} words of scontrol's one-line or multi-line output. */
final class Tokens {
    private final String text;
    /** Every record repeats the same keys, so each is made and hashed once. */
    private final @Nullable String[] keys = new String[2048];

    private int keyHash;
    private int start;
    private int end;
    private int equals;
    private int indent;

    Tokens(String text) {
        this.text = text;
    }

    boolean next() {
        int position = end;
        indent = end == 0 ? 0 : -1;
        for (; position < text.length() && text.charAt(position) <= ' '; position++) {
            indent = text.charAt(position) == '\n' ? 0 : indent < 0 ? -1 : indent + 1;
        }
        start = position;
        equals = -1;
        keyHash = 0;
        for (; position < text.length() && text.charAt(position) > ' '; position++) {
            if (equals < 0) {
                keyHash = 31 * keyHash + text.charAt(position);
                equals = text.charAt(position) == '=' ? position : -1;
            }
        }
        end = position;
        return start < end;
    }

    /** Empty for a word without '='. */
    String key() {
        if (equals < 0) {
            return "";
        }
        int gpu = keyHash & (keys.length - 1);
        String known = keys[gpu];
        if (known == null || known.length() != equals - start || !text.startsWith(known, start)) {
            known = text.substring(start, equals);
            keys[gpu] = known;
        }
        return known;
    }

    /** Empty for a word without '=', and where Slurm prints that nothing is set. */
    String value() {
        return equals < 0 || (end - equals == 7 && text.startsWith("(null)", equals + 1))
                ? ""
                : text.substring(equals + 1, end);
    }

    boolean startsLine() {
        return indent >= 0;
    }

    int start() {
        return start;
    }

    int valueStart() {
        return equals + 1;
    }

    void skipTo(int position) {
        end = position;
    }
}
