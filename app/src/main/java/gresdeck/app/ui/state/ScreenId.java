package gresdeck.app.ui.state;

import java.util.List;
import java.util.stream.Stream;

/** The entries of the side bar: first those for looking, then those for changing, then the journal. */
public enum ScreenId {
    MAP,
    JOBS,
    DOCTOR,
    USAGE,
    MAINTENANCE,
    CONFIGURATION,
    JOURNAL;

    public List<PageId> pages() {
        return Stream.of(PageId.values()).filter(page -> page.screen == this).toList();
    }
}
