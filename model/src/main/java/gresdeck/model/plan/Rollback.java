package gresdeck.model.plan;

import gresdeck.model.cluster.Cluster;
import gresdeck.model.config.Deployment;
import java.util.List;
import java.util.Optional;

/** The automatic undo of a change that has failed. A reading is empty where it could not be made. */
public interface Rollback {
    Plan plan(Optional<Cluster> now, Optional<StoppedController> stopped);

    /** From readings made after the rollback has run. */
    Report report(JournalEntry rollback, Optional<Cluster> now, Optional<Deployment> files);

    /**
     * How files and nodes stand after a rollback.
     *
     * @param undone whether the rollback ran to its end, and nothing of the change was seen to be left
     * @param differences what is not as it was before the change, or could not be read
     */
    record Report(JournalEntry rollback, boolean undone, List<String> differences) {
        public String sentence() {
            if (undone && differences.isEmpty()) {
                return "Failed, and rolled back: files and nodes are as they were.";
            }
            return (undone ? "Failed, and rolled back. " : "Failed, and so did the rollback. ")
                    + String.join(" ", differences);
        }
    }
}
