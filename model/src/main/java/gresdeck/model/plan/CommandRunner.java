package gresdeck.model.plan;

import gresdeck.model.access.Command;
import gresdeck.model.fact.Answer;
import gresdeck.model.gpu.GpuTools;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Carries out steps on one cluster. */
public interface CommandRunner {
    /** Empty if the step cannot run here. */
    Optional<List<Operation>> operationsOf(Step step);

    /** Empty where steps are only simulated. */
    Optional<ReadBack.Hosts> hosts();

    /** Says what this login may change, without changing anything. Throws what a change would throw. */
    String checkRights();

    /** See {@link Facts#actor}. */
    default Answer<String> actor(String program, List<String> arguments) {
        return Answer.of("root");
    }

    /** The output of a command that only reads. Throws if it fails. */
    default String output(String node, Function<GpuTools, Command> command) {
        return hosts().orElseThrow(() -> new BadInputException("There are no nodes to ask."))
                .output(node, command);
    }
}
