package gresdeck.model.gpu;

/** Why a node or one of its GPUs could not be read. The message is only shown; logic uses the kind. */
public record ScanFault(Kind kind, String message) {
    public static final ScanFault NO_CARD = new ScanFault(Kind.NO_CARD, "No card answers for this device file.");
    public static final ScanFault HIDDEN = new ScanFault(
            Kind.HIDDEN,
            "A device cgroup hides this card from the login, as pam_slurm_adopt does when you have a job on"
                    + " the node. Log in as a user whom that module lets through without a job.");

    public enum Remedy {
        /** The hardware or its driver is at fault. */
        DRAIN,
        /** The cards may be well. The login or the node's tools must be fixed to see them. */
        MEND_ACCESS,
        /** The files and the cards must be compared to tell which is wrong. */
        CHECK_CONFIG
    }

    public enum Kind {
        UNREACHABLE(Remedy.MEND_ACCESS),
        LOGIN_REFUSED(Remedy.MEND_ACCESS),
        HOST_KEY(Remedy.MEND_ACCESS),
        TOOL_MISSING(Remedy.MEND_ACCESS),
        HIDDEN(Remedy.MEND_ACCESS),
        TOOL_HANGS(Remedy.DRAIN),
        DRIVER_ERROR(Remedy.DRAIN),
        /** The driver shows fewer GPUs than Slurm runs with. */
        TOO_FEW(Remedy.DRAIN),
        TOO_FEW_INSTANCES(Remedy.DRAIN),
        NO_CARD(Remedy.CHECK_CONFIG),
        IDX_UNKNOWN(Remedy.CHECK_CONFIG);

        private final Remedy remedy;

        Kind(Remedy remedy) {
            this.remedy = remedy;
        }
    }

    public boolean callsForDrain() {
        return kind.remedy == Remedy.DRAIN;
    }

    /** Whether no command ran on the node. */
    public boolean isUnreached() {
        return kind == Kind.UNREACHABLE || kind == Kind.LOGIN_REFUSED || kind == Kind.HOST_KEY;
    }
}
