package gresdeck.app.ui.state;

/** What the window can show. A screen with several pages has a tab for each. */
public enum PageId {
    MAP(ScreenId.MAP, "Map"),
    QUEUE(ScreenId.JOBS, "Queue"),
    RUNNING(ScreenId.JOBS, "Running"),
    SCHEDULE(ScreenId.JOBS, "Schedule"),
    LIMITS(ScreenId.JOBS, "Limits"),
    FINISHED(ScreenId.JOBS, "Finished"),
    WHAT_IF(ScreenId.JOBS, "What if"),
    DOCTOR(ScreenId.DOCTOR, "Doctor"),
    USAGE(ScreenId.USAGE, "Usage"),
    GPU_SETTINGS(ScreenId.MAINTENANCE, "GPU settings"),
    VERSIONS(ScreenId.MAINTENANCE, "Versions"),
    CAMPAIGNS(ScreenId.MAINTENANCE, "Campaigns"),
    RESERVATIONS(ScreenId.MAINTENANCE, "Reservations"),
    CONFIGURATION(ScreenId.CONFIGURATION, "Configuration"),
    JOURNAL(ScreenId.JOURNAL, "Journal");

    public final ScreenId screen;
    public final String title;

    PageId(ScreenId screen, String title) {
        this.screen = screen;
        this.title = title;
    }

    public boolean hasInspector() {
        return this == MAP || this == QUEUE || this == RUNNING || this == SCHEDULE || this == GPU_SETTINGS;
    }

    public boolean hasFilter() {
        return this != JOURNAL;
    }

    public boolean groupsNodes() {
        return this == MAP || this == SCHEDULE;
    }
}
