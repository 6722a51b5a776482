package gresdeck.app.ui.review;

import static gresdeck.app.ui.state.Listeners.onChange;

import gresdeck.app.console.ProcedureDriver;
import gresdeck.app.console.Session;
import gresdeck.app.ui.screen.UiServices;
import gresdeck.app.ui.state.ClusterConnection;
import gresdeck.app.ui.widgets.Widgets;
import gresdeck.model.change.campaign.Campaign;
import gresdeck.model.plan.JournalEntry;
import gresdeck.model.text.Words;
import java.util.List;

/** Has the driver look at each reading and each change of the journal, and says how its procedures end. */
public record ProcedureNotices(UiServices ui, Session session) implements ProcedureDriver.Listener {
    public static void install(UiServices ui) {
        ClusterConnection connection = ui.connection();
        onChange(
                () -> connection.ifRead((session, cluster) ->
                        session.driver().carryOn(connection.history(), cluster, new ProcedureNotices(ui, session))),
                connection.clusterProperty(),
                connection.historyProperty());
        connection.onLeave((profile, resting) -> ui.notices()
                .warn(
                        resting(resting) + " until you open " + Words.printable(profile.name())
                                + " again. A running step is finished first.",
                        Widgets.button("Switch back", () -> connection.open(profile))));
    }

    /** Such as "'Repair gpu01' rests, with its nodes drained,". */
    public static String resting(List<JournalEntry> parts) {
        return Words.some(parts.stream().map(part -> Words.quoted(part.title())).toList(), 3)
                + (parts.size() == 1 ? " rests, with its" : " rest, with their") + " nodes drained,";
    }

    private static String title(JournalEntry part) {
        return Words.shortened(Words.printable(part.title()), 100);
    }

    private void whileShown(Runnable update) {
        ui.background().onUiThread(() -> {
            if (ui.connection().isCurrent(session)) {
                update.run();
            }
        });
    }

    @Override
    public void ran(JournalEntry part) {
        whileShown(() -> {
            ui.connection().refresh();
            if (part.status() == JournalEntry.Status.DONE) {
                ui.notices()
                        .say(title(part) + ": "
                                + Campaign.in(part).map(Campaign::summary).orElse("done and verified") + ".");
            } else if (!part.goesOn()) {
                ui.notices()
                        .warn(
                                title(part) + " has stopped. "
                                        + Words.shortened(
                                                Words.printable(part.cause().orElse("")), 200),
                                Widgets.button("Next step…", () -> ReviewDialog.finish(ui, part)));
            }
        });
    }

    @Override
    public void failed(JournalEntry part, String message) {
        whileShown(() -> ui.notices().warn(title(part) + " goes on at the next reading. " + message));
    }
}
