package gresdeck.model.cluster;

/** The base states and flags of a node that Gresdeck acts on, as Slurm spells them. */
public enum NodeFlag {
    ALLOCATED,
    CLOUD,
    COMPLETING,
    DOWN,
    DRAIN,
    DYNAMIC_FUTURE,
    DYNAMIC_NORM,
    FAIL,
    FUTURE,
    IDLE,
    INVALID_REG,
    MIXED,
    NOT_RESPONDING,
    PLANNED,
    POWERED_DOWN,
    POWERING_DOWN,
    POWERING_UP,
    REBOOT_ISSUED,
    REBOOT_REQUESTED,
    UNKNOWN
}
