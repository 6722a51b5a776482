package gresdeck.app.ui.screen;

import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.state.Preferences;
import gresdeck.app.ui.tasks.Background;
import gresdeck.app.ui.widgets.Dialogs;
import gresdeck.app.ui.widgets.Notices;

/** The services that the window gives its screens and dialogs. A class that needs one or two takes only those. */
public record UiServices(
        ClusterConnection connection,
        Background background,
        Actions actions,
        Dialogs dialogs,
        Notices notices,
        Exports exports,
        Preferences preferences) {}
