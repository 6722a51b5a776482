package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import java.util.Map;
import java.util.Optional;

/** A kind of change. Its requests, planner and steps lie in one package under {@code change}, and the catalog lists it. */
public interface ChangeKind {
    /** Its name in the journal. */
    String id();

    /** Its requests, steps and procedure, by their names in the journal. A released name never changes. */
    Map<String, Class<?>> storedTypes();

    /** Plans an undo or a finish from the cluster's present state. It leaves alone what others have changed since. */
    void replay(Replay replay, PlanBuilder plan, Facts facts);

    /** Present if this failed entry must be taken back at once. The reading is from before the change. */
    default Optional<Rollback> rollback(JournalEntry failed, Cluster earlier) {
        return Optional.empty();
    }

    /** What to tell the admin of an entry that failed without a rollback, if the steps alone would mislead. */
    default Optional<String> explainFailure(JournalEntry failed) {
        return Optional.empty();
    }

    default String undoVerb() {
        return "Undo";
    }
}
