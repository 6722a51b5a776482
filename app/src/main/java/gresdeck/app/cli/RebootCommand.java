package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.repair.RepairRequest;
import gresdeck.model.plan.ChangeRequest;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "reboot", description = "Drain, wait, reboot, reapply the GPU settings, verify and return.")
final class RebootCommand extends ChangeCommand {
    @Mixin
    private RepairOptions options = new RepairOptions();

    @Option(
            names = "--reason",
            required = true,
            paramLabel = "TEXT",
            description = "Why, as sinfo -R shows it. Required.")
    private String reason = "";

    @Override
    boolean waits() {
        return options.waits;
    }

    @Override
    Optional<ChangeRequest> request(Session session) {
        return Optional.of(new RepairRequest(
                nodes(options.hostlist), reason, true, options.liftsOthersDrain, false, options.tests.tests("")));
    }
}
