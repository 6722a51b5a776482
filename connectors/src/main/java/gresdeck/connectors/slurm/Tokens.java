package gresdeck.connectors.slurm;

import org.jspecify.annotations.Nullable;

/** Iterates over the {@code Key=value} words of scontrol's one-line or multi-line output. */
final class Tokens {
    private final String text;
    /** Every record repeats the same keys, so each is made and hashed once. */
    private final @Nullable String[] keys = new String[2048];

    /** A part of the text. Without the optimising compiler, an array is read several times faster than a String. */
    private final char[] window = new char[8192];

    private int windowStart;
    private int windowLength;
    private int keyHash;
    private int start;
    private int end;
    private int equals;
    private boolean startsLine;

    Tokens(String text) {
        this.text = text;
    }

    /** A space stands for all that follows the text. */
    private char at(int position) {
        int offset = position - windowStart;
        return offset >= 0 && offset < windowLength ? window[offset] : moveWindowTo(position);
    }

    private char moveWindowTo(int position) {
        if (position >= text.length()) {
            return ' ';
        }
        windowStart = position;
        windowLength = Math.min(window.length, text.length() - position);
        text.getChars(position, position + windowLength, window, 0);
        return window[0];
    }

    boolean next() {
        int length = text.length();
        int position = end;
        startsLine = end == 0;
        char next = at(position);
        for (; next <= ' ' && position < length; next = at(++position)) {
            startsLine |= next == '\n';
        }
        start = position;
        int hash = 0;
        for (; next > ' ' && next != '='; next = at(++position)) {
            hash = 31 * hash + next;
        }
        keyHash = hash;
        equals = next == '=' ? position : -1;
        while (next > ' ') {
            next = at(++position);
        }
        end = position;
        return start < end;
    }

    /** Empty for a word without '='. */
    String key() {
        if (equals < 0) {
            return "";
        }
        int slot = keyHash & (keys.length - 1);
        String known = keys[slot];
        if (known == null || known.length() != equals - start || !text.regionMatches(start, known, 0, known.length())) {
            known = text.substring(start, equals).intern();
            keys[slot] = known;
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
        return startsLine;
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
