package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import java.util.Map;
import java.util.Optional;

/** A kind of change. Its requests, planner and steps lie in one package under {@code change}, and the catalog lists it. */
public interface ChangeKind {
    /** Its name in the journal. */
    String id();

    /** Its requests and steps, by their names in the journal. A released name never changes. */
    Map<String, Class<?>> storedTypes();

    /** Plans an undo or a finish from the cluster's present state. It leaves alone what others have changed since. */
    void replay(Replay replay, PlanBuilder plan, Facts facts);

    /** Whether it goes on by itself after each wait. Each part is then a journal entry that takes the place of the one before. */
    default boolean runsInParts() {
        return false;
    }

    /** Adds this kind's objections to the plan of another kind, such as one for a node that it is working on. */
    default Plan guard(ChangeKind other, Plan plan, Facts facts) {
        return plan;
    }

    /** Present if this failed entry must be taken back at once. The reading is from before the change. */
    default Optional<Rollback> rollback(JournalEntry failed, Cluster earlier) {
        return Optional.empty();
    }

    /** What to tell the admin of an entry that failed without a rollback, if the steps alone would mislead. */
    default Optional<String> explainFailure(JournalEntry failed) {
        return Optional.empty();
    }

    /** For a change in parts: whether it can be taken back after this, its last part. */
    default boolean canUndoWhenDone(JournalEntry last) {
        return false;
    }

    default String undoVerb() {
        return "Undo";
    }
}
