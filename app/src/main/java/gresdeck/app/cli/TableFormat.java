package gresdeck.app.cli;

import gresdeck.model.text.BadInputException;
import picocli.CommandLine.Option;

/** The options of a command that prints a table. */
final class TableFormat {
    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    @Option(names = "--csv", description = "Print CSV.")
    boolean csv;

    void check() {
        if (json && csv) {
            throw new BadInputException("Give only one of --json and --csv.");
        }
    }
}
