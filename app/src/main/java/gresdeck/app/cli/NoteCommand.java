package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.change.note.NoteRequest;
import gresdeck.model.plan.ChangeRequest;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "note", description = "Leave a note on nodes, in the journal. An undo removes it.")
final class NoteCommand extends ChangeCommand {
    @Parameters(index = "0", paramLabel = "NODES", description = "A hostlist.")
    private String hostlist = "";

    @Parameters(index = "1", paramLabel = "TEXT", description = "The note.")
    private String text = "";

    @Override
    Optional<ChangeRequest> request(Session session) {
        return Optional.of(new NoteRequest(nodes(hostlist), text));
    }
}
