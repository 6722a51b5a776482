package gresdeck.model.change.nodestate;

import gresdeck.model.plan.ChangeKind;
import gresdeck.model.plan.ChangeRequest;
import gresdeck.model.plan.Facts;
import gresdeck.model.plan.Plan;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;

/** Keeps new jobs off some nodes. */
public record DrainRequest(List<String> nodes, String reason, ExistingReason existing) implements ChangeRequest {
    /** What to do with the reason that a node already has. */
    public enum ExistingReason {
        APPEND,
        KEEP,
        REPLACE
    }

    public DrainRequest {
        reason = checked(reason, "A drain");
    }

    static String checked(String typed, String change) {
        String reason = typed.strip();
        if (reason.isEmpty()) {
            throw new BadInputException(change + " needs a reason.");
        }
        if (reason.chars().anyMatch(Words::isControl)) {
            throw new BadInputException(
                    "The reason must be one line without control characters: " + Words.quoted(reason));
        }
        return reason;
    }

    /** Under sudo Slurm records only root, so the admin's name can go into the reason. */
    @Override
    public Plan plan(Facts facts) {
        return ServiceStatePlanner.drain(
                facts,
                facts.signature()
                        .map(admin -> new DrainRequest(nodes, reason + " (" + admin + ")", existing))
                        .orElse(this));
    }

    @Override
    public ChangeKind kind() {
        return new NodeStateChange();
    }
}
