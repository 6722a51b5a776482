package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.cluster.Cluster;
import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "reapply",
        description = "Restore the saved GPU settings, MPS daemons and MIG layouts, as after a reboot.")
final class ReapplyCommand extends ChangeCommand {
    @Parameters(paramLabel = "NODES", arity = "0..1", description = "A hostlist. Default: all.")
    private @Nullable String hostlist;

    @Mixin
    private BusyOptions busy = new BusyOptions();

    @Override
    Optional<ChangeRequest> request(Session session) {
        Cluster cluster = session.reader().read();
        return Optional.of(session.wanted()
                .reapply(
                        cluster,
                        hostlist == null
                                ? List.of()
                                : cluster.require(nodes(hostlist)).stream()
                                        .map(Node::name)
                                        .toList(),
                        busy.busy()));
    }
}
