package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.setting.GpuGoal;
import gresdeck.model.text.Words;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "compute-mode", description = "Set the compute mode of NVIDIA cards.")
final class ComputeModeCommand extends GpuCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Parameters(
            index = "1",
            paramLabel = "MODE",
            completionCandidates = Modes.class,
            description = "default, exclusive-process or prohibited.")
    private String mode = "";

    @Override
    Optional<ChangeRequest> request(Session session) {
        return request(hostlist, GpuGoal.of(ComputeMode.require(mode)));
    }

    static final class Modes implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of(ComputeMode.values())
                    .map(mode -> Words.lower(mode.label()).replace(' ', '-'))
                    .iterator();
        }
    }
}
