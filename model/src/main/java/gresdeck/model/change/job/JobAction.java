package gresdeck.model.change.job;

import gresdeck.model.cluster.Job;

/** What an admin can do to a job. The names are stored. */
public enum JobAction {
    HOLD("Hold"),
    RELEASE("Release"),
    REQUEUE("Requeue"),
    CANCEL("Cancel"),
    TIME_LIMIT("Change the time limit of"),
    /** A hold that the owner may lift. It undoes the release of one. */
    USER_HOLD("Hold");

    public final String verb;

    JobAction(String verb) {
        this.verb = verb;
    }

    /** Empty if it can be done to the job. */
    public String objection(Job job) {
        if (!job.isPending() && (!job.isOnNodes() || job.state().equals("COMPLETING"))) {
            return "has ended.";
        }
        return switch (this) {
            case HOLD, USER_HOLD -> !job.isPending() ? "has started, and a hold stops only a waiting job." : "";
            case REQUEUE -> job.isPending() ? "is waiting already." : "";
            default -> "";
        };
    }
}
