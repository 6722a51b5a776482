package gresdeck.connectors.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import gresdeck.model.text.Words;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** What a command printed and how it ended. */
public final class Output {
    private final int status;
    private final ByteBuffer out;
    private final String err;

    Output(int status, byte[] out, String err) {
        this(status, ByteBuffer.wrap(out), err);
    }

    /** Output can reach 100 MB, so slices share one array. */
    Output(int status, ByteBuffer out, String err) {
        this.status = status;
        this.out = out;
        this.err = err;
    }

    Output endedWith(int newStatus) {
        return new Output(newStatus, out, err);
    }

    ByteBuffer buffer() {
        return out.slice();
    }

    public int status() {
        return status;
    }

    public boolean ok() {
        return status == 0;
    }

    public byte[] bytes() {
        return Arrays.copyOfRange(out.array(), out.arrayOffset(), out.arrayOffset() + out.limit());
    }

    public String text() {
        return new String(out.array(), out.arrayOffset(), out.limit(), UTF_8);
    }

    public String err() {
        return err;
    }

    /** The last three different lines that are not blank. */
    static List<String> lastLines(String text) {
        List<String> lines = text.lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .distinct()
                .toList();
        return lines.subList(Math.max(0, lines.size() - 3), lines.size());
    }

    /** The last few output lines joined into one, for an error message. */
    public String errorSummary() {
        String printed = String.join("; ", lastLines(err.isBlank() ? text() : err));
        return printed.isEmpty() ? "exit status " + status : Words.printable(Words.shortened(printed, 400));
    }
}
