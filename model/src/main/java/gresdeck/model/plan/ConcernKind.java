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
    JOURNAL
}
