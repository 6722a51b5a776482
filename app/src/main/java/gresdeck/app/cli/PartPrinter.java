package gresdeck.app.cli;

import gresdeck.app.console.ProcedureDriver;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import java.io.PrintWriter;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Prints the parts of a procedure as they end, and each new thing that it waits for. */
final class PartPrinter implements ProcedureDriver.Listener {
    private final boolean stays;
    private final Predicate<JournalEntry> hasServer;
    private final PrintWriter out;
    private final PrintWriter err;
    private final Set<String> said = new HashSet<>();

    PartPrinter(boolean stays, Predicate<JournalEntry> hasServer, PrintWriter out, PrintWriter err) {
        this.stays = stays;
        this.hasServer = hasServer;
        this.out = out;
        this.err = err;
    }

    /** The part that ends or pauses the procedure is reported by the command. */
    @Override
    public void ran(JournalEntry part) {
        said.clear();
        part.report().stream()
                .filter(step -> part.goesOn() && step.progress() != JournalEntry.Progress.NOT_RUN)
                .forEach(step -> out.println(Words.printable(step.sentence())));
        out.flush();
    }

    @Override
    public void waits(JournalEntry part, String awaited) {
        if (said.isEmpty()) {
            String command = "'gresdeck finish --wait " + part.id() + "'.";
            String rest = hasServer.test(part)
                    ? "The server carries it on without this command. Follow it with " + command
                    : (stays ? "If you stop here" : "While the window is open, it goes on there. Otherwise")
                            + ", go on with " + command;
            out.println(stays ? rest : "It waits for " + Words.printable(awaited) + " " + rest);
            out.flush();
        }
        if (said.add(awaited) && stays) {
            err.println("Waiting for " + Words.printable(awaited));
            err.flush();
        }
    }
}
