package gresdeck.model.change.note;

import gresdeck.model.cluster.Node;
import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.plan.PlanBuilder;
import gresdeck.model.text.BadInputException;
import java.util.List;

/** Leaves a note on nodes. Slurm does not see it. */
public record NoteRequest(List<String> nodes, String text) implements ChangeRequest {
    public NoteRequest {
        if (text.isBlank() || text.length() > 1000) {
            throw new BadInputException("A note needs a text, of at most 1,000 characters.");
        }
    }

    @Override
    public Plan plan(Facts facts) {
        NoteOnNodes note = new NoteOnNodes(Node.names(facts.cluster().require(nodes)), text.strip(), false);
        PlanBuilder plan = new PlanBuilder(note.summary());
        plan.effect("The note goes into the journal and the inspector. An undo removes it.");
        plan.stage("Note", List.of(note));
        return plan.build();
    }

    @Override
    public ChangeKind kind() {
        return new NoteChange();
    }
}
