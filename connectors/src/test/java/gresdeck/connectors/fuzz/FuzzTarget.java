package gresdeck.connectors.fuzz;

import gresdeck.model.text.ExactText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The entry points for Jazzer; see dev/fuzz. */
public final class FuzzTarget {
    private static Parser parser;

    private FuzzTarget() {}

    /** Takes the parser's name and a folder, into which it writes the samples. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        parser = Parser.valueOf(arguments[0].toUpperCase(Locale.ROOT));
        for (String sample : parser.samples()) {
            Files.writeString(Path.of(arguments[1], "sample" + sample.hashCode()), sample);
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        parser.reads(ExactText.decode(input));
    }
}
