package gresdeck.model.accounting;

import gresdeck.model.cluster.RunningConfig;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
import java.util.List;

/** Edits of one owner's limits that a prediction supposes. */
public record SupposedLimit(LimitTarget target, List<LimitEdit> edits) {
    /** Reads an owner, a colon and a setting, such as account/speech:GrpTRES=gres/gpu=16. */
    public static SupposedLimit parse(String text) {
        String[] parts = text.split(":", 2);
        if (parts.length < 2) {
            throw new BadInputException(
                    Words.quoted(text) + " is not OWNER:KEY=VALUE, such as account/speech:GrpTRES=gres/gpu=16.");
        }
        LimitTarget target = LimitTarget.parse(parts[0]);
        return new SupposedLimit(target, LimitEdit.parse(List.of(parts[1]), target.isQos()));
    }

    public Accounting applyTo(Accounting accounting, RunningConfig config) {
        List<String> tracked = Words.items(Words.lower(config.get("AccountingStorageTRES")));
        edits.stream()
                .map(LimitEdit::tres)
                .filter(tres -> !tres.isEmpty() && !tracked.isEmpty() && !tracked.contains(tres))
                .findFirst()
                .ifPresent(tres -> {
                    throw new BadInputException("Slurm does not account for the TRES " + Words.quoted(tres) + " here."
                            + (tracked.contains("gres/" + tres)
                                    ? " Did you mean gres/" + tres + "?"
                                    : Words.suggestion(tres, tracked))
                            + " AccountingStorageTRES has " + Words.some(tracked, 20) + ".");
                });
        Accounting changed = accounting;
        for (LimitOwner owner : target.in(accounting)) {
            changed = changed.with(LimitTarget.of(owner), edits, Accounting.passesLimitsDown(config));
        }
        return changed;
    }
}
