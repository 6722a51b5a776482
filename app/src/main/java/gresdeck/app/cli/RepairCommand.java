package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.repair.RepairRequest;
import gresdeck.model.plan.ChangeRequest;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "repair", description = "Reset faulty GPUs, or reboot where that is needed. Then verify and return.")
final class RepairCommand extends ChangeCommand {
    @Mixin
    private RepairOptions options = new RepairOptions();

    @Option(names = "--reason", paramLabel = "TEXT", description = "Why, as sinfo -R shows it. Default: the fault.")
    private String reason = "";

    @Option(
            names = "--reset-by-hand",
            description = "You have reset the cards yourself: clear their Xids, verify and return.")
    private boolean resetByHand;

    @Override
    boolean waits() {
        return options.waits;
    }

    @Override
    Optional<ChangeRequest> request(Session session) {
        return Optional.of(new RepairRequest(
                nodes(options.hostlist),
                reason,
                false,
                options.liftsOthersDrain,
                resetByHand,
                options.tests.tests("")));
    }
}
