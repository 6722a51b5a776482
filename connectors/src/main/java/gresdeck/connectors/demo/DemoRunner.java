package gresdeck.connectors.demo;

import gresdeck.model.access.Command;
import gresdeck.model.change.config.SlurmdControl;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.plan.CommandRunner;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import net.schmizz.sshj.Config;

/** Shows a step's commands, and runs its simulation instead. A change without a simulation cannot run. */
record DemoRunner(Function<Step, Optional<Runnable>> simulations) implements CommandRunner, Operations {
    @Override
    public Optional<List<Operation>> operationsOf(Step step) {

        if (!step.risk().changes()) {
            return Optional.of(List.of());
        }
        return simulations
                .apply(step)
                .map(simulation -> List.of(Operation.of(
                        step.fileEdit().isPresent() || step instanceof SlurmdControl
                                ? List.of()
                                : step.operations(this).stream()
                                        .flatMap(shown -> shown.commands().stream())
                                        .toList(),
                        simulation)));
    }

    @Override
    public Optional<ReadBack.Hosts> hosts() {
        return Optional.empty();
    }

    /** As for a script that has succeeded. */
    @Override
    public String output(String node, Function<GpuTools, Command> command) {
        return "0\nThe demo only pretends to run a script.\n";
    }

    @Override
    public String checkRights() {
        return "Anything may be changed in the demo";
    }

    @Override
    public Operation slurm(String program, List<String> arguments) {
        return Operation.of(List.of(program + " " + Command.of(arguments).line()), () -> {});
    }

    @Override
    public Operation onNode(String node, Command command, Map<Integer, String> statusMessages) {
        return Operation.of(List.of(command.line()), () -> {});
    }

    @Override
    public GpuTools toolsOn(String node) {
        return GpuTools.BY_NAME;
    }

    @Override
    public Config config() {
        throw new UnsupportedOperationException("the demo has no hosts");
    }
}
