package gresdeck.app.cli;

import gresdeck.app.testing.Checkout;
import gresdeck.app.testing.Gresdeck;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Commands on a snapshot, with a journal of 200 entries and of 20,000. Takes a scratch folder. */
final class JournalBenchmark {
    private JournalBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        Gresdeck small = new Gresdeck(Files.createDirectory(Path.of(arguments[0], "small-journal")));
        Gresdeck large = new Gresdeck(Files.createDirectory(Path.of(arguments[0], "large-journal")));
        LargeJournalTest.fill(small, 200);
        LargeJournalTest.fill(large, 20_000);
        for (String command : List.of("map --json", "status", "drain a06 --reason fan --dry-run")) {
            double few = millis(small, command);
            double many = millis(large, command);
            System.out.printf(
                    Locale.ROOT,
                    "%s: %.0f ms more with 20,000 entries (%.0f against %.0f ms, without Java's start)%n",
                    command,
                    many - few,
                    many,
                    few);
        }
    }

    private static double millis(Gresdeck gresdeck, String command) {
        return IntStream.range(0, 7)
                .mapToDouble(run -> {
                    long began = System.nanoTime();
                    gresdeck.run(List.of(command.split(" ")), "--from", Checkout.testdata("production-24.11"));
                    return (System.nanoTime() - began) / 1e6;
                })
                .sorted()
                .toArray()[3];
    }
}
