package gresdeck.model.gpu;

import gresdeck.model.text.BadInputException;
import org.jspecify.annotations.Nullable;

/**
 * What some GPUs should be set to.
 *
 * @param perNode one MPS daemon for all of a node's chosen GPUs, instead of one each
 */
public record GpuGoal(Kind kind, ComputeMode mode, MpsSettings mps, boolean perNode) {
    /** The exact kind has its settings in full, as found or recorded earlier. */
    public enum Kind {
        COMPUTE_MODE,
        MPS_START,
        MPS_SET,
        MPS_STOP,
        MPS_EXACT
    }

    public GpuGoal {
        if (kind == Kind.MPS_SET && mps.equals(MpsSettings.UNSET)) {
            throw new BadInputException("Name a thread percentage or a memory limit to set.");
        }
    }

    public static GpuGoal of(ComputeMode mode) {
        return new GpuGoal(Kind.COMPUTE_MODE, mode, MpsSettings.UNSET, false);
    }

    public static GpuGoal mps(Kind kind, MpsSettings settings, boolean perNode) {
        return new GpuGoal(kind, ComputeMode.DEFAULT, settings, perNode);
    }

    /** To have just this daemon, or with null none. */
    public static GpuGoal exactly(@Nullable MpsSettings settings) {
        return settings == null ? mps(Kind.MPS_STOP, MpsSettings.UNSET, false) : mps(Kind.MPS_EXACT, settings, true);
    }

    public String action() {
        return switch (kind) {
            case COMPUTE_MODE -> "Set " + mode.label();
            case MPS_START, MPS_EXACT -> "Start MPS";
            case MPS_SET -> "Change MPS";
            case MPS_STOP -> "Stop MPS";
        };
    }
}
