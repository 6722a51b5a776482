package gresdeck.model.change.campaign;

import gresdeck.model.access.Command;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Step;
import gresdeck.model.text.NaturalOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Puts into the journal how the script ended on a node. It runs nothing.
 *
 * @param status its exit status; -1 if it left none
 * @param output the end of its output. All of it is in the folder on the node
 */
public record ScriptResult(String node, String folder, int status, String output) implements Step.Check {
    private static final String LOOK =
            "cd \"$1\" 2>/dev/null || { echo absent; exit; }; flock -n lock true || { echo running; exit;"
                    + " }; cat status 2>/dev/null || echo lost; tail -c 8000 output 2>/dev/null; :";

    /** Prints a line with "absent", "running", "lost" or the exit status, and then the output. */
    static Command query(String folder) {
        return Command.script(LOOK, folder).asRoot();
    }

    /** By node, the result of the latest run in these parts of a campaign. */
    public static Map<String, ScriptResult> in(List<JournalEntry> parts) {
        Map<String, ScriptResult> results = new TreeMap<>(NaturalOrder.NAMES);
        parts.forEach(part -> part.steps(ScriptResult.class).forEach(result -> results.put(result.node(), result)));
        return results;
    }

    public String outcome() {
        return status < 0
                ? "the script left no exit status, and may have run in part"
                : "the script exited with " + status;
    }

    @Override
    public String summary() {
        return node + ": " + outcome();
    }

    @Override
    public Optional<OnNode> onNode() {
        return Optional.of(new OnNode(node, List.of(), outcome()));
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }
}
