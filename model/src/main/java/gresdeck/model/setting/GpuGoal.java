package gresdeck.model.setting;

import gresdeck.model.gpu.ComputeMode;
import gresdeck.model.gpu.MigLayout;
import gresdeck.model.gpu.MpsSettings;
import gresdeck.model.text.BadInputException;
import gresdeck.model.text.Words;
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

    /** The setting whose value is a {@link MigLayout}. */
    public static final String MIG = "mig";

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
        if (setting.equals(MIG)) {
            return of(MigLayout.parse(value));
        }
        return new GpuGoal(
                Kind.SETTING,
                setting,
                GpuSettings.withId(setting)
                        .parse(value)
                        .orElseThrow(() -> new IllegalArgumentException("a GPU setting has a bad value")),
                MpsSettings.UNSET,
                false);
    }

    public static GpuGoal of(MigLayout layout) {
        return new GpuGoal(Kind.SETTING, MIG, layout.text(), MpsSettings.UNSET, false);
    }

    /** From what an admin has typed. */
    public static GpuGoal typed(String setting, String text) {
        GpuSetting definition = GpuSettings.withId(setting);
        return of(
                setting,
                definition
                        .parse(text)
                        .orElseThrow(() -> new BadInputException(
                                Words.quoted(text) + " is not a " + Words.lower(definition.label()) + ". Give "
                                        + (setting.equals(GpuSettings.POWER_LIMIT)
                                                ? "watts, such as 300, or 'default'."
                                                : "'on' or 'off'."))));
    }

    public boolean isMig() {
        return setting.equals(MIG);
    }

    /** The value in words. */
    public String describe() {
        return isMps()
                ? mps.describe()
                : isMig()
                        ? MigLayout.parse(value).describe()
                        : GpuSettings.withId(setting).describe(value);
    }

    public boolean isMps() {
        return kind != Kind.SETTING;
    }

    public boolean isDefaultValue() {
        return isMig()
                ? MigLayout.parse(value).isOff()
                : !isMps() && GpuSettings.withId(setting).isDefault(value);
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
            case SETTING ->
                "Set "
                        + (setting.equals(GpuSettings.POWER_LIMIT)
                                ? "the power limit to "
                                : setting.equals(GpuSettings.PERSISTENCE) ? "persistence mode " : "")
                        + describe();
            case MPS_START, MPS_EXACT -> "Start MPS";
            case MPS_SET -> "Change MPS";
            case MPS_STOP -> "Stop MPS";
        };
    }
}
