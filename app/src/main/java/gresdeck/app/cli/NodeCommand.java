package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.config.NewHardware;
import gresdeck.model.change.nodestate.CancelRebootRequest;
import gresdeck.model.change.nodestate.DownRequest;
import gresdeck.model.config.edit.ConfigEdit;
import gresdeck.model.config.edit.RemoveNodes;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.text.BadInputException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "node",
        description = "Add nodes, retire them, set them down, or cancel their reboot.",
        subcommands = {
            NodeCommand.Add.class,
            NodeCommand.Retire.class,
            NodeCommand.Down.class,
            NodeCommand.CancelReboot.class
        })
final class NodeCommand extends Subcommand {
    @Override
    public Integer call() {
        throw new BadInputException("Say what to do: add, retire, down or cancel-reboot.");
    }

    @Command(
            name = "add",
            description = "Write new nodes into every file, start their slurmd, verify them, and let jobs on.")
    static final class Add extends RolloutCommand {
        @Parameters(paramLabel = "NODES", description = "A hostlist.")
        private String hostlist = "";

        @Option(
                names = "--like",
                paramLabel = "NODE",
                description = "Copy this node's lines and partitions. Default: read the new nodes' hardware.")
        private String like = "";

        @Option(
                names = "--partition",
                paramLabel = "A,B",
                split = ",",
                description = "Put them into these partitions too.")
        private List<String> partitions = List.of();

        @Option(
                names = "--switch",
                paramLabel = "NAME",
                description = "Their switch or block. Default: that of the like node.")
        private String leaf = "";

        @Override
        Optional<ChangeRequest> request(Session session) {
            List<String> names = nodes(hostlist).stream().distinct().toList();
            return configure(session.changes()
                    .look(
                            session.reader().read(),
                            facts -> NewHardware.edits(facts, names, like, List.copyOf(partitions), leaf)));
        }
    }

    @Command(name = "retire", description = "Drain nodes, and take them out of every file once their jobs have ended.")
    static final class Retire extends ConfigCommand {
        @Override
        List<ConfigEdit> edits(List<String> nodes) {
            return List.of(new RemoveNodes(nodes));
        }
    }

    @Command(
            name = "down",
            description = "Set nodes down until they are resumed. It is blocked while a job runs there.")
    static final class Down extends ChangeCommand {
        @Parameters(paramLabel = "NODES", description = "A hostlist.")
        private String hostlist = "";

        @Option(names = "--reason", required = true, paramLabel = "TEXT", description = "Required.")
        private String reason = "";

        @Override
        Optional<ChangeRequest> request(Session session) {
            return Optional.of(new DownRequest(nodes(hostlist), reason));
        }
    }

    @Command(name = "cancel-reboot", description = "Cancel a pending reboot. A drained node stays drained.")
    static final class CancelReboot extends ChangeCommand {
        @Parameters(paramLabel = "NODES", description = "A hostlist.")
        private String hostlist = "";

        @Override
        Optional<ChangeRequest> request(Session session) {
            return Optional.of(new CancelRebootRequest(nodes(hostlist)));
        }
    }
}
