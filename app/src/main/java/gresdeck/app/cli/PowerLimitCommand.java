package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuSettings;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "power-limit", description = "Set the power limit of NVIDIA cards.")
final class PowerLimitCommand extends GpuCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Parameters(index = "1", paramLabel = "WATTS", description = "Watts, or 'default' for the card's own.")
    private String watts = "";

    @Override
    Optional<ChangeRequest> request(Session session) {
        return request(hostlist, GpuGoal.typed(GpuSettings.POWER_LIMIT, watts));
    }
}
