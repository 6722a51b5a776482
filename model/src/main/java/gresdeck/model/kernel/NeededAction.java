package gresdeck.model.kernel;

/** What a fault calls for, from the least to the most. */
public enum NeededAction {
    NONE,
    RESTART_JOB,
    /** The card may stay in service. */
    WATCH,
    RESET,
    REBOOT,
    /** Someone must look at the hardware. Neither a reset nor a reboot helps. */
    SERVICE;

    /** Whether the card should get no job until this is done. */
    public boolean isUrgent() {
        return compareTo(RESET) >= 0;
    }
}
