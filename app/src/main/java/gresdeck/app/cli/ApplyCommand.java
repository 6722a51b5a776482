package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.plan.ChangeRequest;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "apply",
        description =
                "Roll out the config files of a local folder. --dry-run shows how they differ from what is deployed.")
final class ApplyCommand extends RolloutCommand {
    @Parameters(
            paramLabel = "DIR",
            description = "Holds the files as they should be on the controller. Those that it lacks stay as they are.")
    private Path folder = Path.of("");

    @Override
    Optional<ChangeRequest> request(Session session) {
        return configure(session.config().editsFor(session.reader().read(), folder));
    }
}
