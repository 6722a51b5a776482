package gresdeck.app.ui.widgets;

import gresdeck.app.ui.state.ActionId;
import gresdeck.app.ui.state.ScreenId;
import java.util.Map;
import java.util.Optional;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The icons of screens and actions. */
public final class Icons {
    private static final Map<Enum<?>, Feather> BY_ACTION = Map.ofEntries(
            Map.entry(ScreenId.MAP, Feather.GRID),
            Map.entry(ScreenId.JOBS, Feather.LIST),
            Map.entry(ScreenId.CONFIGURATION, Feather.FILE_TEXT),
            Map.entry(ScreenId.DOCTOR, Feather.ACTIVITY),
            Map.entry(ScreenId.JOURNAL, Feather.BOOK),
            Map.entry(ScreenId.MAINTENANCE, Feather.TOOL),
            Map.entry(ScreenId.USAGE, Feather.BAR_CHART_2),
            Map.entry(ActionId.DOWN, Feather.X_CIRCLE),
            Map.entry(ActionId.CANCEL_REBOOT, Feather.SLASH),
            Map.entry(ActionId.JOB_SET, Feather.EDIT_2),
            Map.entry(ActionId.REPORT, Feather.PRINTER),
            Map.entry(ActionId.SHORTCUTS, Feather.COMMAND),
            Map.entry(ActionId.PALETTE, Feather.SEARCH),
            Map.entry(ActionId.DRAIN, Feather.ARROW_DOWN_CIRCLE),
            Map.entry(ActionId.UNDRAIN, Feather.ARROW_UP_CIRCLE),
            Map.entry(ActionId.RESUME, Feather.PLAY_CIRCLE),
            Map.entry(ActionId.VERIFY, Feather.CHECK_CIRCLE),
            Map.entry(ActionId.REPAIR, Feather.TOOL),
            Map.entry(ActionId.REBOOT, Feather.POWER),
            Map.entry(ActionId.MAINTAIN, Feather.REPEAT),
            Map.entry(ActionId.RESERVE, Feather.CALENDAR),
            Map.entry(ActionId.FEATURES, Feather.TAG),
            Map.entry(ActionId.COMPUTE_MODE, Feather.CPU),
            Map.entry(ActionId.POWER_LIMIT, Feather.ZAP),
            Map.entry(ActionId.SHARE, Feather.COLUMNS),
            Map.entry(ActionId.RETIRE, Feather.TRASH_2),
            Map.entry(ActionId.MOVE_TO_PARTITION, Feather.FOLDER),
            Map.entry(ActionId.JOB_HOLD, Feather.PAUSE),
            Map.entry(ActionId.JOB_RELEASE, Feather.PLAY),
            Map.entry(ActionId.JOB_TIME_LIMIT, Feather.CLOCK),
            Map.entry(ActionId.JOB_REQUEUE, Feather.ROTATE_CW),
            Map.entry(ActionId.JOB_CANCEL, Feather.X_OCTAGON),
            Map.entry(ActionId.WHY, Feather.HELP_CIRCLE),
            Map.entry(ActionId.TIMELINE, Feather.TRENDING_UP),
            Map.entry(ActionId.REWIND, Feather.REWIND),
            Map.entry(ActionId.CARD_RECORD, Feather.CLIPBOARD),
            Map.entry(ActionId.NOTE, Feather.EDIT_3),
            Map.entry(ActionId.SHOW_JOBS, Feather.LIST),
            Map.entry(ActionId.SHOW_ON_MAP, Feather.GRID),
            Map.entry(ActionId.COPY_HOSTLIST, Feather.COPY),
            Map.entry(ActionId.COPY_GPU_LINES, Feather.COPY),
            Map.entry(ActionId.UNDO, Feather.ROTATE_CCW));

    private Icons() {}

    public static FontIcon of(Feather icon) {
        return new FontIcon(icon);
    }

    public static Optional<FontIcon> ofAction(Enum<?> id) {
        return Optional.ofNullable(BY_ACTION.get(id)).map(Icons::of);
    }
}
