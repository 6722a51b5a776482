package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.nodestate.DrainRequest;
import gresdeck.model.plan.ChangeRequest;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "drain", description = "Keep new jobs off nodes. Running jobs run on.")
final class DrainCommand extends ChangeCommand {
    @Parameters(paramLabel = "NODES", description = "A hostlist, such as gpu[01-03].")
    private String hostlist = "";

    @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Why, for the other admins.")
    private String reason = "";

    @Option(
            names = "--existing",
            paramLabel = "append|keep|replace",
            description = "What to do where a node has a reason already. Default: append.")
    private DrainRequest.ExistingReason existing = DrainRequest.ExistingReason.APPEND;

    @Override
    Optional<ChangeRequest> request(Session session) {
        return Optional.of(new DrainRequest(nodes(hostlist), reason, existing));
    }
}
