package gresdeck.app.cli;

import gresdeck.app.console.Session;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.Replay;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "undo", description = "Take back this cluster's last change, or the one named.")
final class UndoCommand extends ChangeCommand {
    @Parameters(paramLabel = "ENTRY", arity = "0..1", description = "An id from the journal.")
    private @Nullable String id;

    @Option(names = "--wait", description = "For a procedure: follow it to its end, through any wait for jobs.")
    private boolean waits;

    @Mixin
    private BusyOptions busy = new BusyOptions();

    @Override
    boolean waits() {
        return waits;
    }

    @Override
    Optional<ChangeRequest> request(Session session) {
        JournalView history = session.changes().history();
        if (id == null && !history.unreadable().isEmpty()) {
            err().println("gresdeck: which change was the last cannot be told, so name the entry. "
                    + history.unreadable().get(0));
            return Optional.empty();
        }
        Optional<JournalEntry> entry = id == null ? history.lastUndoable() : Optional.of(history.require(id));
        if (entry.isEmpty()) {
            err().println("gresdeck: there is nothing to undo in this cluster's journal.");
        }
        return entry.map(found -> found.isPart() ? session.changes().awaitEnd(history.lastPart(found)) : found)
                .map(found -> Replay.undo(found).with(busy.busy()));
    }
}
