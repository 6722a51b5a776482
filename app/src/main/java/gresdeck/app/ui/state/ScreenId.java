package gresdeck.app.ui.state;

/** The screens, in the order of the side bar. */
public enum ScreenId {
    MAP("Map"),
    JOBS("Jobs"),
    CONFIGURATION("Configuration"),
    GPU_SETTINGS("GPU settings"),
    WHAT_IF("What if"),
    DOCTOR("Doctor"),
    JOURNAL("Journal"),
    MAINTENANCE("Maintenance"),
    USAGE("Usage");

    public final String title;

    ScreenId(String title) {
        this.title = title;
    }

    public boolean hasInspector() {
        return this == MAP || this == JOBS || this == GPU_SETTINGS;
    }
}
