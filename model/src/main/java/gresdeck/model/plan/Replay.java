package gresdeck.model.plan;

import java.util.List;
import java.util.Optional;

/**
 * The request to undo a journal entry, or to finish what it left undone.
 *
 * @param remedy what to do about a failed node
 * @param script one to run from now on in place of the entry's; may be empty
 */
public record Replay(JournalEntry entry, boolean isUndo, BusyGpus busy, Optional<Remedy> remedy, String script)
        implements ChangeRequest {
    public Replay(JournalEntry entry, boolean isUndo, BusyGpus busy) {
        this(entry, isUndo, busy, Optional.empty(), "");
    }

    public Replay of(JournalEntry other) {
        return new Replay(other, isUndo, busy, remedy, script);
    }

    public Replay withScript(String text) {
        return new Replay(entry, isUndo, busy, remedy, text);
    }

    public static Replay undo(JournalEntry entry) {
        return new Replay(entry, true, BusyGpus.BLOCK);
    }

    public static Replay finish(JournalEntry entry) {
        return new Replay(entry, false, BusyGpus.BLOCK);
    }

    public String title() {
        if (entry.isPart() && !isUndo) {
            return entry.title();
        }
        return (isUndo ? entry.kind().undoVerb() : "Finish") + ": "
                + entry.title().replaceFirst("^(Stop|Finish): ", "");
    }

    /** Whether it undoes a change that waits or was cut short. That must be possible whatever others have done since. */
    public boolean givesUp() {
        return isUndo
                && (entry.status() == JournalEntry.Status.WAITING || entry.status() == JournalEntry.Status.INTERRUPTED);
    }

    /** An undo concerns only the steps that may have changed something. */
    public List<Step> steps() {
        return isUndo ? entry.attempted() : entry.steps();
    }

    public <T extends Step> List<T> steps(Class<T> type) {
        return Step.only(type, steps());
    }

    @Override
    public Plan plan(Facts facts) {
        PlanBuilder plan = new PlanBuilder(title());
        List<String> losses = isUndo && !entry.isPart() ? Risk.losses(steps()) : List.of();
        losses.forEach(loss -> plan.warn(ConcernKind.JOURNAL, "No undo brings this back: " + loss));
        entry.kind().replay(this, plan, facts);
        if (!losses.isEmpty() && plan.build().isEmpty() && !givesUp()) {
            plan.block(ConcernKind.JOURNAL, "That change cannot be undone.");
        }
        return plan.build();
    }

    public Replay with(BusyGpus newBusy) {
        return new Replay(entry, isUndo, newBusy, remedy, script);
    }

    @Override
    public Optional<ChangeRequest> with(Remedy chosen) {
        return chosen == Remedy.RETRY || chosen == Remedy.SKIP_NODE
                ? Optional.of(new Replay(entry, isUndo, busy, Optional.of(chosen), script))
                : BusyGpus.of(chosen).map(this::with);
    }

    @Override
    public ChangeKind kind() {
        return entry.kind();
    }
}
