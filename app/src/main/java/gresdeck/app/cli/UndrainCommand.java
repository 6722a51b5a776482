package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.nodestate.UndrainRequest;
import gresdeck.model.plan.ChangeRequest;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "undrain", description = "Let drained nodes take jobs again. A down node stays down.")
final class UndrainCommand extends ChangeCommand {
    @Parameters(paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Option(names = "--override", description = "Return a node although a GPU is faulty. The journal records it.")
    private boolean override;

    @Override
    Optional<ChangeRequest> request(Session session) {
        return Optional.of(new UndrainRequest(nodes(hostlist), override));
    }
}
