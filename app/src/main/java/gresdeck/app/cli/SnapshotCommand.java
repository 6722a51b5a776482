package gresdeck.app.cli;

import gresdeck.app.console.Session;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "snapshot", description = "Save the cluster's state in a new folder, to be read with --from.")
final class SnapshotCommand extends Subcommand {
    @Parameters(paramLabel = "DIR")
    private Path folder = Path.of("");

    @Override
    public Integer call() {
        try (Session session = cli().open()) {
            session.reader().saveSnapshot(folder);
        }
        out().println("Saved the snapshot in " + folder + ".");
        return Cli.DONE;
    }
}
