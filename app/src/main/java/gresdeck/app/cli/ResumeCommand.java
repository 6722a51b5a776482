package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.plan.Wish;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "resume", description = "Return down nodes to service.")
final class ResumeCommand extends ChangeCommand {
    @Parameters(paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Override
    Optional<Wish> wish(Session session) {
        return Optional.of(new Wish.Resume(nodes(hostlist)));
    }
}
