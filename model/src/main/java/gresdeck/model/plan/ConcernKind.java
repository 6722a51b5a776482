package gresdeck.model.plan;

/** What a warning or blocker is about. */
public enum ConcernKind {
    JOBS,
    NODE_STATE,
    CARD,
    CONFIG,
    OTHERS_CHANGE,
    UNREACHABLE,
    NOT_ALLOWED,
    /** The cluster would refuse this login, whatever the profile allows. */
    NO_RIGHTS,
    JOURNAL
}
