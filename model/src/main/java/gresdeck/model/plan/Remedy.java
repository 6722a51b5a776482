package gresdeck.model.plan;

/** A way around a blocker. The window has a button for each, and the command line a flag. */
public enum Remedy {
    SKIP_BUSY,
    OVERRIDE,
    DRAIN_AND_WAIT,
    /** For a node on which a change in parts has failed. */
    RETRY,
    SKIP_NODE
}
