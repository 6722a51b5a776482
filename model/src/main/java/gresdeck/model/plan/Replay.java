package gresdeck.model.plan;

import java.util.List;
import java.util.Optional;

/** The request to undo a journal entry, or to finish what it left undone. */
public record Replay(JournalEntry entry, boolean isUndo, BusyGpus busy) implements ChangeRequest {
    public static Replay undo(JournalEntry entry) {
        return new Replay(entry, true, BusyGpus.BLOCK);
    }

    public static Replay finish(JournalEntry entry) {
        return new Replay(entry, false, BusyGpus.BLOCK);
    }

    public String title() {
        return isUndo
                ? "Undo: " + entry.title()
                : entry.kind().runsInParts() ? entry.title() : "Finish: " + entry.title();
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
        List<String> losses = isUndo ? Risk.losses(steps()) : List.of();
        losses.forEach(loss -> plan.warn(ConcernKind.JOURNAL, "No undo brings this back: " + loss));
        entry.kind().replay(this, plan, facts);
        if (!losses.isEmpty() && plan.build().isEmpty() && !entry.kind().runsInParts()) {
            plan.block(ConcernKind.JOURNAL, "That change cannot be undone.");
        }
        return plan.build();
    }

    public Replay with(BusyGpus newBusy) {
        return new Replay(entry, isUndo, newBusy);
    }

    @Override
    public Optional<ChangeRequest> with(Remedy remedy) {
        return BusyGpus.of(remedy).map(this::with);
    }

    @Override
    public ChangeKind kind() {
        return entry.kind();
    }
}
