package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.setting.GpuSettings;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "persistence", description = "Turn the persistence mode of NVIDIA cards on or off.")
final class PersistenceCommand extends GpuCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Parameters(index = "1", paramLabel = "MODE", description = "on or off.")
    private String mode = "";

    @Override
    Optional<ChangeRequest> request(Session session) {
        return request(hostlist, GpuGoal.typed(GpuSettings.PERSISTENCE, mode));
    }
}
