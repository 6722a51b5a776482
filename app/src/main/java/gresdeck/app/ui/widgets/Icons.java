package gresdeck.app.ui.widgets;

import java.util.Map;
import java.util.Optional;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The icons of screens and actions. */
public final class Icons {
    private static final Map<String, Feather> BY_ACTION = Map.ofEntries(
            Map.entry("screen-MAP", Feather.GRID),
            Map.entry("screen-JOBS", Feather.LIST),
            Map.entry("screen-CONFIGURATION", Feather.FILE_TEXT),
            Map.entry("screen-GPU_SETTINGS", Feather.SLIDERS),
            Map.entry("screen-WHAT_IF", Feather.HELP_CIRCLE),
            Map.entry("screen-DOCTOR", Feather.ACTIVITY),
            Map.entry("screen-JOURNAL", Feather.BOOK),
            Map.entry("screen-MAINTENANCE", Feather.TOOL),
            Map.entry("screen-USAGE", Feather.BAR_CHART_2),
            Map.entry("shortcuts", Feather.COMMAND),
            Map.entry("palette", Feather.SEARCH),
            Map.entry("drain", Feather.ARROW_DOWN_CIRCLE),
            Map.entry("undrain", Feather.ARROW_UP_CIRCLE),
            Map.entry("resume", Feather.PLAY_CIRCLE),
            Map.entry("verify", Feather.CHECK_CIRCLE),
            Map.entry("repair", Feather.TOOL),
            Map.entry("reboot", Feather.POWER),
            Map.entry("maintain", Feather.REPEAT),
            Map.entry("reserve", Feather.CALENDAR),
            Map.entry("features", Feather.TAG),
            Map.entry("compute-mode", Feather.CPU),
            Map.entry("power-limit", Feather.ZAP),
            Map.entry("share", Feather.COLUMNS),
            Map.entry("retire", Feather.TRASH_2),
            Map.entry("move-to-partition", Feather.FOLDER),
            Map.entry("job-hold", Feather.PAUSE),
            Map.entry("job-release", Feather.PLAY),
            Map.entry("job-time-limit", Feather.CLOCK),
            Map.entry("job-requeue", Feather.ROTATE_CW),
            Map.entry("job-cancel", Feather.X_OCTAGON),
            Map.entry("why", Feather.HELP_CIRCLE),
            Map.entry("timeline", Feather.TRENDING_UP),
            Map.entry("rewind", Feather.REWIND),
            Map.entry("card-record", Feather.CLIPBOARD),
            Map.entry("note", Feather.EDIT_3),
            Map.entry("show-jobs", Feather.LIST),
            Map.entry("show-on-map", Feather.GRID),
            Map.entry("copy-hostlist", Feather.COPY),
            Map.entry("copy-gpu-lines", Feather.COPY),
            Map.entry("undo", Feather.ROTATE_CCW));

    private Icons() {}

    public static FontIcon of(Feather icon) {
        return new FontIcon(icon);
    }

    public static Optional<FontIcon> ofAction(String id) {
        return Optional.ofNullable(BY_ACTION.get(id)).map(Icons::of);
    }
}
