package gresdeck.model.setting;

import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.text.BadInputException;
import org.jspecify.annotations.Nullable;

/**
 * What some GPUs should be set to.
 *
 * @param setting the id of a {@link GpuSetting}, or {@link #MPS}
 * @param value that setting's value; empty for MPS
 * @param perNode one MPS daemon for all of a node's chosen GPUs, instead of one each
 */
public record GpuGoal(Kind kind, String setting, String value, MpsSettings mps, boolean perNode) {
    public static final String MPS = "mps";

    /** MPS_EXACT holds all settings of a daemon, as they were read or saved. The other MPS kinds hold only what the admin gave. */
    public enum Kind {
        SETTING,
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
        return of(ComputeMode.SETTING_ID, mode.name());
    }

    /** The value is checked, since it may come from a stored file and goes into a command. */
    public static GpuGoal of(String setting, String value) {
        return new GpuGoal(
                Kind.SETTING,
                setting,
                GpuSettings.withId(setting)
                        .parse(value)
                        .orElseThrow(() -> new IllegalArgumentException("a GPU setting has a bad value")),
                MpsSettings.UNSET,
                false);
    }

    public boolean isMps() {
        return kind != Kind.SETTING;
    }

    public boolean isDefaultValue() {
        return !isMps() && GpuSettings.withId(setting).isDefault(value);
    }

    public static GpuGoal mps(Kind kind, MpsSettings settings, boolean perNode) {
        return new GpuGoal(kind, MPS, "", settings, perNode);
    }

    /** Exactly this daemon, or no daemon if it is null. */
    public static GpuGoal exactly(@Nullable MpsSettings settings) {
        return settings == null ? mps(Kind.MPS_STOP, MpsSettings.UNSET, false) : mps(Kind.MPS_EXACT, settings, true);
    }

    public String action() {
        return switch (kind) {
            case SETTING -> "Set " + GpuSettings.withId(setting).describe(value);
            case MPS_START, MPS_EXACT -> "Start MPS";
            case MPS_SET -> "Change MPS";
            case MPS_STOP -> "Stop MPS";
        };
    }
}
