package gresdeck.connectors.slurm;

import gresdeck.connectors.shell.Command;
import gresdeck.connectors.shell.Shell;
import gresdeck.model.plan.Standing;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.UUID;

/**
 * Finds out whether a login may change nodes, by sending a drain the way that a real one goes. It names a node that does
 * not exist: slurmctld checks the sender's rights before it looks for the node.
 */
final class RightsCheck {
    private RightsCheck() {}

    /** Throws what a real drain would. */
    static String run(Shell head, SlurmTools tools) {
        Step drain = new Step.SetStanding(
                List.of("gresdeck-test-" + UUID.randomUUID() + "-none"),
                Standing.IN_SERVICE,
                Standing.IN_SERVICE.drained("test"));
        Command command = tools.scontrol(NodeUpdates.of(drain).get(0).toArray(String[]::new))
                .asRoot();
        tools.run(command, refusal -> refusal.complaint().contains("Invalid node name"));
        return head.usesSudo() ? "sudo allows scontrol update" : tools.user() + " may change nodes";
    }
}
