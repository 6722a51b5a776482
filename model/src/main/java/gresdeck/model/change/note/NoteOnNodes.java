package gresdeck.model.change.note;

import gresdeck.model.plan.JournalView;
import gresdeck.model.plan.LastCheck;
import gresdeck.model.plan.Operation;
import gresdeck.model.plan.Operations;
import gresdeck.model.plan.ReadBack;
import gresdeck.model.plan.Recheck;
import gresdeck.model.plan.Risk;
import gresdeck.model.plan.Step;
import gresdeck.model.text.Hostlist;
import gresdeck.model.text.Times;
import gresdeck.model.text.Words;
import java.time.Instant;
import java.util.List;

/** Puts a note into the journal, or takes one back. It runs nothing. */
public record NoteOnNodes(List<String> nodes, String text, boolean removes) implements Step {
    /** The notes on a node that have not been undone, newest first, each with its author. */
    public static List<String> on(String node, JournalView history, Instant now) {
        return history.entries().stream()
                .filter(entry -> entry.kind() instanceof NoteChange && !history.isUndone(entry))
                .flatMap(entry -> Step.only(NoteOnNodes.class, entry.doneSteps()).stream()
                        .filter(note -> entry.undoes() == null && note.nodes.contains(node))
                        .map(note -> Words.printable(
                                note.text + " (" + entry.admin() + ", " + Times.clock(entry.started(), now) + ")")))
                .toList();
    }

    @Override
    public String summary() {
        return (removes ? "Remove the note on " : "Note on ") + Hostlist.fold(nodes) + ": " + text;
    }

    @Override
    public Risk risk() {
        return Risk.REVERSIBLE;
    }

    @Override
    public List<Operation> operations(Operations cluster) {
        return List.of();
    }

    @Override
    public ReadBack readBack() {
        return ReadBack.EXIT_STATUS;
    }

    @Override
    public Recheck recheck(LastCheck now) {
        return Recheck.of(this);
    }

    @Override
    public List<String> nodesConcerned() {
        return nodes;
    }
}
