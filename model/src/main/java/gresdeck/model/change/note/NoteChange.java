package gresdeck.model.change.note;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.plan.Replay;
import java.util.Map;

/** Notes on nodes. */
public record NoteChange() implements ChangeKind {
    @Override
    public String id() {
        return "note";
    }

    @Override
    public Map<String, Class<?>> storedTypes() {
        return Map.of("note", NoteRequest.class, "note-on-nodes", NoteOnNodes.class);
    }

    @Override
    public void replay(Replay replay, PlanBuilder plan, Facts facts) {
        plan.stage(
                "Note",
                replay.steps(NoteOnNodes.class).stream()
                        .map(note -> new NoteOnNodes(note.nodes(), note.text(), note.removes() != replay.isUndo()))
                        .toList());
    }
}
