package gresdeck.connectors.slurm;

/** Walks the whitespace-separated {@code Key=value} words of scontrol's text, whether one line a record or many. */
final class Tokens {
    private final String text;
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
        for (; position < text.length() && text.charAt(position) > ' '; position++) {
            if (equals < 0 && text.charAt(position) == '=') {
                equals = position;
            }
        }
        end = position;
        return start < end;
    }

    /** Empty for a word without '='. */
    String key() {
        return equals < 0 ? "" : text.substring(start, equals);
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
